"""What the person keeps having to say: sentences of different conversations that share uncommon words, in any language."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from worklore.index.terms import STOP_WORDS, stem, terms
from worklore.talks.lessons.lesson import Cause, Experience, Lesson, Occurrence, Saying
from worklore.text import digest, one_line

MOST = 2500  # sentences, the latest
FEWEST_WORDS = 3  # that two sentences share
FEWEST_OWN = 2  # of those, words that name no command: "commit, push and create a PR" is a chore
ALIKE = 0.4  # of the weight of the words of both
TEMPLATE = 3  # sentences that come letter for letter together


class _Said(NamedTuple):
    conversation: str
    saying: Saying
    words: frozenset[str]


def lessons(project: str, experiences: Sequence[Experience]) -> Iterator[Lesson]:
    said = _typed(experiences)[-MOST:]
    of_commands = _words(" ".join({each.name for experience in experiences for each in experience.passes}))
    echoes = _echoes(said, of_commands)
    taken: set[int] = set()

    def standing(at: int) -> tuple[int, float, int]:
        return len({said[other].conversation for other in echoes[at]}), sum(echoes[at].values()), at

    for at in sorted(echoes, key=standing, reverse=True):
        members = {at, *echoes[at]}
        if taken.isdisjoint(members):
            yield _lesson(project, said[at].saying, [said[member] for member in sorted(members)], 0.5)
        if at in taken or taken.isdisjoint(members):
            taken |= members
    taught = defaultdict(list)
    for at, each in enumerate(said):
        if each.saying.teaches and at not in taken:
            taught[each.saying.teaches].append(each)
    for members_said in taught.values():
        yield _lesson(project, members_said[-1].saying, members_said, 0.8)


def _words(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in terms(text).split() if word not in STOP_WORDS and not word.isdecimal())


def _typed(experiences: Sequence[Experience]) -> list[_Said]:
    """Oldest first, without saved prompts."""
    every = [(each.conversation, saying) for each in experiences for saying in each.sayings]
    conversations = Counter(text for _, text in {(conversation, saying.text) for conversation, saying in every})
    copied = Counter(saying.ref for _, saying in every if conversations[saying.text] > 1)
    own = (_Said(talk, saying, _words(saying.text)) for talk, saying in every if copied[saying.ref] < TEMPLATE)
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


def _lesson(project: str, quoted: Saying, members: Sequence[_Said], worth: float) -> Lesson:
    occurrences = tuple(Occurrence(each.saying.ref, each.saying.time, each.conversation) for each in members)
    text = f'The user said: "{one_line(quoted.text)}"'
    return Lesson(digest(members[0].saying.text), project, Cause.SAID, text, quoted.ref, occurrences, worth)
