"""Each floor of the package imports only from the floors below it, as docs/design.md draws them."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import sqlfim

PACKAGE = Path(sqlfim.__file__).parent
FLOORS = [
    "words errors kinds options parameters packing",
    "store",
    "mining ingest",
    "sampling streaming",
    "remote",
    "runs",
    "analysis experiments",
    "discovery",
    "report",
    "api",
    "cli",
]
FLOOR_OF = {name: floor for floor, names in enumerate(FLOORS) for name in names.split()}
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): ast.parse(path.read_text("utf-8"))
    for path in PACKAGE.rglob("*.py")
    if not path.name.startswith("__")
}


def imported(module):
    """The package's modules that one imports, at its top, in a function or only for its types."""
    names = set()
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.ImportFrom):
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
    return {name for name in MODULES if f"sqlfim.{name}" in names}


IMPORTS = {module: imported(module) for module in MODULES}


def test_no_floor_imports_from_beside_or_above_itself():
    upward = [
        (module, other)
        for module, others in IMPORTS.items()
        for other in others
        if (own := module.split(".")[0]) != (their := other.split(".")[0])
        and FLOOR_OF[their] >= FLOOR_OF[own]
        and FLOOR_OF[their] > 0
    ]
    assert upward == []


def test_no_modules_import_each_other():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(MODULES)


def test_the_command_line_leaves_the_store_to_the_api():
    reaching = [
        module
        for module, tree in MODULES.items()
        if module.startswith("cli.")
        and any(isinstance(node, ast.Attribute) and node.attr == "store" for node in ast.walk(tree))
    ]
    assert reaching == []
