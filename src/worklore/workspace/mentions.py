"""What the ids in a message stand for, as far as the reader may know."""

import re

from worklore.common.entry import Entry
from worklore.common.text import one_line
from worklore.notes import files, log
from worklore.recall.policy import Policy, Purpose
from worklore.workspace.caller import Component

ID = r"(?<![\w/.#:=-])[a-z][a-z0-9]{7,12}(?![\w/-])"  # many a word has this shape too


class Mentions(Component):
    def named_in(self, text: str) -> dict[str, str]:
        """By id, the words with which a person would name it."""
        words = set(re.findall(ID, text))
        if not words:
            return {}
        names = {word: "this item" for word in words if re.fullmatch(r"q[0-9a-f]{9}", word)}
        entries: dict[str, Entry | None] = {}
        for record in log.read(self._store, *(f"{key}={word}" for word in words for key in ("id", "was", "change"))):
            if record.change in words:
                names[record.change] = "that change"
            for id in words & {record.id, record.meta.get("was", "")}:
                entries.setdefault(id, record.former())
        for id in words - names.keys():
            could_be_one = id in entries or not id.isalpha()
            entry = could_be_one and (files.find(self._store, id) or entries.get(id))
            if entry and Policy(self._viewer, Purpose.RECORD).entries([entry]):
                names[id] = f"“{one_line(entry.told, 80)}”"
            elif could_be_one and (task := self._viewer.register().tasks.get(id)):
                names[id] = task.label
            elif id in entries:
                names[id] = "it"
        return names
