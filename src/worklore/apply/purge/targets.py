"""What a purge is to remove, and the fingerprints by which that is known afterwards."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from worklore import inbox
from worklore.apply.session import Session
from worklore.change import Add
from worklore.entry import KINDS, PRIORITIES, SECTIONS, Entry
from worklore.errors import UsageError, WorkloreError
from worklore.index.terms import STOP_WORDS
from worklore.notes import files, log
from worklore.secrets import looks
from worklore.store import Store, marker, purged
from worklore.store.purged import Fingerprint
from worklore.talks import archive
from worklore.talks.archive import Archive
from worklore.talks.record import Conversation, Recorded, split_ref
from worklore.text import clean

SHORTEST = 4  # letters and digits of a string
PAST_GUESSING = 16
LONGEST_PHRASE = 200  # words
MOST_ECHOES = 30
RARE = 12  # letters from which a word that no other conversation has may be a secret


class Target(NamedTuple):
    name: str  # what the answer and the commit call it
    rows: Sequence[Fingerprint] = ()  # for every clone
    own_rows: Sequence[Fingerprint] = ()  # for this machine alone
    entries: Sequence[Entry] = ()
    ids: frozenset[str] = frozenset()  # all that those entries have had
    strings: Sequence[str] = ()
    masks_secrets: bool = False
    notes: Sequence[str] = ()

    @property
    def all_rows(self) -> list[Fingerprint]:
        return [*self.rows, *self.own_rows]


def _is_distinctive(text: str) -> bool:
    """Whether a text can be masked wherever it occurs. A word or two would be masked in unrelated talk."""
    is_long = len(text.encode()) >= 12 or (len(text) >= 4 and any(map(str.isdigit, text)))
    return is_long and purged.size_of(text.replace(purged.MASK, "")) > 0


# An entry


def entry(session: Session, id: str) -> Target:
    found = session.look_up(id)
    ids = {id, found[1].id} if found else {id}
    records = [record for record in log.read(session.store, *ids) if ids & {record.id, record.meta.get("was")}]
    versions = [each for each in (found and found[1], *(record.former() for record in records)) if each]
    if not (versions or records):
        versions = list(_proposed(session, id))
    if not (versions or records):
        raise WorkloreError(f"There is no entry {id!r}, now or in the log. `worklore list --all` shows the ids.")
    texts = {each.text for each in versions} | {record.quote for record in records}
    texts |= {record.text for record in records if record.op not in log.LEFT}
    sources = {meta.get("from", "") for meta in (*(each.meta for each in versions), *(each.meta for each in records))}
    rows = [purged.phrase_row(text) for text in sorted(texts) if _is_distinctive(text)]
    rows += [{"turn": ref} for ref in sorted(sources) if ref.startswith("talk:")]
    latest = versions[0] if versions else Entry(id, "fact", None, "", None, {})
    notes = []
    if latest.text and not _is_distinctive(latest.text):
        notes.append("Its words are too common to be masked in other turns or notes; search shows where they remain.")
    return Target(latest.id, rows, entries=[latest], ids=frozenset(ids | {each.id for each in records}), notes=notes)


def _proposed(session: Session, id: str) -> Iterator[Entry]:
    if item := inbox.find(session.transaction, id):
        for change in (change for answer in item.answers for change in item.changes(answer)):
            if isinstance(change, Add):
                yield Entry(id, "fact", None, change.text, None, {"from": change.source})


# A turn or a conversation


def talk(session: Session, ref: str) -> Target:
    """The entries that were taken from it go with it, since they hold its words."""
    said = _said(session.store, ref)
    marks = purged.Purged(purged.encode(said.rows).splitlines())
    taken = [entry(session, id) for id in _taken_from(session.store, marks)]
    rows = [row for each in taken for row in each.rows if "turn" not in row]
    notes = [f"The entry {each.name} was taken from it, and is purged too." for each in taken]
    return said._replace(
        rows=[*said.rows, *rows],
        entries=[each.entries[0] for each in taken],
        ids=frozenset(id for each in taken for id in each.ids),
        notes=[*notes, *said.notes],
    )


def _said(store: Store, ref: str) -> Target:
    id, label = split_ref(ref)
    if archive.exists(store):
        with archive.opened(store) as talks:
            held = talks.conversation(id)
            if held and not label:
                return Target(held.ref, [{"talk": each.ref} for each in _family(talks, held)])
            if held and (turn := talks.find(ref)):
                return _turn(talks, held, turn)
    raise WorkloreError(
        f"Nothing is stored as {ref} on this machine. `worklore talks` and `worklore search` show the refs."
    )


def _family(talks: Archive, held: Conversation) -> list[Conversation]:
    return [held, *(each for child in talks.subagents(held.id) for each in _family(talks, child))]


def _turn(talks: Archive, held: Conversation, turn: Recorded) -> Target:
    rows: list[Fingerprint] = [{"turn": turn.ref}]
    if held.host not in ("plain", "meeting"):  # whose times may be those of reading
        rows[0]["at"] = turn.time
    if _is_distinctive(turn.text) and len(purged.words_of(turn.text)) <= LONGEST_PHRASE:
        rows.append(purged.phrase_row(turn.text))
    family = _family(talks, held)
    echoes = [*_values_in(talks, turn, family)[:MOST_ECHOES], *_sentences_of(turn.text)[:MOST_ECHOES]]
    within = [each.ref for each in family]
    own_rows: list[Fingerprint] = [{**purged.phrase_row(text), "in": within} for text in echoes]
    note = "What repeats it in other words stays. `worklore forget --text - --purge` removes a string everywhere."
    return Target(turn.ref, rows, own_rows, notes=[note])


def _values_in(talks: Archive, turn: Recorded, family: list[Conversation]) -> list[str]:
    """What may be a secret in a turn, and so has to leave the agent's answer and tool calls too."""
    own = {each.id for each in family}

    def may_be_a_secret(word: str) -> bool:
        if word.isdecimal():
            return len(word) >= SHORTEST
        if looks.stands_in(word) or looks.is_code(word):
            return False
        is_rare = len(word) >= RARE and word.isalpha()
        return looks.is_random(word) or (looks.is_mixed(word) and len(word) >= 6) or is_rare

    words = dict.fromkeys(word.strip(".!?") for word in re.findall(r"[^\s\"'`,;:=()<>\[\]]+", turn.text))
    likely = sorted(filter(may_be_a_secret, words), key=lambda word: not looks.is_random(word))[: 3 * MOST_ECHOES]
    return [word for word in likely if not word.isalpha() or talks.with_text(word) <= own]


