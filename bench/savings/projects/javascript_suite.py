"""Suites for Jest, Vitest, Mocha and Node's own runner."""

import json
from dataclasses import dataclass

from bench.savings.facts import Fact
from bench.savings.projects.project import Project, to_camel_case
from bench.savings.projects.suite import SuiteSpec, generate_suite, get_required_facts

_FUNCTION = """
{export}function {name}(amount) {{
  if (amount > {0.limit}) {{
    throw new RangeError("{0.error_message}");
  }}
  return {{ currency: "EUR", total: amount * {0.rate} + {0.fee} }};
}}
"""
_TEST = """
  it("{title}", () => {{
    const result = subject.{name}({0.amount});
    {assertion};
  }});
"""
_EXPECT = 'expect(result).toEqual({{ currency: "EUR", total: {} }})'
_ASSERT = 'assert.deepStrictEqual(result, {{ currency: "EUR", total: {} }})'


@dataclass(frozen=True)
class Runner:
    script: str  # what `npm test` runs
    imports: str
    assertion: str
    uses_modules: bool = True


JEST = Runner("jest", "", _EXPECT, uses_modules=False)
VITEST = Runner("vitest run", 'import { describe, expect, it } from "vitest";', _EXPECT)
MOCHA = Runner("mocha", 'import assert from "node:assert";', _ASSERT)
NODE = Runner("node --test", 'import assert from "node:assert";\nimport { describe, it } from "node:test";', _ASSERT)


def generate_project(runner: Runner, suite_spec: SuiteSpec, project: Project) -> list[Fact]:
    suite = generate_suite(project, suite_spec)
    if runner.uses_modules:
        package_type, export = "module", "export "
    else:
        package_type, export = "commonjs", ""
    package = {"name": "shop", "version": "1.0.0", "type": package_type, "scripts": {"test": runner.script}}
    project.write("package.json", json.dumps(package))
    for module, test_specs in suite.items():
        source = "".join(
            _FUNCTION.format(test_spec, export=export, name=to_camel_case(test_spec.name)) for test_spec in test_specs
        )
        if runner.uses_modules:
            import_statement = f'import * as subject from "../src/{module}.js";'
        else:
            import_statement = f'const subject = require("../src/{module}.js");'
            source += (
                f"\nmodule.exports = {{ {', '.join(to_camel_case(test_spec.name) for test_spec in test_specs)} }};\n"
            )
        tests = "".join(
            _TEST.format(
                spec,
                title=_format_title(spec.name),
                name=to_camel_case(spec.name),
                assertion=runner.assertion.format(spec.expected),
            )
            for spec in test_specs
        )
        project.write(f"src/{module}.js", source)
        describe = f'describe("{_format_title(module)}", () => {{{tests}}});'
        project.write(f"test/{module}.test.js", f"{runner.imports}\n{import_statement}\n\n{describe}\n")
    return get_required_facts(suite, _format_title)


def _format_title(name: str) -> str:
    return name.replace("_", " ")
