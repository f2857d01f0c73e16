"""The recogniser of print-only scripts, checked against Node.js."""

import json
import random
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgsh.transcripts.codex_scripts import find_shell_calls
from tests.support.user import require_program

RUN = 'const r = await tools.exec_command({cmd: "a", yield_time_ms: 30_000});\n'
RUN_BOTH = 'const rs = await Promise.all([tools.exec_command({cmd: "a"}), tools.exec_command({"cmd": \'b\'})]);\n'
PRINT_ONLY_SCRIPTS = [
    RUN + "text(r.output)",
    RUN + "text(r)",
    RUN + "text(JSON.stringify(r, null, 2));",
    RUN + "if (r.output) text(r.output); if (r.session_id) { text(`SESSION_ID=${r.session_id}`) } else text('done')",
    RUN + "text(r.exit_code !== 0 ? 'failed\\n' + r.output : r.output ?? '')",
    'text(await tools.apply_patch("patch"));\n' + RUN + "text({code: r.exit_code, out: r.output})",
    '// @exec: {"yield_time_ms": 1000}\ntext((await tools.exec_command({cmd: `a`})).output) /* done */',
    "const {output, exit_code: code} = await tools.exec_command({cmd: '\\x61'})\ntext(code)\ntext(output)",
    'await tools.exec_command({cmd: "a"}).then(r => text(r.output))',
    RUN_BOTH + "for (const r of rs) text(r.output)",
    RUN_BOTH + "const [first, second] = rs; text(first.output); text(second?.output)",
    RUN_BOTH + "rs.forEach((r, i) => { text(`--- ${i + 1} ---\\n${r.output}`); });",
    RUN_BOTH + "text(rs.map(r => r.output).join('\\n'))",
    RUN_BOTH + "for (let i = 0; i < rs.length; i++) text({i, ...rs[i]})",
    RUN_BOTH + "for (const [i, r] of rs.entries()) { text(String(i)); text(r.output) }",
    """const workdir = "/project"; const run = async cmd => { return await tools.exec_command({cmd, workdir}) };
    for (const r of await Promise.allSettled(["a", "b"].map(run)))
        text(r.status === "fulfilled" ? r.value : r.reason)""",
]
# Each "#" is replaced by an expression.
SAFE_EXPRESSIONS = [
    *("`<${#}>`", "('x' + #)", "[#, 1][0]", "({key: #}).key", "(# || 'none')", "(# ? # : 'empty')", "String(#)"),
    *("(v => v)(#)", "[#, #].join('|')", "[#].map(v => v + '!')[0]", "JSON.stringify({v: #})", "(await #)"),
    *("(r.exit_code === 0 ? # : #)", "(({a}) => a)({a: #})", "(await Promise.all([#]))[0]", "(/* ` */ # // '\n)"),
]
UNSAFE_EXPRESSIONS = [
    *("#.length", "#['length']", "#['len' + 'gth']", "#[0]", "#?.length", "#.slice(1)", "#.split('\\n').length"),
    *("(# === 'Yalpha')", "(# == #)", "(# < 'Z')", "(# > 'Z')", "(+#)", "(# - 1)", "[...#]", "({...#})", "/Y/.test(#)"),
    *("(([c]) => c)(#)", "(({length}) => length)(#)", "({Yalpha: 1})[#]", "({[#]: 1})", "[1, 2].join(#).length"),
    *("({toJSON: () => #.length})", "({toString: () => #[0]}) + ''", "#.map(c => c)", "Object.keys(#)", "[#].length"),
    *("r.original_token_count", "(# + '').length", "`${#}`.length", "[#].join('')[0]", "(# || 'none').length"),
    *("JSON.stringify(r).length", "(await tools.exec_command({cmd: #})).exit_code", "store('key', #)"),
    *("(await tools.apply_patch(#))", "eval('r.output.length')", "#\n.length", "#\n[0]", "String.raw`${#.length}`"),
    *("[#].map((v, i, all) => all[0].length)", "(0 /*/ + #.length /*/)", "(0 // \u2028 + #.length\n)"),
]
STATEMENTS = [
    *("text(#)", "{ const v = #; text(v) }", "if (#) text(#)", "for (const v of [#]) text(v)", "text(!#)"),
    *("for (const c of #) text(c)", "{ let v = 0; v = #; text(v.length) }", "{ const text = v => v; text(#) }"),
    "{ const v = 'abc'; { const f = () => v[0]; const v = #; text(f()) } }",
    "text((v => { if (v) return 1; return v.length })(#))",
    "text((() => { return\n# })())",
    "for (let i = 0; i < #.length; i++) text(i)",
]
# Prints what each script does, with each output replaced by a placeholder. Only printed text may contain one.
NODE_HARNESS = """
const AsyncFunction = (async () => {}).constructor;
async function observe(source, output) {
  const events = [], record = kind => value => { events.push([kind, value]) };
  const tools = {
    exec_command: async ({cmd}) => (record("run")(cmd), {output, exit_code: 0, original_token_count: output.length}),
    apply_patch: record("patch"),
  };
  const text = value => record("text")((typeof value === "string" ? value : String(JSON.stringify(value)))
    .replaceAll(output, "OUTPUT").replace(/(token_count\\\\*": ?)\\d+/g, "$1"));
  try {
    const script = new AsyncFunction("tools", "text", "store", `"use strict";\\n${source}`);
    await script(tools, text, (_, value) => record("store")(value));
  } catch (error) { record("error")(error.name) }
  return events;
}
const results = [];
for (const source of JSON.parse(require("fs").readFileSync(0, "utf8")))
  results.push(Promise.all(["Yalpha", "Zeta_and_omega"].map(output => observe(source, output))));
Promise.all(results).then(all => console.log(JSON.stringify(all)));
"""