def _sentences_of(text: str) -> list[str]:
    sentences = dict.fromkeys(re.split(r"(?<=[.!?])\s+|\n", text))
    return [each for each in sentences if 4 <= len(purged.words_of(each)) <= LONGEST_PHRASE]


def _taken_from(store: Store, marks: purged.Purged) -> list[str]:
    entries = [*files.load(store).entries, *log.departed(store)]
    return list(dict.fromkeys(each.id for each in entries if marks.covers(each.meta.get("from", ""))))


# A string


def string(store: Store, typed: str) -> Target:
    text = clean(typed)
    size = purged.size_of(text)
    if size < SHORTEST:
        raise UsageError(f"The text to purge needs {SHORTEST} letters or digits, or it would be masked in too much.")
    if len(text) > store.config.limits.entry_characters:
        raise UsageError(f"The text is over {store.config.limits.entry_characters:,} characters. Purge it in parts.")
    if _is_vocabulary(store, text):
        raise UsageError(
            "That is a common word, a heading or a project's name, and masking it would break the files. "
            "Give more of the text, or rename the project."
        )
    notes = []
    if size < PAST_GUESSING:
        notes.append("It is short enough to be guessed from its fingerprint, which every clone gets.")
    return Target("a string", _string_rows(text), strings=[text], notes=notes)


def secrets(values: Sequence[str]) -> Target:
    rows = [row for value in values for row in _string_rows(value)]
    return Target("old secrets", rows, strings=values, masks_secrets=True)


def _string_rows(text: str) -> list[Fingerprint]:
    """Markdown holds `<` as `&lt;`, which reads as other words."""
    spellings = {tuple(purged.words_of(each)): each for each in (text, "\n".join(marker.escape(text)))}
    return [purged.string_row(each) for each in spellings.values()]


def _is_vocabulary(store: Store, text: str) -> bool:
    ours = (*KINDS, *PRIORITIES, *SECTIONS.values(), *store.config.projects, *store.config.removed, purged.MASK)
    words = purged.words_of(text)
    return words in map(purged.words_of, ours) or (len(words) == 1 and words[0] in STOP_WORDS)
