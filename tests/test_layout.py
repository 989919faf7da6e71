"""Imports run one way, imports inside functions included."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent
# From the bottom. Packages on one line may not import each other.
LAYERS = [
    "rag",
    "agent",
    "agent.language agent.prompts",
    "agent.llm agent.store",
    "agent.handbook",
    "agent.tools",
    "agent.checking",
    "agent.answering",
    "agent.reports",
    "agent.insights",
    "agent.approved",
    "agent.desk",
    "ui cli api",
    "pages app",
]
HEIGHT = {package: height for height, line in enumerate(LAYERS) for package in line.split()}
FRONT_ENDS = {"app", "pages", "ui", "cli", "api"}
# What would let a front end past the session.
BEHIND_THE_DOOR = {"RunStore", "save_settings", "export_runs", "mark_each", "find_gaps", "try_gaps", "find_stale"}
# Besides the root modules: the door, the types that a session returns, and how they are written out.
FOR_FRONT_ENDS = {
    *(
        "agent.desk",
        "agent.handbook",
        "agent.store",
        "agent.checking",
        "agent.language.dates",
        "agent.reports.template",
    ),
    *(f"agent.insights.{name}" for name in ("comparison", "evaluation", "exports", "gaps", "stale", "use")),
}
# Imported on first use: the public interface stands at the root, and is built on the desk.
LAZY_FACADE = ("agent", "agent.desk.python_api")

PATHS = [
    ROOT / "app.py",
    *(path for top in ("rag", "agent", "ui", "cli", "api", "pages") for path in (ROOT / top).rglob("*.py")),
]
TREES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(path.read_bytes())
    for path in PATHS
}


def imports(module):
    """Each module that it imports, with the name taken from it."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield (inner, "") if inner in TREES else (node.module, alias.name)


def package_of(module):
    parts = module.split(".")
    return ".".join(parts[:2]) if parts[0] == "agent" and ROOT.joinpath(*parts[:2]).is_dir() else parts[0]


OWN = [
    (one, other, name)
    for one in TREES
    for other, name in imports(one)
    if other in TREES and (one, other) != LAZY_FACADE
]


def test_a_package_imports_only_those_below_it():
    packages = [(one, other, package_of(one), package_of(other)) for one, other, _ in OWN]
    assert [(one, other) for one, other, a, b in packages if a != b and HEIGHT[a] <= HEIGHT[b]] == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: {other for one, other, _ in OWN if one == module} for module in TREES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(TREES)


def test_only_the_pages_know_streamlit():
    knowing = {package_of(module) for module in TREES for other, _ in imports(module) if other.startswith("streamlit")}
    assert knowing == {"app", "pages", "ui"}


def test_front_ends_go_through_the_door():
    taken = {(other, name) for one, other, name in OWN if package_of(one) in FRONT_ENDS and other.startswith("agent")}
    modules = {module for module, _ in taken}
    assert {module for module in modules if package_of(module) != "agent"} <= FOR_FRONT_ENDS
    assert len(modules) <= 20 and not BEHIND_THE_DOOR & {name for _, name in taken}


def test_only_a_front_end_names_the_local_user():
    naming = {one for one, _, name in OWN if name == "LOCAL_USER"}
    assert naming == {"cli.main", "ui.sign_in", "agent.desk.python_api"}


def test_only_work_in_the_background_is_done_as_the_app():
    naming = {one for one, _, name in OWN if name == "THE_APP"}
    assert {package_of(one) for one in naming - {"ui.site"}} == {"agent.desk"}


def test_few_files_are_loose():
    assert len(list((ROOT / "agent").glob("*.py"))) <= 9


def test_no_two_classes_share_a_name():
    names = Counter(node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
