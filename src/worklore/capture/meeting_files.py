"""A meeting from Fireflies' JSON, VTT, SRT or plain text."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from worklore import limits
from worklore.errors import WorkloreError
from worklore.text import digest

_CLOCK = r"(?:\d{1,12}:)?\d\d?:\d\d(?:[.,]\d{1,20})?"
_NAME = r"[^\W\d][\w .'’-]{0,40}?"
_HEAD = rf"(?:[\[(]?({_CLOCK})[\])]? +)?({_NAME})(?: +[\[(]?({_CLOCK})[\])]?:?|:)(?: +(.*))?"
_ITEM = r"[-*•]|\d+[.)] "
_NO_ACTION = r"(?i)[-*•\d.) ]*(?:(?:none|n/a|nothing|no (?:action items?|actions))(?: \w+)?\W*|\[x\] .*)"
_ACTIONS = r"(?i)[\s#*]*(?:action items?|actions|next steps|to-?dos?)[\s*:]*"


class Speech(NamedTuple):
    speaker: str
    seconds: float | None
    text: str

    @property
    def at(self) -> str:
        return "" if self.seconds is None else f"{int(self.seconds) // 60:02}:{int(self.seconds) % 60:02}"


class Meeting(NamedTuple):
    id: str
    title: str
    date: object  # anything that `clock.parse` reads
    speeches: list[Speech]
    actions: list[Speech]  # the speaker is the owner


def _seconds(value: object) -> float | None:
    parts = str(value).replace(",", ".").split(":")
    if not all(re.fullmatch(r"\d{1,12}(?:\.\d*)?", part) for part in parts):
        return None
    return float(sum(float(part) * 60**place for place, part in enumerate(reversed(parts[-3:]))) % 1e6)


def parse(lines: list[str], name: str) -> list[Meeting]:
    text = "\n".join(lines).strip()
    day = re.search(r"\d{4}-\d\d-\d\d", f"{name} {text[:300]}")
    if name.lower().endswith(".json") or re.match(r'\{\s*"|\[\s*\{', text):
        try:
            data = limits.parse_json(text, name, "Export it again.")
            data = data.get("data", data) if isinstance(data, dict) else data
            found = data.get("transcripts") or [data.get("transcript", data)] if isinstance(data, dict) else data
            meetings = [
                of_fireflies(each)
                for each in (found if "sentences" in found[0] or "summary" in found[0] else [{"sentences": found}])
            ]
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise WorkloreError(f"{name} is not a meeting in Fireflies' JSON ({error}). Export it again.") from None
    else:
        meetings = [
            Meeting("", "", None, *((list(_cues(text)), []) if re.search(rf"{_CLOCK} *-->", text) else _plain(lines)))
        ]
    if not any(meeting.speeches or meeting.actions for meeting in meetings):
        raise WorkloreError(f"{name} holds nothing that was said. Give Fireflies JSON, VTT, SRT or plain text.")
    title = name.rpartition(".")[0] or name
    return [
        m._replace(id=m.id or digest(*m.speeches, *m.actions), title=m.title or title, date=m.date or (day and day[0]))
        for m in meetings
    ]


def of_fireflies(data: dict[str, Any]) -> Meeting:
    speeches = [
        Speech(str(row.get("speaker_name") or ""), _seconds(row.get("start_time", row.get("startTime"))), str(text))
        for row in data.get("sentences") or ()
        if (text := row.get("text") or row.get("sentence") or row.get("raw_text"))
    ]
    items = (data.get("summary") or {}).get("action_items") or ""
    actions = list(_actions([str(item) for item in items] if isinstance(items, list) else str(items).split("\n")))
    return Meeting(str(data.get("id") or ""), str(data.get("title") or ""), data.get("date"), speeches, actions)


def _actions(lines: list[str]) -> Iterator[Speech]:
    """A bold line names the owner of the lines below it; each of those may end with its time in the recording."""
    owner = ""
    for line in filter(None, map(str.strip, lines)):
        if re.fullmatch(_NO_ACTION, line):
            continue
        if bold := re.fullmatch(r"\*\*([^*]+?):?\*\*:?", line):
            owner = "" if bold[1].lower() in ("unassigned", "all", "everyone") else bold[1].strip()
        elif item := re.fullmatch(
            rf"(?:(?:[-*•]|\d+[.)]) ++)?(?:\[ \] )?(.*?\w.*?)(?:\(({_CLOCK})(?: *- *{_CLOCK})?\))?", line
        ):
            task = item[1].rstrip(" ")
            named = None if owner else re.match(r"([A-Z][\w'-]*(?: [A-Z][\w'-]*)?): +(.+)", task)
            named = (
                None
                if named and named[1].lower() in ("note", "todo", "reminder", "urgent", "important", "action")
                else named
            )
            yield Speech(named[1] if named else owner, _seconds(item[2]), named[2] if named else task)


def _cues(text: str) -> Iterator[Speech]:
    import html

    speaker = ""
    for start, body in re.findall(rf"({_CLOCK}) *-->.{{0,1000}}\n((?:.*\S.*\n?)*)", text):
        voice = re.search(r"<v(?:\.[^\s<>]+)? ++([^<>]+)>", body)
        said = html.unescape(" ".join(re.sub(r"<[^<>]*>", "", body).split()))
        named = None if voice else re.match(rf"\[?({_NAME})(?::|\]:?) +(.*)", said)
        speaker = voice[1] if voice else named[1] if named and len(named[1].split()) <= 3 else speaker
        yield Speech(speaker, _seconds(start), named[2] if named and named[1] == speaker else said)


def _plain(lines: list[str]) -> tuple[list[Speech], list[Speech]]:
    """`Name: text`, with a time before or after the name, or the name and time on a line of their own."""
    speeches, listed, speaker, seconds, in_actions = list[Speech](), list[str](), "", None, False
    filled = list(filter(None, map(str.strip, lines)))
    for line, following in zip(filled, [*filled[1:], ""], strict=False):
        is_item = re.match(_ITEM, line)
        if (
            in_actions
            and re.match(_ITEM, following)
            and (owner := re.fullmatch(r"([A-Z][\w'-]*(?: [A-Z][\w'-]*)?):?", line))
        ):
            listed.append(f"**{owner[1]}**")
            continue
        in_actions = bool(re.fullmatch(_ACTIONS, line) or (in_actions and is_item))
        said = line.replace("**", "")
        if tagged := re.match(r"(?i)(?:[-*] )?(?:action(?: item)?|todo): +(.+)", said):
            listed.append(tagged[1])
        elif in_actions and is_item and not re.fullmatch(_ACTIONS, line):
            listed.append(line)
        elif (head := re.fullmatch(_HEAD, said)) and len(head[2].split()) <= 3 and (head[4] or head[1] or head[3]):
            speaker, seconds, said = head[2].rstrip(" -"), _seconds(head[1] or head[3]), head[4] or ""
        speeches += [Speech(speaker, seconds, said)] * bool(said)
    return speeches, list(_actions(listed))
