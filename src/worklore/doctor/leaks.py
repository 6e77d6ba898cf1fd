"""Secrets that are stored already: older rules let them through, or someone typed them into a file."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from worklore import secrets
from worklore.apply import purge
from worklore.apply.purge import files
from worklore.common import debug, state
from worklore.common.change import Outcome
from worklore.common.errors import Problem, WorkloreError
from worklore.common.text import plural, some_of
from worklore.store import Store, marker
from worklore.store.document import TextFile
from worklore.store.secret_filter import KnownSecrets
from worklore.talks import archive
from worklore.talks.record import texts_of

FILE = "secrets-checked.json"
LISTED = 8


class LeaksChecked(NamedTuple):
    rules: int = 0  # by which all that is stored was found clean, or was accepted as it is


class Leak(NamedTuple):
    place: str
    values: list[str]  # those that can be masked wherever they stand


def check(store: Store) -> Iterator[Problem]:
    """All is read again only until it is clean by today's rules."""
    if state.load(store.data / FILE, LeaksChecked).rules >= secrets.RULES:
        return
    places = Counter(leak.place for leak in _leaks(store))
    if not places:
        accept(store)
        return
    yield Problem(
        f"What looks like a secret is stored in {plural(len(places), 'place')}: {some_of([*places], LISTED)}.",
        "`worklore doctor --secrets purge` deletes each for good; `--secrets keep` leaves them and asks no more.",
    )


def accept(store: Store) -> None:
    state.save(store.data / FILE, LeaksChecked(secrets.RULES))


def purge_all(store: Store, by: str) -> Outcome:
    leaks = list(_leaks(store))
    if not leaks:
        return Outcome("unchanged", "no secret is stored")
    values = list(dict.fromkeys(value for leak in leaks for value in leak.values))
    KnownSecrets(store.data).keep(values)
    outcome = purge.purge_secrets(store, values, by)
    accept(store)
    return outcome


def _leaks(store: Store) -> Iterator[Leak]:
    for place, text in chain(_in_the_workspace(store), _in_conversations(store)):
        if secrets.redact(text) != text:
            yield Leak(place, secrets.values(text))


def _in_the_workspace(store: Store) -> Iterator[tuple[str, str]]:
    for name in (*files.markdown_files(store), *files.json_files(store)):
        with debug.passed_over(OSError, WorkloreError):
            text = marker.strip("\n".join(TextFile(store.read(name) or b"").lines))
            lines = (text.count("\n", 0, start) + 1 for start, _ in sorted(secrets.find(text)))
            if line := next(lines, None):
                yield f"{store.shown(name)}:{line}", text


def _in_conversations(store: Store) -> Iterator[tuple[str, str]]:
    if not archive.exists(store):
        return
    with archive.opened(store) as talks:
        for id in talks.conversations():
            yield from ((each.ref, text) for each in talks.with_rewound(id) for text in texts_of(each.part))
