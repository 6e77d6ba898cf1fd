"""Which of all that was heard in a project stands as an entry.

The answer depends on the statements and their times alone, and so not on the order in which conversations are read.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from worklore.language.statement_cues import RESOLVED, Sureness
from worklore.language.wording import wording
from worklore.notes import repeats
from worklore.talks.statements import Heard

_OF_WAITING = wording("blocked blocker unblocked waiting arrived received finally came through").about


class StandingRules:
    def __init__(self, heard: Sequence[Heard]) -> None:
        pasted = _templates(heard)
        own = (each for each in heard if _is_sure(each) or each.is_settled or each.statement.quote not in pasted)
        self._heard = sorted(own, key=_moment)
        self._by_word: dict[str, list[Heard]] = defaultdict(list)
        for each in self._heard:
            for word in wording(each.statement.text).about:
                self._by_word[word].append(each)

    def entries(self) -> list[Heard]:
        """Oldest first."""
        return [each for each in self._heard if self._counts(each) and not self.successor(each)]

    def candidates(self) -> list[Heard]:
        """Probably rules, but not said again, nor yet kept or dropped. Newest first."""
        likely = (each for each in self._heard if each.statement.sureness is Sureness.LIKELY and not each.is_settled)
        return [each for each in likely if not (self._counts(each) or self._is_covered(each))][::-1]

    def successor(self, heard: Heard) -> Heard | None:
        """The latest statement that takes its place, or resolves it."""
        later = (each for each in self._alike(heard) if _moment(each) > _moment(heard))
        return max((each for each in later if self._gives_way(heard, each)), key=_moment, default=None)

    def _counts(self, heard: Heard) -> bool:
        """It is sure, or it says again what was left in doubt in an earlier conversation."""
        if heard.statement.kind == RESOLVED:
            return False
        return _is_sure(heard) or any(_promotes(earlier, heard) for earlier in self._alike(heard))

    def _gives_way(self, heard: Heard, later: Heard) -> bool:
        if later.statement.kind == RESOLVED:
            return heard.statement.kind == "blocker" and resolves(later.statement.text, heard.statement.text)
        says_it_again = repeats.restates if _is_sure(heard) else repeats.echoes
        return says_it_again(heard.statement.text, later.statement.text) and self._counts(later)

    def _is_covered(self, heard: Heard) -> bool:
        """By an entry that says as much, by a person's answer, or by a later candidate."""
        for other in self._alike(heard):
            is_later_candidate = other.statement.sureness is Sureness.LIKELY and _moment(other) > _moment(heard)
            covers = other.is_settled or is_later_candidate or self._counts(other)
            if covers and repeats.echoes(heard.statement.text, other.statement.text):
                return True
        return False

    def _alike(self, heard: Heard) -> Iterator[Heard]:
        """The others that could share half of its words: those hold one of its rarer half."""
        words = sorted(wording(heard.statement.text).about, key=lambda word: len(self._by_word[word]))
        if heard.statement.kind != "blocker":
            words = words[: len(words) // 2 + 1]
        seen = {id(heard)}
        for word in words:
            for other in self._by_word[word]:
                if id(other) not in seen:
                    seen.add(id(other))
                    yield other


def resolves(news: str, blocker: str) -> bool:
    """ "The keys have arrived" for "We are waiting for the sandbox keys"."""
    come = wording(news).about - _OF_WAITING
    awaited = wording(blocker).about - _OF_WAITING
    shared = len(come & awaited)
    return shared > 0 and (come <= awaited or shared > len(awaited) / 2)


def _moment(heard: Heard) -> tuple[str, str]:
    return heard.time, heard.statement.text


def _is_sure(heard: Heard) -> bool:
    return heard.statement.sureness is Sureness.SURE


def _templates(heard: Sequence[Heard]) -> set[str]:
    """The sentences that come letter for letter, among others, in several conversations. They were pasted, not said."""
    conversations = defaultdict(set)
    for each in heard:
        if not each.statement.is_alone:
            conversations[each.statement.quote].add(each.conversation)
    return {quote for quote, held_in in conversations.items() if len(held_in) > 1}


def _promotes(earlier: Heard, later: Heard) -> bool:
    if _is_sure(earlier) or earlier.is_settled or later.is_settled or earlier.conversation == later.conversation:
        return False
    return _moment(earlier) <= _moment(later) and repeats.echoes(earlier.statement.text, later.statement.text)
