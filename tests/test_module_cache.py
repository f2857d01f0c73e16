"""The cache of cgsh's own bytecode changes no behaviour."""

import sys

import pytest

from tests.support.projects import NOISE
from tests.support.trap import copy_cgsh_package


@pytest.fixture
def package(user):
    return next(copy_cgsh_package(user)[0].rglob("module_cache.py")).parent


def filter_noise(user, package):
    """Filter NOISE in an isolated process, and return the result and the pipeline module's loader.

    A module from the cache has no loader.
    """
    script = (
        f"import sys; sys.path += {[str(package.parent), *sys.path]!r}; import cgsh, cgsh.pipeline as pipeline;"
        "print(cgsh.filter_output('./crawl', sys.stdin.read()).text, type(pipeline.__loader__).__name__, sep='')"
    )
    output = user.run(sys.executable, "-I", "-S", "-c", script, input=NOISE, check=True).stdout.decode()
    return tuple(output.strip().rsplit("\n", 1))


def test_second_call_imports_from_the_cache(user, package):
    result, loader = filter_noise(user, package)
    assert (loader, "original: `" in result) == ("SourceFileLoader", True)
    assert filter_noise(user, package) == (result, "NoneType")


def test_edited_module_is_imported_from_its_source(user, package):
    filter_noise(user, package)
    source = package / "engine/render.py"
    source.write_text(source.read_text().replace("original: ", "the whole text: "))
    assert ["the whole text: `" in filter_noise(user, package)[0] for _ in range(2)] == [True, True]


@pytest.mark.parametrize("fraction", [0, 0.001, 0.5, 0.999])
def test_truncated_cache_is_rebuilt(user, package, fraction):
    expected = filter_noise(user, package)
    (path,) = package.glob("__pycache__/modules.*")
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * fraction)])
    assert filter_noise(user, package) == expected
    assert filter_noise(user, package)[1] == "NoneType"


def test_library_use_leaves_the_import_system_alone(user):
    script = "import builtins; before = builtins.__import__; import cgsh; assert builtins.__import__ is before"
    assert user.run(sys.executable, "-c", script).returncode == 0
