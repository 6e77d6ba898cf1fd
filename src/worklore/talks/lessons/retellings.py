"""What the person should not have to say again.

That is a sentence whose uncommon words come back in other conversations, in any language. In English it is also one that
says how to work, from the first time.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from statistics import mean
from typing import NamedTuple

from worklore.common.text import digest, one_line
from worklore.language import phrasing
from worklore.language.small_words import STOP_WORDS
from worklore.language.statement_cues import DOUBTS, NEEDS_ITS_CONTEXT, OPENING
from worklore.language.stemming import stem
from worklore.language.words import terms
from worklore.talks.lessons.lesson import Cause, Lesson, LessonEvidence, Occurrence, TypedSentence

MOST = 2500  # sentences, the latest
FEWEST_WORDS = 3  # that two sentences share
FEWEST_OWN = 2  # of those, words that name no command: "commit, push and create a PR" is a chore
ALIKE = 0.4  # of the weight of the words of both
TEMPLATE = 2  # sentences that come letter for letter together
OFTEN = 3  # conversations
REPEATED = 0.6  # of the words of the sentence that is quoted
WORTH_OF_A_WORD = 0.1  # of each own word that two sentences share
WORTH_OF_A_DIRECTION = 0.4  # so that it is told for a month
_NAME = r'(?a)@"[^"]*"|[\w@.~:-]*[/@][\w@./~:-]+|\w*(?:[a-z][A-Z]|_)\w+'
_GRAMMAR = r"[\u3040-\u309f]"  # pairs of characters with hiragana are mostly endings and particles


class _Said(NamedTuple):
    conversation: str
    saying: TypedSentence
    words: frozenset[str]


def lessons(project: str, experiences: Sequence[LessonEvidence]) -> Iterator[Lesson]:
    said = _typed(experiences)[-MOST:]
    of_commands = _words(" ".join({each.name for experience in experiences for each in experience.passes}))
    echoes = _echoes(said, of_commands)
    undoing = [saying for each in experiences for saying in each.sayings if phrasing.undoes(saying.text)]
    giving_up = [saying for saying in undoing if phrasing.GIVES_UP.is_in(saying.text)]
    taken: set[int] = set()
    quoted: list[frozenset[str]] = []

    def rank(at: int) -> tuple[int, float, int]:
        return len({said[other].conversation for other in echoes[at]}), sum(echoes[at].values()), at

    for at in sorted(echoes, key=rank, reverse=True):
        members = {at, *echoes[at]}
        if len(members & taken) < len(members) / 2 and at not in taken:
            alike = [said[at], *(said[other] for other in sorted(echoes[at], key=echoes[at].__getitem__, reverse=True))]
            for lesson in _if_retold(project, alike, of_commands):
                words = _words(lesson.subject)
                if not any(_is_alike(words, other) for other in quoted):
                    quoted.append(words)
                    if not _was_given_up(lesson, giving_up):
                        yield lesson
            taken |= members
    taught = defaultdict(list)
    for at, each in enumerate(said):
        if each.saying.teaches and at not in taken:
            taught[each.saying.teaches].append(each)
    for command, members_said in taught.items():
        last = members_said[-1].saying
        if not any(each.time > last.time and _rules_out(each.text, command) for each in undoing):
            yield _lesson(project, last, members_said, 0.8)
    for each in _directions(said, undoing):
        if not (each.saying.teaches or any(_is_alike(each.words, other) for other in quoted)):
            yield _lesson(project, each.saying, [each], WORTH_OF_A_DIRECTION)


def _is_alike(words: frozenset[str], other: frozenset[str]) -> bool:
    return len(words & other) >= REPEATED * min(len(words), len(other))


def _was_given_up(lesson: Lesson, giving_up: Sequence[TypedSentence]) -> bool:
    """The sentence that gives it up has its words, and so may have been counted as its last saying."""
    if phrasing.undoes(lesson.subject):
        return False  # then such a sentence says it again
    since = (each for each in giving_up if each.time >= lesson.occurrences[-1].time)
    return any(len(_words(each.text) & _words(lesson.subject)) >= FEWEST_WORDS for each in since)


def _rules_out(sentence: str, command: str) -> bool:
    """Not if the command is what should be run in the place of another."""
    is_preferred = re.search(rf"{re.escape(command)}.*\b(?:instead|rather than)\b", sentence)
    return not is_preferred and any(command in clause and phrasing.undoes(clause) for clause in sentence.split(", "))


def _directions(said: Sequence[_Said], undoing: Sequence[TypedSentence]) -> Iterator[_Said]:
    """The latest first, without those whose matter the person has since directed again, or undone."""
    directing = [each for each in reversed(said) if _directs(each.saying.text)]
    changes = [(saying.time, _words(saying.text)) for saying in (*undoing, *(each.saying for each in directing))]
    given_up = [(saying.time, _words(saying.text)) for saying in undoing if phrasing.GIVES_UP.is_in(saying.text)]
    for each in directing:
        names = _words(" ".join(re.findall(r"(?<= )[A-Z]\w+", each.saying.text)))
        is_changed = any(time > each.saying.time and _is_on(words, each.words) for time, words in changes)
        is_given_up = any(time > each.saying.time and words & names for time, words in given_up)
        if not (is_changed or is_given_up):
            yield each


def _directs(sentence: str) -> bool:
    """Whether it says how to work or what with, as against what to do next, and can be understood alone."""
    plain = re.sub(f"^{OPENING}", "", sentence.lower().replace("’", "'"))
    if not phrasing.DIRECTS.opens(plain) or phrasing.ONLY_SEEMS_TO_DIRECT.is_in(plain):
        return False
    return not any(re.search(each.pattern, plain) for each in DOUBTS)


def _needs_context(sentence: str) -> bool:
    return bool(re.search(NEEDS_ITS_CONTEXT.pattern, sentence.lower()))


def _is_on(words: frozenset[str], matter: frozenset[str]) -> bool:
    return len(words & matter) >= len(matter) / 3


def _if_retold(project: str, alike: Sequence[_Said], of_commands: frozenset[str]) -> Iterator[Lesson]:
    """The first is the one that the others are like. What is said on one day only belongs to that day's work."""
    conversations = len({each.conversation for each in alike})
    if len({each.saying.time[:10] for each in alike}) == 1:
        return
    quoted = max(alike, key=lambda each: _fitness(each, alike))
    shared = mean(len(each.words & quoted.words - of_commands) for each in alike if each is not quoted)
    binds = _binds(quoted.saying.text)
    if _fitness(quoted, alike) >= REPEATED and (binds or conversations >= OFTEN):
        worth = min(shared * WORTH_OF_A_WORD * (3 if binds else 1), 1)
        yield _lesson(project, quoted.saying, sorted(alike, key=lambda each: each.saying.time), worth)


