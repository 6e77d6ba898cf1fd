"""Reading task lists as people save them: Markdown tables, checkbox lists and CSV."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from worklore import clock
from worklore.errors import Problem, WorkloreError
from worklore.exchange.intake import lines_of
from worklore.notes import dates
from worklore.secrets import redact
from worklore.store import markdown, marker
from worklore.tasks.register import cell_texts, columns_of
from worklore.tasks.task import RANKS, STATUSES, status_of, value_of
from worklore.text import clean

_BOX = re.compile(r"(\s*)(?:[-*+•]|\d{1,9}[.)])\s+(\[.?\])\s+(.*)")
_TAGS = {
    "due": "due",
    "logged": "created",
    "created": "created",
    "blocked-by": "depends",
    "owner": "owner",
    "project": "project",
}
_SLASHED = r"(\d\d?)[/-](\d\d?)[/-](\d{4}|\d\d)"
GUARD = "'"  # in front of an exported cell that a spreadsheet would run


class Row(NamedTuple):
    line: int
    fields: dict[str, str]
    in_table: bool = True


def read(path: Path, today: str, problems: list[Problem]) -> list[Row]:
    lines = lines_of(path)
    if any("\0" in line for line in lines[:20]):
        raise WorkloreError(f"{path} is not text. Save it as CSV or Markdown first.")

    def report(line: int, message: str, fix: str) -> None:
        problems.append(Problem(message, fix, str(path), line))

    rows = [] if path.suffix.lower() in (".csv", ".tsv") else list(_markdown(lines, report))
    rows = rows or list(_csv(["" if re.fullmatch(r"```\w*", line) else line for line in lines], path))
    if not rows:
        raise WorkloreError(
            f"{path} holds no tasks. It needs checkboxes, or a table or CSV with a column such as Task or Title."
        )
    order = _day_comes_first(
        [value for row in rows for field, value in row.fields.items() if field in ("due", "created")]
    )
    for line, fields, _ in rows:
        if fields.pop("surplus", None):
            report(line, "This row has more cells than the header; the rest are in its notes.", "Check its values.")
        if "title" not in fields:
            fields["title"] = "(no title)"
            report(line, "This row has no title.", "Propose one.")
        for field in fields.keys() & {"due", "created"}:
            if day := _day(fields[field], today, order):
                fields[field] = day
            else:
                report(line, f"The {field} date {fields[field]!r} is kept as typed.", "Write it as YYYY-MM-DD.")
        for field, is_known in (
            ("status", fields["status"] in STATUSES),
            ("priority", fields.get("priority", "p0").lower() in RANKS),
        ):
            if not is_known:
                report(line, f"The {field} {fields[field]!r} is kept as typed.", "Propose a known one.")
    return rows


def _day_comes_first(values: list[str]) -> bool | None:
    """None when no date of the file settles it."""
    found = [(int(match[1]), int(match[2])) for value in values if (match := re.match(_SLASHED + r"\b", value))]
    day_first, month_first = any(a > 12 for a, _ in found), any(b > 12 for _, b in found)
    return day_first if day_first != month_first else None


def _day(typed: str, today: str, day_first: bool | None) -> str | None:
    typed = re.sub(r"[ T]\d\d?:\d\d.*", "", typed)
    if re.fullmatch(r"[3-6]\d{4}(?:\.\d+)?", typed):  # a spreadsheet's count of days
        return clock.later("1899-12-30", int(typed[:5]))
    if match := re.fullmatch(_SLASHED, typed):
        day, month = (match[1], match[2]) if day_first else (match[2], match[1])
        return (
            dates.read(f"{day}.{month}.{match[3]:0>4}".replace(".00", ".20"), today)
            if day_first is not None or day == month
            else None
        )
    is_whole = re.fullmatch(r"(?=.*\d{4})(?:[\d./年月日 -]+|\d*[ -]*[A-Za-z]{3,9}\.?[\d, -]+)", typed)
    return dates.within(re.sub(r"-(?=[A-Za-z])|(?<=[A-Za-z])-", " ", typed), today) if is_whole else None


def _row(line: int, headings: Sequence[str], cells: Sequence[str], status: str = "") -> Iterator[Row]:
    cells, columns = [redact(clean(cell)) for cell in cells], columns_of(headings)
    if not any(cells) or (
        columns_of(cells) == columns and sum(map(bool, columns)) > 1
    ):  # an empty row, or the header again
        return
    typed = {"status": status} | {field: cell for field, cell in zip(columns, cells, strict=False) if field and cell}
    others = [
        (name.strip(), cell) for name, field, cell in zip(headings, columns, cells, strict=False) if not field and cell
    ]
    notes = [cell if name.lower() in ("", "notes") else f"{name}: {cell}" for name, cell in others]
    notes += [f"Status: {typed['status']}"] * any(character.isdigit() for character in typed["status"])
    typed |= {
        "notes": "; ".join([*notes, *filter(None, cells[len(columns) :])]),
        "surplus": "".join(cells[len(columns) :]),
    }
    yield Row(line, {field: value for field, text in typed.items() if (value := value_of(field, text))})


def _markdown(lines: list[str], report: Callable[[int, str, str], None]) -> Iterator[Row]:
    headings, status, section, first_under = list[str](), "", "", dict[str, str]()
    for block in markdown.scan(lines).blocks:
        if block.type == "heading":
            status, section = status_of(block.title) or "", redact(clean(block.title))
        elif block.type == "table":
            headings = cell_texts(lines[block.start])
            if "title" not in columns_of(headings):
                report(block.start + 1, "This table was left out.", "If it holds tasks, name one of its columns Task.")
        elif block.type == "row" and "title" in columns_of(headings):
            yield from _row(block.start + 1, headings, cell_texts(lines[block.start]), status)
        elif block.type == "item":
            for row in _checkboxes(lines[block.start : block.end], block.start + 1, status):
                if (
                    first_under.setdefault(row.fields["title"], section) != section
                ):  # the same words, for another purpose
                    row.fields["title"] += f" ({section})"
                yield row


def _checkboxes(lines: list[str], first: int, status: str) -> Iterator[Row]:
    above: list[tuple[int, dict[str, str]]] = []
    for number, line in enumerate(lines, first):
        text = redact(clean(marker.strip(line)))
        if not (box := _BOX.match(line)):
            for _, fields in above[-1:] if text else ():
                fields["notes"] = "; ".join(filter(None, (fields.get("notes"), text.lstrip("-* "))))
            continue
        above = [(depth, fields) for depth, fields in above if depth < markdown.indent(line)]
        title, ticked = text.partition(box[2])[2].strip(), box[2].strip("[] ")
        fields = {
            "status": (status_of(box[2]) or box[2]) if ticked else status if status not in ("", "done") else "todo"
        }
        if label := re.match(
            r"(?!(?:UTF|COVID|ISO|SHA|RFC|GPT|CVE|AES|MD|HTTP)-\d+ )\**((?:[A-Z]+-|[tT])\d+(?:\.\d+)*)\**:? +", title
        ):
            fields["label"], title = label[1], title[label.end() :]
        for tag in re.finditer(rf"(?<!\S)(?:({'|'.join(_TAGS)}):|(@)(?!\S*/)|(📅) *)(\S+)", title):
            fields[_TAGS[tag[1]] if tag[1] else "owner" if tag[2] else "due"] = tag[4]
            title = title if tag[2] else title.replace(tag[0], "")
        title = re.sub(r"(?<=\w) +@[^\s/]+ *$", "", title)
        fields |= {"title": " ".join(title.split()) or text} | (
            {"notes": f"Part of: {above[-1][1]['title']}"} if above else {}
        )
        above.append((markdown.indent(line), fields))
        yield Row(number, fields, in_table=False)


def _csv(lines: list[str], path: Path) -> Iterator[Row]:
    """The header is the row near the top that names the most fields, under whichever separator gives that."""
    choices = (
        (sum(map(bool, columns)), -at, separator)
        for at, line in enumerate(lines[:30])
        for separator in "|\t;,"
        if "title"
        in (columns := columns_of(next(csv.reader([line[:5000]], delimiter=separator, skipinitialspace=True), [])))
        and (sum(map(bool, columns)) > 1 or not any(separator in above for above in lines[:at]))
    )
    if not (best := max(choices, default=None)):
        return
    reader, at = (
        csv.reader(io.StringIO("\n".join(lines[-best[1] :])), delimiter=best[2], skipinitialspace=True, strict=False),
        1,
    )
    try:
        headings = next(reader)
        for cells in reader:
            if len(cells) < len(headings) and cells and cells[-1].count("\n") > 1 and best[2] in cells[-1]:
                raise csv.Error("a quote is never closed")
            yield from _row(at - best[1] + 1, headings, [re.sub(rf"^{GUARD}(?=['=+@\s-])", "", cell) for cell in cells])
            at = reader.line_num
    except csv.Error as error:
        raise WorkloreError(
            f"{path}:{at - best[1] + 1} cannot be read as CSV: {error}. Nothing was imported; correct it."
        ) from None
