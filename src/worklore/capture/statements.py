"""From a person's words to entries, with no model: what is heard is kept, and the files follow what stands."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from worklore.capture import choices, hearing, requests
from worklore.capture.rules import project_of
from worklore.capture.standing import StandingRules, resolves
from worklore.change import Add, Change, Close
from worklore.entry import Entry
from worklore.notes import files, purged
from worklore.parts import Answered, Author, Message, ToolCall
from worklore.store import Store
from worklore.talks import manner
from worklore.talks.archive import Archive
from worklore.talks.record import Conversation, Recorded
from worklore.talks.statements import RESOLVED, Heard, Statement
from worklore.text import digest, essence, one_line


def heard_in(store: Store, talks: Archive, talk: Conversation, parts: Sequence[Recorded]) -> Iterator[Heard]:
    for each in parts:
        if each.stored or each.distilled or not (each.is_by(Author.PERSON) or isinstance(each.part, Answered)):
            continue
        project = project_of(store, talk, each.text)
        if not project or manner.is_from_a_program(each.text):
            continue
        form = digest(each.text) if len(requests.sentences(each.text[:1000])) > 1 else ""
        for statement in _statements(talks, each):
            if purged.MASK not in statement.text:
                yield Heard(statement, project, each.id, each.ref, each.time, talk.host, form)


def _statements(talks: Archive, turn: Recorded) -> Iterator[Statement]:
    """Without what the person asked to have saved, which is taken as they put it."""
    if isinstance(turn.part, Answered):
        if decided := turn.part.choice and choices.decision(turn.part.question, turn.part.choice):
            yield Statement("decision", decided, one_line(turn.text, 300))
        return
    asked = list(requests.requested(turn.text))
    for statement in hearing.hear(turn.text, _setting(talks, turn)):
        if not any(statement.quote in quote or text in statement.quote for text, quote in asked):
            yield statement


def _setting(talks: Archive, turn: Recorded) -> hearing.Setting:
    assert isinstance(turn.part, Message)
    earlier = talks.between(turn.conversation, turn.place - 1, turn.place - 1)
    before = next((each.text for each in earlier if each.is_by(Author.AGENT)), "")
    was_refused = bool(earlier) and isinstance(earlier[-1].part, ToolCall) and earlier[-1].part.refused
    return hearing.Setting(before, turn.part.interrupts or was_refused)


def changes_for(store: Store, project: str, known: Sequence[Heard], new: Sequence[Heard]) -> Iterator[Change]:
    """What brings a project's entries in line with some more statements."""
    stood = StandingRules(known).entries()
    standing = StandingRules([*known, *new])
    stands = standing.entries()
    captured = [entry for entry in files.load(store, [project]).entries if _is_captured(entry, project)]
    by_words = {essence(entry.text): entry for entry in captured}
    overtaken: dict[Heard, list[Entry]] = {}
    for heard in set(stood).difference(stands):
        entry = by_words.get(essence(heard.statement.text))
        if entry and (successor := standing.successor(heard)):
            overtaken.setdefault(successor, []).append(entry)
    for heard in sorted({*stands}.difference(stood).union(overtaken), key=lambda each: (each.time, each.part)):
        yield from _taking_effect(heard, overtaken.get(heard, []), heard in stands)
    closed = {entry.id for entries in overtaken.values() for entry in entries}
    for news in (each for each in new if each.statement.kind == RESOLVED):
        for entry in captured:
            if entry.kind == "blocker" and entry.id not in closed and resolves(news.statement.text, entry.text):
                closed.add(entry.id)
                yield _closing(news, entry)


def _is_captured(entry: Entry, project: str) -> bool:
    """What a person or an agent wrote down on purpose is not for these rules to take away."""
    return entry.project == project and entry.state == "current" and entry.meta.get("from", "").startswith("talk:")


def _taking_effect(heard: Heard, overtaken: list[Entry], stands: bool) -> Iterator[Change]:
    """A statement replaces the entry that said the same before it. Any further such entry is closed."""
    if not stands:
        yield from (_closing(heard, entry) for entry in overtaken)
        return
    yield replace(as_a_change(heard), replaces=overtaken[0].id if overtaken else None)
    others = (entry for entry in overtaken[1:] if essence(entry.text) != essence(heard.statement.text))
    yield from (_closing(heard, entry) for entry in others)


def _closing(heard: Heard, entry: Entry) -> Change:
    return Close(entry.id, heard.statement.text).signed_like(as_a_change(heard))


def as_a_change(heard: Heard) -> Add:
    return Add(
        text=heard.statement.text,
        kind=heard.statement.kind,
        project=heard.project,
        by=writer_for(heard.host),
        source=heard.ref,
        quote=heard.statement.quote,
        date=heard.time[:10],
        said=heard.time,
    )


def writer_for(host: str) -> str:
    return "capture" if host == "plain" else host
