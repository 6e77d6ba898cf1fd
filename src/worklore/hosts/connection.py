"""Connecting and disconnecting a host, with a record of what was done so that it can be undone."""

import difflib
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from worklore import disk, settings
from worklore.errors import WorkloreError
from worklore.hosts import NAMES
from worklore.hosts.base import Host
from worklore.hosts.edits import Edit
from worklore.hosts.launch import Launch
from worklore.secrets import redact


class FileChange(NamedTuple):
    file: Path
    before: str
    after: str

    def __str__(self) -> str:
        rows = difflib.unified_diff(self.before.splitlines(), self.after.splitlines(), n=0, lineterm="")
        lines = [row[:200] for row in rows if not row.startswith(("---", "+++", "@@"))]
        if self.file.suffix in (".js", ".md"):
            return f"{self.file}: {'written' if self.after else 'removed'} ({len(lines)} lines)"
        return "\n".join([f"{self.file}:", *(f"  {redact(line)}" for line in lines)])


class Plan(NamedTuple):
    host: str
    changes: list[FileChange]
    record: dict[str, Any] | None  # None when disconnecting


def _records_path() -> Path:
    return settings.home("data") / "connections.json"


def records() -> dict[str, Any]:
    """By host: its workspace, the command that it runs, since when, and a receipt for each file."""
    return disk.read_json(_records_path())


def connected(workspace: Path) -> list[str]:
    return [name for name, record in records().items() if name in NAMES and record["workspace"] == str(workspace)]


def _changes(edits: Sequence[Edit], receipts: dict[str, Any], undo: bool) -> list[FileChange]:
    changes = []
    for file in dict.fromkeys(edit.file for edit in edits):
        exists = file.exists()
        text = before = file.read_bytes().decode("utf-8", "surrogateescape") if exists else ""
        missing = [str(folder) for folder in file.parents if not folder.exists()]
        receipt = receipts.setdefault(str(file), {"folders": missing})
        if exists and not before.strip() and not undo:
            receipt["blank"] = before
        try:
            text = text if text.strip() else ""
            for edit in reversed(edits) if undo else edits:
                if edit.file == file:
                    text = edit.undo(text, receipt) if undo else edit.apply(text, receipt)
        except ValueError as error:
            raise WorkloreError(
                f"{file} cannot be edited: {error}. Nothing was changed; correct the file first."
            ) from None
        if text != before and (text or before.strip()):
            changes.append(FileChange(file, before, text))
    return changes


def plan_connect(host: Host, workspace: Path | str) -> Plan:
    launch, receipts = Launch.of(host.name, workspace), records().get(host.name, {}).get("files", {})
    changes = _changes(host.edits(launch), receipts, undo=False)
    since = records().get(host.name, {}).get("since", time.time())
    record = {"workspace": str(workspace), "command": launch.command, "since": since, "files": receipts}
    return Plan(host.name, changes, record)


def plan_disconnect(host: Host) -> Plan:
    record = records().get(host.name, {})
    edits = host.edits(Launch(host.name, record.get("command", ["worklore"])))
    return Plan(host.name, _changes(edits, record.get("files", {}), undo=True), None)


def missing(host: Host) -> list[Path]:
    """The files of a connected host in which our settings are no longer as we wrote them."""
    edits = host.edits(Launch(host.name, records()[host.name]["command"]))
    return [change.file for change in _changes(edits, {}, undo=False)]


def carry_out(plan: Plan) -> None:
    known = records()
    receipts = known.pop(plan.host, {}).get("files", {})
    for change in plan.changes:
        now = change.file.read_bytes().decode("utf-8", "surrogateescape") if change.file.exists() else ""
        if now != change.before:
            raise WorkloreError(f"{change.file} changed in the meantime. Nothing was changed; run the command again.")
    if plan.record:  # first, so that a half-made connection can be undone
        disk.write_json(_records_path(), {**known, plan.host: plan.record})
    for file, _, after in plan.changes:
        blank = receipts.get(str(file), {}).get("blank")
        if after or blank is not None or file.is_symlink():
            disk.replace(file, (after or blank or "").encode("utf-8", "surrogateescape"))
        else:
            file.unlink()
    if not plan.record and _records_path().exists():
        for folder in sorted({name for receipt in receipts.values() for name in receipt["folders"]}, reverse=True):
            with suppress(OSError):
                Path(folder).rmdir()
        disk.write_json(_records_path(), known)
