"""`cgsh show --item`, and its hint in the footer of a truncated result."""

import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgsh.engine.item_names import format_name_argument
from cgsh.hosts.plain_show import is_plain_show
from cgsh.recall.name_query import NameQuery, Section
from tests.store.test_store import put_output
from tests.support.filtering import run_cgsh_filter
from tests.support.projects import create_changed_repository, create_failing_suite, make_varied_lines

CART_TESTS = """
import pytest
def total(cents):
    raise ValueError(f"no rate for {cents}")
@pytest.mark.parametrize("currency", ["eur", "usd"])
def test_total(currency):
    print("converting", currency)
    total(currency)
def test_tax():
    assert 1 == 2
def test_passes():
    pass
"""


def show_items(user, entry_id, *names):
    return user.run("cgsh", "show", entry_id, *(word for name in names for word in ("--item", name)))


def run_pytest(user, *options):
    return user.run("python", "-m", "pytest", *options).stdout


def run_item_hint(user, result):
    """Run the `--item` hint in the footer of `result` in a shell. Return the name and what the hint printed."""
    (hint,) = re.findall(r"`(cgsh show \w+ --item [^`]*)`", result.decode().splitlines()[-1])
    assert is_plain_show(hint)
    return shlex.split(hint)[-1], user.run("sh", "-c", hint, check=True).stdout


def test_failing_test_is_printed_exactly_and_alone(user):
    user.write("test_cart.py", CART_TESTS)
    output = run_pytest(user)
    entry_id = put_output(user, output, "pytest")
    report = re.search(rb"(?ms)^_+ test_total\[usd\] _+\n.*?(?=^_+ test_tax)", output)[0]
    for name in ("test_total[usd]", "test_cart.py::test_total[usd]", "test_total[usd]:8"):
        printed = show_items(user, entry_id, name).stdout
        assert printed.startswith(report)
        assert printed.removeprefix(report).startswith(b"FAILED test_cart.py::test_total[usd]")
        assert b"converting eur" not in printed
    assert show_items(user, entry_id, "test_tax", "test_total[usd]").stdout.startswith(report + b"____")


@pytest.mark.parametrize(
    ("name", "problem"), [("test_total", "ambiguous"), ("test_passes", "no item"), ("", "no item")]
)
def test_bad_name_lists_candidates_and_prints_nothing(user, name, problem):
    user.write("test_cart.py", CART_TESTS)
    completed = show_items(user, put_output(user, run_pytest(user), "make test"), "test_tax", name)
    assert (completed.returncode, completed.stdout) == (1, b"")
    assert problem in completed.stderr.decode()
    assert b"  test_cart.py::test_total[eur]\n" in completed.stderr


def test_each_file_of_a_diff_equals_gits_own_diff_of_it(user):
    names = ["a.sql", "dir/with space.txt", "dir/é.txt", "gone.txt", "image.bin", "mode.sh", "cr.txt"]
    for name in [*names, "old.txt"]:
        user.write(name, f"-- {name}\n" + make_varied_lines(3))
    user.run("sh", "-c", "git init -q && git add . && git commit -qm start && git mv old.txt new.txt", check=True)
    for name in names[:3]:
        user.write(name, "++ b/other\n@@ -1 +1 @@\nno newline")
    user.write("image.bin", b"\0\1")
    user.write("cr.txt", "one\rdiff --git a/x b/x\r\nlast\rend\n")
    user.run("sh", "-c", "rm gone.txt && chmod +x mode.sh", check=True)
    for options in ([], ["--color=always"], ["-U0", "--no-prefix"]):
        entry_id = put_output(user, user.run("git", "diff", "HEAD", *options).stdout, "git diff HEAD")
        for paths in [*([name] for name in names), ["old.txt", "new.txt"]]:
            expected = user.run("git", "diff", "HEAD", *options, "--", *paths).stdout
            assert show_items(user, entry_id, *paths).stdout == expected


def test_file_of_a_plain_diff_ends_before_the_next_header(user):
    first, second = (f"--- {name}.orig\n+++ {name}\n@@ -1 +1 @@\n-a\n+b\n".encode() for name in ("x", "y"))
    assert show_items(user, put_output(user, b"note\n" + first + second, "./compare"), "x").stdout == first


