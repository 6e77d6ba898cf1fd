"""The decision view as rules make it. Its claims cite evidence just as a model's must."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from worklore.review.slots import SECTIONS
from worklore.review.sources import Evidence
from worklore.text import one_line, plural

MOST = 7  # lines in a section that a person is to act on
_CHORE = r"(?i)\W*(?:chore|ci|build|docs?|style|tests?|bump|pre-commit|typo|update (?:dev )?dep|upgrade|fix (?:a )?typo|wip)\b"
_NEWS = {
    "decision": "decided",
    "progress": "done",
    "closed": "closed",
    "task": "",
    "risk": "new risk",
    "blocker": "new blocker",
}
STANDING = ("inbox", "overdue", "due", "doing", "next", "todo", "blocked", "gap")


class Claim(NamedTuple):
    text: str
    evidence: list[int]
    about: bool = True  # whether its evidence's projects are named in front of it


View = dict[str, list[Claim]]


def is_chore(each: Evidence) -> bool:
    return each.type == "commit" and bool(re.match(_CHORE, each.text))


def view(slot: str, evidence: Mapping[int, Evidence]) -> View:
    def of(*types: str, more: str = "", each: int = 99) -> list[Claim]:
        held = Counter[str | None]()
        wanted = [(number, item) for type in types for number, item in evidence.items() if item.type == type]
        claims = []
        for number, item in wanted:
            held[item.project] += 1
            if item.type == "risk":
                claims.append(Claim(f"Risk: {item.text}", [number]))
            elif item.type not in ("next", "todo") or held[item.project] <= each:
                claims.append(Claim(item.text, [number]))
        if more and len(claims) > MOST + 1:
            claims[MOST:] = [Claim(f"And {len(claims) - MOST} more: {more}", claims[MOST].evidence, about=False)]
        return claims

    decisions = of("inbox", more="`worklore inbox`")
    gaps = of("gap")
    changes = list(_changes(evidence))
    if slot == "morning":
        priorities = of("overdue", "due", "doing", "next", "todo", more="`worklore pulse`", each=1)
        sections = decisions, priorities, of("blocked", "risk", more="`worklore list --kind blocker`"), changes, gaps
    else:
        still_open = of("overdue", "blocked", "doing", more="`worklore pulse`")
        sections = changes, still_open, decisions, of("due", "next", "todo", more="`worklore pulse`", each=1), gaps
    return dict(zip(SECTIONS[slot], sections, strict=True))


def _changes(evidence: Mapping[int, Evidence]) -> Iterator[Claim]:
    by_project: dict[str | None, dict[int, Evidence]] = {}
    for number, each in evidence.items():
        if each.type not in STANDING:
            by_project.setdefault(each.project, {})[number] = each
    return map(_line_of, by_project.values())


def _line_of(own: Mapping[int, Evidence]) -> Claim:
    """A project's changes: what people settled comes before commits, and chores come last."""

    def of_type(type: str) -> list[int]:
        return [number for number, each in own.items() if each.type == type]

    news = [number for type in _NEWS for number in of_type(type)]
    rest = [number for number, each in own.items() if each.type not in (*_NEWS, "commit", "file", "talk", "first")]
    parts = [_of_news(own[number], number) for number in news[:3]]
    if commits := of_type("commit"):
        parts.append(_of_commits(own, commits, most=1 if news else 3))
    if talks := of_type("talk"):
        subject = own[talks[0]].text.partition(" ")[2].partition(". The agent last said: ")[0]
        parts.append(Claim(f"worked on {subject}{_and_more(talks, 'episode')}", talks[:1]))
    files = of_type("file")
    if files and (len(parts) < 2 or not commits):
        first = own[files[0]]
        said = f"{first.ref} changed" if commits else one_line(first.text, 150)
        parts.append(Claim(said + _and_more(files, "file"), files[:1]))
    if rest and not parts:
        first = own[rest[0]]
        kind = first.type if first.type == "removed" else f"new {first.type}"
        parts.append(Claim(f"{kind}: {one_line(first.text, 120)}", [rest.pop(0)]))
    if others := len(rest) + len(news[3:]):
        parts.append(Claim(f"{plural(others, 'more change')} in memory", []))
    text = "; ".join(part.text for part in parts)
    cited = [number for part in parts for number in part.evidence]
    return Claim(text or "first review; nothing recent", cited or list(own)[:1])


def _of_news(news: Evidence, number: int) -> Claim:
    return Claim(": ".join(filter(None, (_NEWS[news.type], one_line(news.text, 90)))), [number])


def _of_commits(own: Mapping[int, Evidence], commits: list[int], most: int) -> Claim:
    named = [number for number in commits if not is_chore(own[number])][:most] or commits[:1]
    without_numbers = (re.sub(r" [(]#[0-9]+[)]$", "", own[number].text) for number in named)
    subjects = ", ".join(f'"{one_line(subject, 80)}"' for subject in without_numbers)
    lead = ", among them" if len(commits) > len(named) else ":"
    return Claim(f"{plural(len(commits), 'commit')}{lead} {subjects}", named)


def _and_more(numbers: list[int], noun: str) -> str:
    if len(numbers) == 1:
        return ""
    return f" (and {plural(len(numbers) - 1, f'more {noun}')})"
