"""Words that people use for one another. Without vectors, this is all that bridges a paraphrase."""

from functools import cache

from worklore.language.stemming import stem

# A search takes any word of a group for another, at some cost. Two statements are about the same thing if their words
# differ only within a group that is marked with =.
_GROUPS = """
    doc documentation | = repo repository git | dep dependency | config configuration setting | env environment
    = db database | dir directory folder | app application | lib library | auth authentication login
    param parameter arg argument flag option | ui interface | spec specification | perf performance
    error failure fail crash broken | bug issue problem | fix solve resolve solution | hang timeout
    delete remove drop | create generate | show display | rename name | disable skip | overwrite replace
    = ship deploy release | publish release | upgrade update | increase raise bump | = begin start | finish complete | check verify
    choose pick select | ask prompt | mock fake stub | ci actions workflow pipeline | fast quick
    big large | message wording | font typeface | image picture | prod production
    color colour colorful colourful | gray grey | behavior behaviour | license licence | center centre
    = cost price pay paid fee charge | = staff employee | = max maximum limit cap | = client customer
    = approve approval | = short concise brief | = reply answer response | = secret credential password
    = meet meeting call | = buy purchase order bought | = keep retain store
"""
# The forms that no stemmer joins.
_IRREGULAR = """
    begin began begun | break broke broken | bring brought | build built | catch caught | choose chose chosen
    come came | draw drew drawn | drive drove driven | eat ate eaten | feel felt | find found | fly flew flown
    forget forgot forgotten | freeze froze frozen | give gave given | grow grew grown | hear heard | hide hid hidden
    hold held | know knew known | lose lost | make made | mean meant | meet met | run ran | see saw seen | sell sold
    send sent | speak spoke spoken | spend spent | take took taken | teach taught | think thought | throw threw thrown
    win won | write wrote written | child children | person people | index indices
"""


@cache
def _groups() -> list[list[str]]:
    return [group.split() for line in (_GROUPS + _IRREGULAR).split("\n") for group in line.split("|") if group.strip()]


@cache
def _by_stem(initial: str) -> dict[str, list[str]]:
    """Of the words with one first letter, which a stem keeps. A prompt needs only a few."""
    found: dict[str, list[str]] = {}
    for group in _groups():
        words = [word for word in group if word != "="]
        for word in words:
            if word[0] == initial:
                found.setdefault(stem(word), []).extend(words)
    return found


def of(word: str) -> list[str]:
    own = stem(word)
    return [other for other in dict.fromkeys(_by_stem(own[:1]).get(own, ())) if stem(other) != own]


def alike() -> list[list[str]]:
    return [group[1:] for group in _groups() if group[0] == "="]
