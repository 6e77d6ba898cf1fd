"""What import-linter cannot hold: no circles among files, and no surface that reaches through the workspace."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import worklore


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("worklore", cache_dir=None)
    # The package itself holds the version, and loads `Workspace` only when a program asks for that name.
    modules = graph.modules - {"worklore"}
    imports = {module: graph.find_modules_directly_imported_by(module) & (modules - {module}) for module in modules}
    assert "worklore.workspace.tasks" in imports["worklore.workspace"]
    TopologicalSorter(imports).prepare()  # its error names the circle


def test_no_surface_gets_at_the_viewer_or_the_store():
    package = Path(worklore.__file__).parent
    surfaces = (package / name for name in ("cli", "web", "mcp", "hook", "demo"))
    files = [path for folder in surfaces for path in folder.rglob("*") if path.suffix in (".py", ".html")]
    assert package / "web/templates/base.html" in files
    reaching = re.compile(r"(?<!worklore)\.(?:_?viewer|_?store|owners_store)\b|\bopen_store\b")
    assert [path.name for path in files if reaching.search(path.read_text("utf-8"))] == []
