"""Real pytest runs in which a report is easily given to the wrong test, or merged with a different one."""

import re
import subprocess
import sys

import pytest

from tests.support.engine import run_engine


def run_pytest(directory, files, flags):
    for name, text in files.items():
        (directory / name).write_text(text)
    argv = [sys.executable, "-m", "pytest", *flags.split()]
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "TMPDIR": str(directory)}
    return subprocess.run(argv, cwd=directory, env=environment, stdout=subprocess.PIPE).stdout


def test_failures_with_one_outer_error_show_their_own_causes(tmp_path):
    source = """
def load(key):
    try:
        {}[key]
    except KeyError as error:
        raise OSError("bad settings") from error
"""
    source += "".join(f"def test_{n}():\n    load('{'ZOOM' if n < 3 else f'KEY{n}'}')\n" for n in range(20))
    text = run_engine("pytest -q", run_pytest(tmp_path, {"test_map.py": source}, "-q"), 1).text.decode()
    for n in range(3, 20):
        assert re.search(rf"^ test_{n}:\d+[^,\n]*(?:\n   .*)*KeyError: 'KEY{n}'", text, re.MULTILINE)


def test_reports_of_an_inherited_test_keep_their_files_wherever_head_cuts(tmp_path):
    names = ["ab", "cd", "ef", "gh", "ij", "kl", "mn"]
    files = {"base.py": "class Base:\n    def test_load(self):\n        raise OSError(self.__module__ + ' is gone')\n"}
    files |= {f"test_{name}.py": "from base import Base\nclass TestMap(Base): pass\n" for name in names}
    lines = run_pytest(tmp_path, files, "-v").splitlines(keepends=True)
    for count in range(50, len(lines)):
        text = run_engine(f"pytest -v | head -{count}", b"".join(lines[:count]), 0).text.decode()
        groups = re.findall(r"^FAILED in (\w+)\.py:\n((?: .*\n)*)", text, re.MULTILINE)
        assert len(groups) == len(names)
        assert all(set(re.findall(r"(\w+) is gone", details)) <= {module} for module, details in groups)


@pytest.mark.parametrize("inner_flags", ["", "'-q'"])
def test_a_run_inside_captured_output_adds_no_failure(tmp_path, inner_flags):
    source = f"""
def test_outer(pytester):
    pytester.makepyfile(test_inner="def test_inner(): assert 0")
    pytester.runpytest({inner_flags}).assert_outcomes(passed=1)

def test_last(pytester):
    test_outer(pytester)
"""
    output = run_pytest(tmp_path, {"test_plugin.py": source}, "-p pytester")
    text = run_engine("pytest -p pytester", output, 1).text.decode()
    assert re.findall(r"^FAILED.*", text, re.MULTILINE) == ["FAILED in test_plugin.py:"]
    assert re.findall(r"^ (test_\w+)", text, re.MULTILINE) == ["test_outer", "test_last"]


def test_one_line_failure_keeps_the_side_of_a_diff_that_the_other_side_contains(tmp_path):
    source = "TEXT = 'header line\\n' * 4 + '{}\\n' + 'footer line\\n' * 4\n"
    source += "".join(
        f"def test_{n}():\n    assert TEXT.format('width{n}') == TEXT.format('  width{n}')\n" for n in range(20)
    )
    text = run_engine("pytest -q", run_pytest(tmp_path, {"test_map.py": source}, "-q"), 1).text.decode()
    assert re.search(r"-   width19\s+\+ width19$", text, re.MULTILINE)