def _fitness(said: _Said, alike: Sequence[_Said]) -> float:
    """For standing for them all: how much of it is said again. A question, a number or a "this" is about one case."""
    others = [each.words for each in alike if each.conversation != said.conversation]
    repeated = {word for word in said.words if sum(word in words for words in others) >= len(others) / 3}
    text = said.saying.text
    is_particular = _names_a_release(text, alike) or any(re.search(r"\d", word) for word in said.words - repeated)
    if phrasing.HOW_THINGS_STAND.is_in(text) and not _binds(text):
        return 0
    if is_particular or not text[0].isalpha() or text.endswith(("?", "？", ":")) or _needs_context(text):
        return 0
    return len(repeated) / len(said.words) + (0.3 if _binds(said.saying.text) else 0)


def _names_a_release(sentence: str, alike: Sequence[_Said]) -> bool:
    """As against the version of a tool, such as Python 3.11, which is the same each time."""
    versions = re.findall(r"\d+(?:\.\d+)+", sentence)
    return any(version.count(".") > 1 or any(version not in each.saying.text for each in alike) for version in versions)


def _binds(sentence: str) -> bool:
    """Only English can show this. It is never needed, and makes a sentence count sooner."""
    return phrasing.is_lasting(sentence)


def _words(text: str) -> frozenset[str]:
    """A path, a mention or an identifier is one word, however many parts it has."""
    plain = [word for word in terms(re.sub(_NAME, " ", text)).split() if not re.search(_GRAMMAR, word)]
    names = (name.strip("@.").lower() for name in re.findall(_NAME, text))
    return frozenset((*names, *(stem(word) for word in plain if word not in STOP_WORDS and not word.isdecimal())))


def _typed(experiences: Sequence[LessonEvidence]) -> list[_Said]:
    """Oldest first, without saved prompts, the request that a conversation is for, and what was withdrawn at once."""
    every = [(each.conversation, saying) for each in experiences for saying in each.sayings]
    conversations = Counter(text for _, text in {(conversation, saying.text) for conversation, saying in every})
    copied = Counter(saying.ref for _, saying in every if conversations[saying.text] > 1)
    saved = {ref for ref, count in copied.items() if count >= TEMPLATE}
    pairs = (pair for each in experiences for pair in pairwise(each.sayings))
    withdrawn = {saying for saying, following in pairs if phrasing.WITHDRAWS.opens(following.text)}
    asides = ((talk, saying) for talk, saying in every if not (saying.sets_the_task or saying.ref in saved))
    own = (_Said(talk, saying, _words(saying.text)) for talk, saying in asides if saying not in withdrawn)
    return sorted((each for each in own if len(each.words) >= FEWEST_WORDS), key=lambda each: each.saying.time)


def _echoes(said: Sequence[_Said], of_commands: frozenset[str]) -> dict[int, dict[int, float]]:
    """For each sentence, those of other conversations that say much the same, and how much."""
    holders = defaultdict(list)
    for at, each in enumerate(said):
        for word in each.words:
            holders[word].append(at)
    rarity = {word: math.log(1 + len(said) / len(held)) for word, held in holders.items()}
    weights = [sum(map(rarity.__getitem__, each.words)) for each in said]
    echoes: dict[int, dict[int, float]] = defaultdict(dict)
    for at, each in enumerate(said):
        near = Counter(chain.from_iterable(holders[word][-200:] for word in each.words - of_commands))
        for other, count in near.items():
            if count < FEWEST_OWN or said[other].conversation == each.conversation:
                continue
            shared = each.words & said[other].words
            likeness = sum(map(rarity.__getitem__, shared)) / math.sqrt(weights[at] * weights[other])
            if len(shared) >= FEWEST_WORDS and likeness >= ALIKE:
                echoes[at][other] = likeness
    return echoes


def _lesson(project: str, quoted: TypedSentence, members: Sequence[_Said], worth: float) -> Lesson:
    occurrences = tuple(Occurrence(each.saying.ref, each.saying.time, each.conversation) for each in members)
    sentence = one_line(quoted.text)
    text = f'The user said{" this or the like" if len(members) > 1 else ""}: "{sentence}"'
    key = digest(members[0].saying.text)
    return Lesson(key, project, Cause.SAID, text, quoted.ref, occurrences, worth, subject=sentence)
