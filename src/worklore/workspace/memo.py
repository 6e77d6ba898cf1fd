"""The `/memo` command that a person types into pi."""

from collections import Counter

from worklore.common.change import Forget
from worklore.common.errors import WorkloreError
from worklore.common.text import annotated, one_line, plural
from worklore.index import entailment
from worklore.workspace import Workspace

USAGE = "/memo store TEXT [--tags A,B] | search QUERY | list [--tags A,B] | delete ID | harvest | stats | path"
LISTED = 20


def run(workspace: Workspace, line: str) -> str:
    try:
        with entailment.left_out():  # this runs in a hook
            return _answer(workspace, line)
    except WorkloreError as error:
        return f"Failed: {error}"


def _answer(workspace: Workspace, line: str) -> str:
    command, _, rest = line.strip().partition(" ")
    rest, _, tags = f" {rest}".partition(" --tags ")
    match command, rest.strip():
        case "store", text if text:
            return str(workspace.remember(text, tags=[tags]))
        case "search", query if query or tags:
            return "\n".join(map(str, workspace.search(query, tags=[tags]))) or "Nothing matches."
        case "list", _:
            entries = sorted(
                workspace.entries.matching(tags=[tags]).entries, key=lambda entry: (entry.date or "", entry.line)
            )
            shown = entries[-LISTED:]
            marks = workspace.entries.marks(shown)
            lines = [
                annotated(f"[{each.id}] {each.kind}: {one_line(each.told, 120)}", marks.get(each.id)) for each in shown
            ]
            if len(entries) > LISTED:
                lines.append(f"The newest {LISTED} of {len(entries)}; `worklore list` has all.")
            return "\n".join(lines) or "No entries."
        case "delete", id if id:
            return f"{workspace.apply([Forget(id)])[0]} `worklore undo` brings it back."
        case "harvest", _:
            return str(workspace.indexing.harvest(None, fetch=False))
        case "stats", _:
            kinds = Counter(entry.kind for entry in workspace.entries.matching().entries)
            counts = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
            total = plural(kinds.total(), "entry", "entries")
            return f"{total}: {counts}" if counts else total
        case "path", _:
            viewer = workspace.viewer()
            if viewer.here is None:
                return str(workspace.root)
            return str(viewer.store.path(viewer.store.project_files(viewer.here.project)[0]))
    return USAGE
