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
        found = []
        for number, item in sorted(
            evidence.items(), key=lambda pair: types.index(pair[1].type) if pair[1].type in types else -1
        ):
            held[item.project] += item.type in types
            if item.type in types and (item.type not in ("next", "todo") or held[item.project] <= each):
                found.append((number, item))
        claims = [Claim(f"Risk: {item.text}" if item.type == "risk" else item.text, [number]) for number, item in found]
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
    """One line for each project: what people settled comes before commits, and chores come last."""
    by_project: dict[str | None, dict[int, Evidence]] = {}
    for number, each in evidence.items():
        if each.type not in STANDING:
            by_project.setdefault(each.project, {})[number] = each
    for own in by_project.values():
        news = [number for type in _NEWS for number, each in own.items() if each.type == type]
        commits = sorted(
            (number for number, each in own.items() if each.type == "commit"), key=lambda number: is_chore(own[number])
        )
        files = [number for number, each in own.items() if each.type == "file"]
        rest = [number for number, each in own.items() if each.type not in (*_NEWS, "commit", "file", "talk", "first")]
        talks = [number for number, each in own.items() if each.type == "talk"]
        parts = [
            ": ".join(filter(None, (_NEWS[own[number].type], one_line(own[number].text, 90)))) for number in news[:3]
        ]
        cited = news[:3]
        if commits:
            named = [number for number in commits[: 1 if news else 3] if not is_chore(own[number])] or commits[:1]
            subjects = ", ".join(
                f'"{one_line(re.sub(r" [(]#[0-9]+[)]$", "", own[number].text), 80)}"' for number in named
            )
            parts.append(
                f"{plural(len(commits), 'commit')}{', among them' if len(commits) > len(named) else ':'} {subjects}"
            )
            cited += named
        if talks:
            subject = own[talks[0]].text.partition(" ")[2].partition(". The agent last said: ")[0]
            more = f" (and {plural(len(talks) - 1, 'more conversation')})" if talks[1:] else ""
            parts.append(f"worked on {subject}{more}")
            cited.append(talks[0])
        if files and (len(parts) < 2 or not commits):
            if commits:
                text = own[files[0]].ref + " changed"
            else:
                text = one_line(own[files[0]].text, 150)
            if len(files) > 1:
                text += f" (and {plural(len(files) - 1, 'more file')})"
            parts.append(text)
            cited.append(files[0])
        if rest and not parts:
            parts.append(
                f"{'' if own[rest[0]].type == 'removed' else 'new '}{own[rest[0]].type}: {one_line(own[rest[0]].text, 120)}"
            )
            cited.append(rest.pop(0))
        parts += [f"{plural(others, 'more change')} in memory" for others in [len(rest) + len(news[3:])] if others]
        yield Claim("; ".join(parts) or "first review; nothing recent", cited or list(own)[:1])
