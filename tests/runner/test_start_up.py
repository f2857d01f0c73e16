"""Imports dominate the time of a call, so each code path has an allow-list of modules."""

import pytest

from tests.support.filtering import add_filter, run_cgsh_filter, write_config
from tests.support.projects import NOISY, create_changed_repository, create_failing_suite
from tests.support.trap import copy_cgsh_package
from tests.support.user import BIN

SHORT_OUTPUT_IMPORTS = {"errno", "io", "select"}  # `io` is frozen, but Python 3.14 does not import it at start-up
LONG_OUTPUT_IMPORTS = SHORT_OUTPUT_IMPORTS | {
    "gc",
    "mmap",
    "shlex",
    "_bisect",
    "_blake2",
}  # and `re` with its imports


def get_imported_modules(user, *argv):
    lines = user.run(BIN / "python", "-X", "importtime", *argv).stderr.decode().splitlines()
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines if line.startswith("import time:")}


def get_extra_imports(user, *command):
    """Return the modules that `cg-run` imports for `command`, beyond those that Python imports at start-up."""
    user.run("cg-run", *command)  # fills the caches
    return get_imported_modules(user, BIN / "cg-run", *command) - get_imported_modules(user, "-c", "pass") - {"cgsh"}


def test_short_output_imports_only_allowed_modules(user):
    # On a busy machine `true` may run for so long that cg-run looks it up in the catalogue.
    assert any(get_extra_imports(user, "true") <= SHORT_OUTPUT_IMPORTS for _ in range(10))


def test_long_file_read_compiles_no_pattern(user):
    call = "process_output(Call('cat a.py'), io.BytesIO(bytes([10] * 99)), Environment(), '')"
    script = f"import io; from cgsh.pipeline import *; {call}"
    user.run("python", "-c", script, check=True)
    assert "re" not in get_imported_modules(user, "-c", script) - get_imported_modules(user, "-c", "pass")


def test_long_file_read_through_cg_run_does_not_import_re(user):
    user.write("a.py", "\n" * 99)
    assert "re" not in get_extra_imports(user, "cat", "a.py")


@pytest.mark.parametrize("fraction", [0, 0.3, 0.99])
def test_truncated_cache_file_is_rebuilt(user, fraction):
    add_filter(user, "crawl.toml", "[match]\ncommands = ['crawl']\n[[rule]]\nfold = '^INFO'")
    expected = run_cgsh_filter(user)
    (path,) = (user.home / ".cache/cgsh").glob("user.*")
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * fraction)])
    assert run_cgsh_filter(user) == expected


def test_second_installation_does_not_evict_cache(user):
    add_filter(user, "other.toml", "[match]\ncommands = ['other']")
    run_cgsh_filter(user)
    run_cgsh_filter(user, env=copy_cgsh_package(user)[1])
    assert "tomli" not in get_imported_modules(user, BIN / "cg-run", *NOISY)


@pytest.mark.parametrize("command", [["git", "diff"], ["python", "-m", "pytest", "-v"]])
def test_long_output_imports_no_parser_and_no_database(user, command):
    create_changed_repository(user)
    create_failing_suite(user)
    write_config(user, "preset = 'tight'")
    add_filter(user, "other.toml", "[match]\ncommands = ['other']\n[[rule]]\nfold = 'x'")
    assert (
        get_extra_imports(user, *command) - LONG_OUTPUT_IMPORTS - get_imported_modules(user, "-c", "import re") == set()
    )


def test_failing_pytest_run_does_not_import_re(user):
    create_failing_suite(user)
    assert "re" not in get_extra_imports(user, "python", "-m", "pytest", "-v")
