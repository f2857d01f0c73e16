import pytest

from tests.support.engine import get_agent_text, render_with_built_in_filters
from tests.support.shaping import apply_rules

RULES = ({"fold": "^ok"}, {"shape": "headings", "from": "^RUN "})


def test_heading_is_folded_when_its_whole_body_is_folded():
    assert apply_rules(["RUN a", "ok", "RUN b", "printed", "ok"], *RULES)[:2] == ["RUN b", "printed"]


def test_heading_on_the_last_line_is_kept():
    assert apply_rules(["RUN a", "ok", "RUN b"], *RULES) == ["[lines 1-2 folded: headings, noise]", "RUN b"]


def test_heading_is_folded_when_a_later_rule_folds_its_body():
    rules = "[match]\ncommands = ['tool']\n[[rule]]\nshape = 'headings'\nfrom = '^RUN '\n[[rule]]\nfold = '^ok'"
    output = "".join(f"RUN {name}\n" + "ok, as on every other run\n" * 30 for name in "ab") + "RUN c\nprinted\n"
    assert get_agent_text("tool", output, filters={"tool": rules}).split("\n")[1:3] == ["RUN c", "printed"]


def test_nested_headings_stay_only_above_a_shown_line():
    rule = {"shape": "headings", "from": "^[A-Z]", "while": "^  ", "nested": "^  ", "except": "PENDING"}
    lines = ["Cart", "  total", "    adds", "", "Tax", "  rate", "    rounds", "  zone", "    ships (PENDING)", "end"]
    assert apply_rules(lines, rule)[:4] == ["", "Tax", "  zone", "    ships (PENDING)"]


def test_printed_line_is_not_taken_for_a_nested_heading():
    rule = {"shape": "headings", "from": "^[A-Z]", "while": "^  ", "nested": "^  "}
    assert "Seeding" in apply_rules(["Cart", "  adds", "Seeding", "  rounds", "end"], rule)


def get_preceding_line(lines, text):
    return lines[next(index for index, line in enumerate(lines) if text in line) - 1]


@pytest.mark.parametrize(
    ("command", "heading", "ending"),
    [
        ("gradle build", "> Task :{}:status", "BUILD SUCCESSFUL in 2s"),
        ("mvn verify", "[INFO] --- exec:3.1.0:exec (status) @ {} ---", "[INFO] BUILD SUCCESS"),
        ("mvn verify", "[INFO] Building {} 1.0 [2/3]", "[INFO] BUILD SUCCESS"),
        ("dotnet test", "Test run for {}.dll (.NETCoreApp,Version=v9.0)", "Passed!  - Failed: 0 - web.dll (net9.0)"),
        ("make", "make[1]: Entering directory '/shop/{}'", "make[1]: Leaving directory '/shop/web'"),
    ],
)
def test_printed_line_keeps_its_heading(command, heading, ending):
    lines = [heading.format("api"), heading.format("core"), "2 migrations pending", heading.format("web"), ending]
    result = render_with_built_in_filters(command, lines)
    assert get_preceding_line(result, "2 migrations") == heading.format("core")
    assert heading.format("api") not in result


def test_project_paths_that_a_gradle_task_prints_stay():
    lines = ["> Task :api:jar UP-TO-DATE", "> Task :affected", ":api", ":web", "BUILD SUCCESSFUL in 2s"]
    assert render_with_built_in_filters("gradle affected", lines)[1:4] == lines[1:4]


def test_aborted_dotnet_project_is_named_although_projects_run_in_parallel():
    lines = [f"Test run for /shop/bin/{name}.dll (.NETCoreApp,Version=v9.0)" for name in ("Imaging", "Core")]
    lines += ["Passed!  - Failed: 0 - Core.dll (net9.0)", "Test Run Aborted."]
    assert "Imaging.dll" in render_with_built_in_filters("dotnet test", lines)[0]


@pytest.mark.parametrize(
    ("source", "severity", "is_shown"),
    [("tax.c", "error", True), ("tax.c", "warning", False), ("a.c", "warning", True)],
)
def test_compile_command_stays_unless_its_warnings_identify_it(source, severity, is_shown):
    command = f"gcc -c {source} -o server.o"
    lines = ["gcc -c a.c -o client.o", command, f"{source}:8:2: {severity}: ‘rate’ undeclared", "gcc -c b.c", "done"]
    result = render_with_built_in_filters("make", lines)
    assert (command in result, "gcc -c b.c" in result) == (is_shown, False)


@pytest.mark.parametrize("earlier", [[], ["gcc -c tax.c -o client/tax.o"]])
def test_error_in_a_parallel_build_keeps_the_command_that_names_its_file(earlier):
    commands = ["gcc -c a.c", *earlier, "gcc -c tax.c -o server/tax.o", "gcc -c b.c", "gcc -c c.c"]
    result = render_with_built_in_filters("make -j4", [*commands, "tax.c:8:2: error: ‘rate’ undeclared", "done"])
    assert [line for line in result if line.startswith("gcc")] == ["gcc -c a.c", "gcc -c tax.c -o server/tax.o"]


def test_example_with_a_failure_symbol_is_not_folded_as_a_pass():
    lines = ["", "Tax", "  rounds up [✔]", "  rounds down [✘]", "", "2 examples, 1 failure"]
    assert "  rounds down [✘]" in render_with_built_in_filters("rspec -fd", lines)
