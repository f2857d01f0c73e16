"""Imports point from the entry points to the engine, and the engine does no I/O."""

import ast
import graphlib

import pytest

from tests.support.user import REPOSITORY

# A module may import from its own layer and from those below it.
LAYERS = [
    {"errors", "digest", "files", "environment", "programs"},
    {"module_cache"},
    {"shell"},
    {"engine"},
    {"actions"},
    {"filtering", "transcripts"},
    {"recall"},
    {"state_directories", "cache", "named_files", "trust", "documents"},
    {"store", "catalogue"},
    {"config"},
    {"ledger"},
    {"pipeline", "spool", "authoring"},
    {"run", "hosts"},
    {"api", "doctor", "replay"},
    {"cli", "__init__", "__main__"},
]
LAYER_INDEX = {name: index for index, names in enumerate(LAYERS) for name in names}

PURE_PACKAGES = {"shell", "engine", "actions", "filtering"}
# What the pure packages may import: a module with all its members, or a single member of a module that also does I/O.
ALLOWED_IMPORTS = {
    *(f"cgsh.{package}" for package in PURE_PACKAGES),
    *("_bisect", "_sre", "collections", "functools", "itertools", "json", "marshal", "operator", "re", "typing"),
    *("bisect", "heapq", "regex", "stringzilla"),
    *(f"os.path.{name}" for name in ("basename", "commonpath", "dirname", "join")),
    *("sys.maxsize", "sys.modules"),
    "time.process_time",  # for the regex timeout
}
IO_BUILTINS = {"open", "print", "input", "breakpoint", "help", "exit", "quit"}
# These could reach I/O without an import statement.
DYNAMIC_BUILTINS = {"__import__", "__builtins__", "eval", "exec"}
# The registry imports an action's module on first use.
EXEMPTIONS = {"cgsh.actions.registry": {"__import__"}}

MODULES = {
    ".".join(path.relative_to(REPOSITORY).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (REPOSITORY / "cgsh").rglob("*.py")
}


def find_imported_modules(module):
    """Yield the cgsh modules that `module` imports, including inside functions and only for type checking."""
    for node in ast.walk(ast.parse(MODULES[module].read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in MODULES)
        elif isinstance(node, ast.ImportFrom) and node.module in MODULES:
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def get_top_level_name(module):
    return f"{module}.__init__".split(".")[1]


def find_package_imports():
    """Return the (importer, imported) pairs of top-level names in the cgsh package."""
    pairs = (
        (module, imported) for module in MODULES for imported in find_imported_modules(module) if imported != "cgsh"
    )
    return {(get_top_level_name(module), get_top_level_name(imported)) for module, imported in pairs}


def is_allowed_import(dotted_name):
    return any(f"{dotted_name}.".startswith(f"{allowed}.") for allowed in ALLOWED_IMPORTS)


def find_references(node):
    """Yield each name that is read under `node`, with its attribute chain, such as `os.path.join`."""
    root = node
    while isinstance(root, ast.Attribute):
        root = root.value
    if not isinstance(root, ast.Name):
        for child in ast.iter_child_nodes(node):
            yield from find_references(child)
    elif root is not node or isinstance(root.ctx, ast.Load):
        yield ast.unparse(node)


def find_impure_names(source):
    """Return the I/O builtins that `source` uses, and the names that it imports outside `ALLOWED_IMPORTS`.

    `import os` passes only if `source` uses the module, and every use is an allowed member.
    """
    tree = ast.parse(source)
    references = [reference.partition(".") for reference in find_references(tree)]
    imported_names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            imported_names |= {f"{module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Import):
            for alias in node.names:
                bound_name = alias.asname or alias.name.partition(".")[0]
                module = alias.name if alias.asname else bound_name
                uses = {module + dot + members for name, dot, members in references if name == bound_name}
                imported_names |= uses or {alias.name}
    used_builtins = {name for name, _, _ in references} & (IO_BUILTINS | DYNAMIC_BUILTINS)
    return used_builtins | {name for name in imported_names if not is_allowed_import(name)}


def test_imports_have_no_cycle():
    graph = {module: set(find_imported_modules(module)) for module in MODULES}
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= set(graph)  # a cycle raises CycleError


def test_no_module_imports_from_a_higher_layer():
    assert {
        (importer, name) for importer, name in find_package_imports() if LAYER_INDEX[name] > LAYER_INDEX[importer]
    } == set()


def test_pure_packages_import_no_other_cgsh_package():
    assert {name for importer, name in find_package_imports() if importer in PURE_PACKAGES} == PURE_PACKAGES


@pytest.mark.parametrize("package", sorted(PURE_PACKAGES))
def test_pure_package_does_no_io(package):
    modules = [module for module in MODULES if get_top_level_name(module) == package]
    assert modules
    violations = {
        (module, name)
        for module in modules
        for name in find_impure_names(MODULES[module].read_text()) - EXEMPTIONS.get(module, set())
    }
    assert violations == set()


@pytest.mark.parametrize(
    ("planted_code", "expected"),
    [
        ("def load(path):\n    return open(path).read()", {"open"}),
        ("list(map(print, []))", {"print"}),
        ("import os", {"os"}),
        ("def run():\n    import subprocess", {"subprocess"}),
        ("import os\nos.path.join(os.getcwd(), 'a')", {"os.getcwd"}),
        ("import os.path as paths\npaths.exists('a')", {"os.path.exists"}),
        ("import sys\nsys.stdout.write('a')", {"sys.stdout.write"}),
        ("from os.path import exists, join", {"os.path.exists"}),
        ("from cgsh import files", {"cgsh.files"}),
        ("from .. import files", {"...files"}),
        ("__import__('os')", {"__import__"}),
        ("import os\nos.path.join('a', 'b')", set()),
    ],
)
def test_io_check_reports_code_planted_in_engine_module(planted_code, expected):
    source = MODULES["cgsh.engine.guard"].read_text()
    assert find_impure_names(f"{source}\n{planted_code}\n") == expected
