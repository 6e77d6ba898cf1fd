"""Adding and removing one value in JSON with comments (and JSON5's bare keys), keeping every other byte.

`remove` is the exact inverse of `append`, but for the space inside a container that was empty.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_SPACE = re.compile(r"(?:[\s\ufeff]+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_SCALAR = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|\'[^\'\\]*(?:\\.[^\'\\]*)*\'|[\w$.+-]+', re.DOTALL)


class Node(NamedTuple):
    kind: str  # "{", "[", or "" for a scalar
    first: int  # where the member starts: at its key, if it has one
    start: int
    end: int
    key: str | None
    children: list["Node"]
    comma: int | None  # the comma that follows

    def child(self, key: str) -> "Node | None":
        return next((child for child in reversed(self.children) if child.key == key), None)

    def find(self, path: Sequence[str]) -> "Node | None":
        child = self.child(path[0]) if path else self
        return child.find(path[1:]) if child and path else child

    def value(self, text: str) -> Any:
        if self.kind == "{":
            return {child.key: child.value(text) for child in self.children}
        if self.kind:
            return [child.value(text) for child in self.children]
        return _scalar(text[self.start : self.end])


def _scalar(written: str) -> Any:
    try:
        return json.loads(written, strict=False)
    except ValueError:
        return written.strip("'\"")


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _fail(text: str, at: int, wanted: str) -> ValueError:
    return ValueError(f"expected {wanted} on line {text.count(chr(10), 0, at) + 1}")


def parse(text: str) -> Node:
    try:
        root = _value(text, _skip(text, 0), 0, None)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if root.kind != "{" or _skip(text, root.end) < len(text):
        raise _fail(text, root.end, "one object and nothing after it")
    return root


def _value(text: str, start: int, first: int, key: str | None) -> Node:
    kind = text[start : start + 1]
    children = list[Node]()
    if kind in ("{", "["):
        closer = "}" if kind == "{" else "]"
        at = _skip(text, start + 1)
        while text[at : at + 1] != closer:
            if children and children[-1].comma is None:
                raise _fail(text, at, f"a comma or {closer}")
            member = at
            name = None
            if kind == "{":
                written = _SCALAR.match(text, at)
                if not written or text[(at := _skip(text, written.end())) : at + 1] != ":":
                    raise _fail(text, at, "a key and a colon")
                name = str(_scalar(written[0]))
                at = _skip(text, at + 1)
            children.append(child := _value(text, at, member, name))
            passed = child.end if child.comma is None else child.comma + 1
            at = _skip(text, passed)
        end = at + 1
    elif (written := _SCALAR.match(text, start)) and re.match(r"[-+.\d\"']|true$|false$|null$", written[0]):
        kind = ""
        end = written.end()
    else:
        raise _fail(text, start, "a value")
    after = _skip(text, end)
    comma = after if text.startswith(",", after) else None
    return Node(kind, first, start, end, key, children, comma)


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _written(text: str, value: object, margin: str) -> str:
    step = re.search(r"\n([ \t]+)\S", text)
    indent = step[1] if step else "  "
    written = json.dumps(value, indent=indent, ensure_ascii=False)
    return written.replace("\n", _newline(text) + margin)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def append(text: str, container: Node, key: str | None, value: object) -> str:
    """Add a last member to an object, or with no key a last element to a list."""
    outer = _margin(text, container.start)
    last = container.children[-1] if container.children else None
    if last and "\n" in text[container.start : last.first]:
        margin = _margin(text, last.first)
    else:
        margin = outer + "  "
    at = len(text[: container.end - 1].rstrip())
    label = f"{json.dumps(key)}: " if key else ""
    member = _newline(text) + margin + label + _written(text, value, margin)
    if last is None:
        closes_on_its_own_line = "\n" in text[at : container.end]
        if not closes_on_its_own_line:
            member += _newline(text) + outer
        return text[:at] + member + text[at:]
    if last.comma is not None:
        return f"{text[:at]}{member},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{member}{text[at:]}"


def replace(text: str, node: Node, value: object) -> str:
    return text[: node.start] + _written(text, value, _margin(text, node.first)) + text[node.end :]


def remove(text: str, container: Node, node: Node) -> str:
    start = len(text[: node.first].rstrip())
    place = container.children.index(node)
    if node.comma is None:
        after = text[node.end :]
    else:
        after = text[node.end : node.comma] + text[node.comma + 1 :]
    previous_end = container.children[place - 1].end if place else container.start
    gap = text[previous_end:start]
    if "//" in gap.rpartition("\n")[2] and not re.match(r"[ \t]*\r?\n", after):
        start = node.first  # what follows must not end up inside the comment before
    if node.comma is None and place and (comma := container.children[place - 1].comma) is not None:
        return text[:comma] + text[comma + 1 : start] + after
    return text[:start] + after