def observe_in_node(scripts):
    """Return, for each script, its events under two different outputs."""
    argv = [require_program("node"), "-e", NODE_HARNESS]
    return json.loads(subprocess.run(argv, input=json.dumps(scripts).encode(), capture_output=True, check=True).stdout)


def fill_template(template, generator, depth):
    def generate_expression():
        if not depth or generator.random() < 0.2:
            return generator.choice(["r.output", "r['output']", "r.output", "'literal'"])
        choices = UNSAFE_EXPRESSIONS if generator.random() < 0.25 else SAFE_EXPRESSIONS
        return fill_template(generator.choice(choices), generator, depth - 1)

    first_part, *parts = template.split("#")
    return first_part + "".join(generate_expression() + part for part in parts)


def test_usual_scripts_are_recognised_with_the_commands_that_they_run():
    for script, (events, other_events) in zip(PRINT_ONLY_SCRIPTS, observe_in_node(PRINT_ONLY_SCRIPTS), strict=True):
        calls = find_shell_calls(script)
        assert calls and all(call.is_printed for call in calls), script
        assert [call.arguments["cmd"] for call in calls] == [value for kind, value in events if kind == "run"]
        assert events == other_events


def test_no_recognised_script_depends_on_the_text_of_an_output():
    generator = random.Random(23)
    scripts = [f"{RUN}text({template.replace('#', 'r.output')})" for template in UNSAFE_EXPRESSIONS]
    scripts += [RUN + fill_template(generator.choice(STATEMENTS), generator, depth=3) for _ in range(3000)]
    for script in scripts[-1500:]:  # near misses: one character is deleted, or replaced by another
        index = generator.randrange(len(RUN), len(script))
        scripts.append(script[:index] + generator.choice(["", *"\n`'\"\\/{}()[].;"]) + script[index + 1 :])
    recognised_count = dependent_count = 0
    for script, (events, other_events) in zip(scripts, observe_in_node(scripts), strict=True):
        is_recognised = find_shell_calls(script) is not None
        assert events == other_events or not is_recognised, script
        recognised_count += is_recognised
        dependent_count += events != other_events
    assert recognised_count > 400 and dependent_count > 400


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(), st.booleans())
def test_command_is_decoded_exactly(command, is_ascii):
    (call,) = find_shell_calls(f"await tools.exec_command({{cmd: {json.dumps(command, ensure_ascii=is_ascii)}}})")
    assert call.arguments == {"cmd": command} and not call.is_printed


@pytest.mark.parametrize(
    ("statement", "expected"),
    [("text(r.output)", (True, False)), ("text([r])", (True, True)), ("text(r.exit_code)", (False, False))],
)
def test_call_records_whether_output_is_printed_and_json_encoded(statement, expected):
    (call,) = find_shell_calls(RUN + statement)
    assert (call.is_printed, call.is_json_encoded) == expected


@pytest.mark.parametrize(
    "script",
    [
        "(" * 5000,
        "[" * 40 + "x" * 40,
        "text(" + "(" * 30 + "missing" + ")" * 30 + ")",
        "const f = x => f(x); f(1)",
        "for (let i = 0; i < 999999999; i++) for (let j = 0; j < 999999999; j++) text(1)",
        "const f = s => s + s; text(" + "f(" * 40 + "'ab'" + ")" * 41,
        "const f = v => [v, v]; text(" + "f(" * 40 + "1" + ")" * 41,
        "text(`${" * 300,
        '"' + "\\" * 100_001,
    ],
    ids=range(9),
)
def test_script_past_a_limit_is_rejected_quickly(script):
    assert find_shell_calls(script) is None
