"""Of two statements on one matter, the newer comes first."""

from worklore.index.documents import Document, Trait
from worklore.recall.passage import Passage, content, overlap

COMPARED = 20
ALIKE = 0.6  # of each statement's words, for two that only differ in a value
ALIKE_IF_CHANGED = 0.3  # of the older one's, if the newer says that something has changed
_NO_STATEMENT = Trait.NARRATION | Trait.CURT | Trait.PASTED | Trait.CODE | Trait.COMMAND | Trait.PLAN


def first(passages: list[Passage]) -> list[Passage]:
    """The newer takes the older one's place and score. The older follows, and knows of the newer."""
    top = [each for each in passages[:COMPARED] if _is_statement(each)]
    about = {each.document: content(each.text) for each in top}
    lifted: dict[Document, float] = {}
    successors: dict[Document, Document] = {}
    for old in top:
        later = [new for new in top if _follows(new, old, about[new.document], about[old.document])]
        if later:
            latest = max(later, key=lambda new: _when(new.document)).document
            successors[old.document] = latest
            lifted[latest] = max(lifted.get(latest, -100), old.score + 0.01)
    changed = [
        each._replace(score=max(each.score, lifted.get(each.document, -100)), newer=successors.get(each.document))
        for each in passages[:COMPARED]
    ]
    return [*sorted(changed, key=lambda each: -each.score), *passages[COMPARED:]]


def _is_statement(passage: Passage) -> bool:
    document = passage.document
    is_open_question = document.text.endswith("?")
    return bool(document.date) and not (document.has(_NO_STATEMENT) or document.past or is_open_question)


def _when(document: Document) -> tuple[str, str]:
    return document.date or "", document.time


def _follows(new: Passage, old: Passage, new_words: frozenset[str], old_words: frozenset[str]) -> bool:
    if not (old.held and _is_later(new.document, old.document)) or new.document.project != old.document.project:
        return False
    if new.document.has(Trait.ENTRY) and old.document.has(Trait.ENTRY):
        return False  # the gate keeps the pairs among entries
    is_as_relevant = len(old.held & new.held) >= max(len(old.held) - 1, min(len(old.held), 2))
    if new.document.has(Trait.CHANGES) and overlap(old_words, new_words) >= ALIKE_IF_CHANGED:
        return is_as_relevant and len(old_words & new_words) >= 2
    return is_as_relevant and min(overlap(old_words, new_words), overlap(new_words, old_words)) >= ALIKE


def _is_later(new: Document, old: Document) -> bool:
    """An entry has only a day. Within one conversation, only what the person says corrects what was said before."""
    if not (new.time and old.time):
        return (new.date or "") > (old.date or "")
    is_same_talk = new.ref.partition("#")[0] == old.ref.partition("#")[0]
    return new.time > old.time and (new.has(Trait.PERSON) or not is_same_talk)