@pytest.mark.parametrize("options", ["-rn", "-r", "-rn -C1"])
def test_file_of_a_search_has_all_its_lines(user, options):
    for name in ("src/a.py", "src/a.py-old", "lib/a.py"):
        user.write(name, "at 10:20:30\nhit\n" + "other\n" * 4 + "hit\n")
    command = f"grep {options} hit src lib"
    entry_id = put_output(user, user.run(*command.split()).stdout, command)
    expected = user.run("grep", "-H", *options.split(), "hit", "src/a.py").stdout
    assert show_items(user, entry_id, "src/a.py").stdout.removesuffix(b"--\n") == expected
    assert b"ambiguous" in show_items(user, entry_id, "a.py").stderr


def test_items_are_found_in_an_original_that_is_too_large_to_filter_whole(user):
    user.write("test_cart.py", CART_TESTS)
    output = run_pytest(user, "-v")
    expected = show_items(user, put_output(user, output, "pytest -v"), "test_tax").stdout
    passes = b"".join(b"test_cart.py::test_sum[%d] PASSED [ 99%%]\n" % number for number in range(260_000))
    large_output = output.replace(b"test_cart.py::test_passes", passes + b"test_cart.py::test_passes")
    assert show_items(user, put_output(user, large_output, "pytest -v"), "test_tax").stdout == expected
    rows = [b"src/part_%d.py:%d:hit\n" % divmod(number, 1000) for number in range(260_000)]
    entry_id = put_output(user, b"".join(rows), "grep -rn hit src")
    assert show_items(user, entry_id, "part_130.py").stdout == b"".join(rows[130_000:131_000])


def test_report_that_outgrows_the_excerpt_says_so(user):
    user.write("test_log.py", "def test_floods():\n    print('row\\n' * 600_000)\n    assert 0\n")
    completed = show_items(user, put_output(user, run_pytest(user), "pytest"), "test_floods")
    assert b"assert 0" in completed.stdout
    assert b"the report may continue" in completed.stderr


def test_footer_of_truncated_test_run_names_a_failure(user):
    failures = create_failing_suite(user)
    output = run_pytest(user)
    assert b"--item" not in run_cgsh_filter(user, output, "pytest")
    result = run_cgsh_filter(user, output, "pytest", "--budget", "1500")
    name, printed = run_item_hint(user, result)
    assert len(result) <= 1500
    assert failures[name.rpartition("::")[2]].encode() in printed


def test_footer_of_truncated_diff_and_search_names_a_file(user):
    diff = create_changed_repository(user, 40)
    name, printed = run_item_hint(user, run_cgsh_filter(user, diff, "git diff", "--budget", "3000"))
    assert printed == user.run("git", "diff", name).stdout
    matches = user.run("grep", "-rn", "limit", "shop").stdout
    name, printed = run_item_hint(user, run_cgsh_filter(user, matches, "grep -rn limit shop", "--budget", "3000"))
    assert printed == user.run("grep", "-Hn", "limit", name).stdout


def test_name_with_shell_syntax_stays_text(user):
    ids = '[f"{n} \'; touch made; $(touch made) `touch made` > made" for n in range(30)]'
    user.write("test_a.py", f"import pytest\n@pytest.mark.parametrize('x', {ids})\ndef test_a(x):\n    assert not x\n")
    _, printed = run_item_hint(user, run_cgsh_filter(user, run_pytest(user), "pytest", "--budget", "2000"))
    assert printed.count(b"def test_a") == 1
    assert not (user.project / "made").exists()


@given(st.lists(st.text("ab é-./:>'\"`$\\\n[]", min_size=1, max_size=6), min_size=1, unique=True), st.booleans())
def test_hint_argument_needs_no_approval_and_selects_its_item(names, is_file):
    if argument := format_name_argument(names[0], names):
        assert is_plain_show(f"cgsh show 0 --item {argument}")
        assert not set(argument) & set('>`$"\\')
        (text,) = shlex.split(argument)
        query = NameQuery(text)
        for number, name in enumerate(names):
            query.add_section(Section(name, (number, number), is_file))
        assert query.get_ranges() == [(0, 0)]
