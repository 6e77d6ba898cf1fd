"""What the MCP tools do."""

from collections.abc import Callable, Iterator

import jsonschema

from worklore.common.change import GLOBAL, Add, Close, Confirm
from worklore.common.errors import UsageError
from worklore.common.json_output import JsonObject
from worklore.common.text import one_line
from worklore.mcp.schemas import TASK_FIELDS, TOOLS
from worklore.workspace import Workspace
from worklore.workspace.mcp_scope import WriteTarget, check_targets

Arguments = JsonObject
TASKS_LISTED = 40
NOTHING = "Nothing matches. Try other words, or project '*'."


def _project(arguments: Arguments) -> str | None:
    if arguments.get("project") == "*":
        return GLOBAL
    return arguments.get("project") or None


def _search(workspace: Workspace, given: Arguments) -> str:
    if given.get("kind") == "task" and not given.get("query"):
        return _tasks(workspace, given)
    limit = min(int(given.get("limit", 5)), 50)
    options = {"kind": given.get("kind"), "tags": given.get("tags", ""), "past": given.get("all", False)}
    options |= {key: given.get(key) for key in ("since", "until", "by")}
    results = workspace.search(given.get("query", ""), _project(given), given.get("source"), limit, **options)
    more = ["More match: raise `limit`, or narrow the query."] if results.more else []
    return "\n".join([*map(str, results or [NOTHING]), *more, *results.notes])


def _store(workspace: Workspace, given: Arguments) -> str:
    shared = {key: value for key, value in given.items() if key in ("project", "kind", "tags", "priority")}
    entries: list[Arguments] = [{**shared, **entry} for entry in given.get("entries", [])]
    if "content" in given:
        entries.insert(0, given)
    if not entries:
        raise UsageError("Give `content`, or a list of `entries`.")
    changes = []
    for entry in entries:
        _validate(entry, TOOLS["memo_store"].schema)
        if workspace.folder is None and not (entry.get("project") or entry.get("replaces")):
            raise UsageError("This chat covers all projects, so give each entry its `project`, or * if it is global.")
        meta = {key: entry[key] for key in ("summary", "tags", "priority", "topic", "expires") if entry.get(key)}
        changes.append(Add(entry["content"], entry.get("kind"), _project(entry), meta, replaces=entry.get("replaces")))
    return "\n".join(map(str, workspace.apply(changes)))


def _tasks(workspace: Workspace, given: Arguments, owner: str = "") -> str:
    tasks = workspace.tasks.matching(_project(given), owner=owner or None, past=bool(given.get("all")))[0]
    lines = []
    for task in tasks[:TASKS_LISTED]:
        where = f" in {task.project}" if task.project else ""
        lines.append(one_line(f"{task}{where}", 300))
    if len(tasks) > TASKS_LISTED:
        lines.append(f"{len(tasks) - TASKS_LISTED} less urgent ones are left out; `tasks:OWNER` narrows the list.")
    return "\n".join(lines) or "No open tasks."


def _show(workspace: Workspace, given: Arguments) -> object:
    if given["ref"].partition(":")[0].lower() == "tasks":
        return _tasks(workspace, given, given["ref"].partition(":")[2].strip())
    if given["ref"] == "map":
        return workspace.indexing.code_map(_project(given))
    recall = workspace.recall
    if given["ref"].startswith(("why:", "why ")):
        return recall.why(given["ref"][4:].strip(), _project(given), limit=10)
    shown = recall.show(given["ref"], _project(given), int(given.get("depth", 1)))
    if shown.type != "file":
        return shown
    behind = recall.why(shown.details["path"], shown.details["project"], limit=3)._replace(entries=[])
    return f"{shown}\n{behind}" if behind.talks else shown


def _brief(workspace: Workspace, given: Arguments) -> object:
    if wanted := given.get("resume"):
        return workspace.recall.handover(_project(given), None if wanted in ("last", "true") else wanted)
    return workspace.recall.brief(_project(given), given.get("budget") and int(given["budget"]))


def _work(workspace: Workspace, given: Arguments) -> object:
    if given["action"] == "list":
        return "\n".join(map(str, workspace.work.open(_project(given)))) or "No open work."
    more = {key: given.get(key) for key in ("next", "blocker")}
    return workspace.work.change(given["action"], given.get("id"), given.get("text"), _project(given), **more)


def _propose(workspace: Workspace, given: Arguments) -> object:
    fields = {key: given[key] for key in TASK_FIELDS if key in given}
    return workspace.tasks.propose(
        fields, given.get("task"), _project(given), *map(given.get, ("evidence", "promote", "confidence"))
    )


def _update(workspace: Workspace, given: Arguments) -> object:
    if given["action"] == "replace":
        return workspace.remember(given.get("content", ""), replaces=given["id"])
    if given["action"] == "close":
        return workspace.apply([Close(given["id"], given.get("content"))])[0]
    return workspace.apply([Confirm(given["id"])])[0]


def _harvest(workspace: Workspace, given: Arguments) -> object:
    return workspace.indexing.harvest(given.get("project"), fetch=False)


_HANDLERS: dict[str, Callable[[Workspace, Arguments], object]] = {
    "memo_search": _search,
    "memo_store": _store,
    "memo_harvest": _harvest,
    "memo_show": _show,
    "memo_brief": _brief,
    "memo_update": _update,
    "memo_work": _work,
    "memo_propose": _propose,
}


def _validate(arguments: Arguments, schema: JsonObject) -> None:
    for error in jsonschema.Draft202012Validator(schema).iter_errors(arguments):
        raise UsageError(
            f"{'.'.join(map(str, error.path)) or 'Arguments'}: {error.message[:300]}. Correct it and call again."
        )
    for name in arguments.keys() - schema["properties"].keys():
        raise UsageError(f"There is no argument `{name}`. Use: {', '.join(schema['properties'])}.")


def _targets(given: Arguments) -> Iterator[WriteTarget]:
    if given.get("action") in ("list", "confirm"):
        return
    keys = ["replaces", "promote"]
    if given.get("action") != "start":
        keys.insert(0, "id")
    yield WriteTarget(_project(given), tuple(given[key] for key in keys if given.get(key)), given.get("task"))
    for each in given.get("entries", ()):
        _validate(each, TOOLS["memo_store"].schema)
        yield from _targets(each)


def check(name: str, arguments: Arguments) -> None:
    if name not in TOOLS:
        raise UsageError(f"There is no tool {name}. Use one of: {', '.join(TOOLS)}.")
    _validate(arguments, TOOLS[name].schema)


def writes(name: str, arguments: Arguments) -> bool:
    only_lists = name == "memo_work" and arguments.get("action") == "list"
    return name in TOOLS and not (TOOLS[name].reads or only_lists)


def run(workspace: Workspace, name: str, arguments: Arguments) -> str:
    check(name, arguments)
    if not TOOLS[name].reads and workspace.folder:
        check_targets(workspace, _targets(arguments))
    return str(_HANDLERS[name](workspace, arguments))
