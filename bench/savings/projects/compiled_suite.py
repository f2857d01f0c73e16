"""Suites for `go test` and `cargo test`."""

from bench.savings.facts import Fact
from bench.savings.projects.project import Project, to_camel_case
from bench.savings.projects.suite import SuiteSpec, generate_suite, get_failure_facts, get_required_facts

GO_MODULE = "module example.com/shop\n\ngo 1.19\n"
CARGO_MANIFEST = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'

_GO_FUNCTION = """
func {name}(amount int) (int, error) {{
	if amount > {0.limit} {{
		return 0, errors.New("{0.error_message}")
	}}
	return amount*{0.rate} + {0.fee}, nil
}}
"""
_GO_TEST = """
func {test}(t *testing.T) {{
	got, err := {name}({0.amount})
	if err != nil {{
		t.Fatalf("unexpected error: %v", err)
	}}
	if want := {0.expected}; got != want {{
		t.Errorf("total = %d, want %d", got, want)
	}}
}}
"""
_RUST_FUNCTION = """
pub fn {0.name}(amount: u32) -> Result<u32, String> {{
    if amount > {0.limit} {{
        return Err("{0.error_message}".into());
    }}
    Ok(amount * {0.rate} + {0.fee})
}}
"""
_RUST_TEST = """
    #[test]
    fn {0.name}() {{
        let total = super::{0.name}({0.amount}).unwrap();
        assert_eq!(total, {0.expected});
    }}
"""


def generate_go(suite_spec: SuiteSpec, project: Project) -> list[Fact]:
    suite = generate_suite(project, suite_spec)
    project.write("go.mod", GO_MODULE)
    for module, test_specs in suite.items():
        package = module.replace("_", "")
        source = "".join(_GO_FUNCTION.format(test_spec, name=to_camel_case(test_spec.name)) for test_spec in test_specs)
        tests = "".join(
            _GO_TEST.format(spec, name=to_camel_case(spec.name), test=_format_go_test_name(spec.name))
            for spec in test_specs
        )
        project.write(f"internal/{package}/{module}.go", f'package {package}\n\nimport "errors"\n{source}')
        project.write(f"internal/{package}/{module}_test.go", f'package {package}\n\nimport "testing"\n{tests}')
    return get_failure_facts(suite, _format_go_test_name) or [
        Fact("a verdict", r"(?i)\b(?:ok|pass(?:ed)?)\b")
    ]  # go prints no test count


def generate_cargo(suite_spec: SuiteSpec, project: Project) -> list[Fact]:
    suite = generate_suite(project, suite_spec)
    project.write("Cargo.toml", CARGO_MANIFEST)
    project.write("src/lib.rs", "".join(f"pub mod {module};\n" for module in suite))
    for module, test_specs in suite.items():
        source, tests = ("".join(map(template.format, test_specs)) for template in (_RUST_FUNCTION, _RUST_TEST))
        project.write(f"src/{module}.rs", f"{source}\n#[cfg(test)]\nmod tests {{{tests}}}\n")
    return get_required_facts(suite)


def _format_go_test_name(name: str) -> str:
    return to_camel_case(f"Test_{name}")
