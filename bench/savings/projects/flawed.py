"""Generates source files with planted lines, which compilers, linters and searches then report."""

import json
import posixpath
from dataclasses import dataclass
from string import Template

from bench.savings import facts
from bench.savings.facts import Fact
from bench.savings.projects.compiled_suite import CARGO_MANIFEST
from bench.savings.projects.project import NOUNS, VERBS, Project

_FUNCTIONS_PER_FILE = 8


@dataclass(frozen=True)
class Language:
    suffix: str
    file_header: str
    function: str  # a template in which $flaw stands for a whole line
    flaws: tuple[str, ...]


_PYTHON = "\n\ndef $name(amount: int, label: str) -> int:\n    total = amount * $number\n$flaw    return total\n"
_SCRIPT = "\nexport function $name(amount%s) {\n  let total = amount * $number;\n$flaw  return total;\n}\n"
_C = "\nint $name(int amount, unsigned count) {\n    int total = amount * (int)count;\n$flaw    return total;\n}\n"

RUFF = Language(".py", "", _PYTHON, ("    $noun = total + 1", "    total += ${noun}_fee", "    import os"))
MYPY = Language(".py", "", _PYTHON, ("    total = label", "    label.$noun()", "    total += len(amount)"))
CALLS = Language(".py", "", _PYTHON, ("    total += legacy_fee(label, $number)", '    legacy_fee("$noun", total)'))
TSC = Language(".ts", "", _SCRIPT % ": number", ('  total = "$noun";', "  amount.$noun();", "  total += ${noun}Fee;"))
ESLINT = Language(
    ".js", "", _SCRIPT % "", ("  const $noun = 1;", "  total += ${noun}Fee;", "  if (total == 1) total++;")
)
GCC = Language(
    ".c",
    "#include <stdio.h>\n",
    _C,
    ("    int $noun;", '    printf("$noun %s", total);', "    if (amount < count) total++;"),
)
RUSTC = Language(
    ".rs",
    "",
    "\npub fn $name(amount: u32) -> u32 {\n    let total = amount * $number;\n$flaw    total\n}\n",
    ("    let _label: String = total;", "    total.$noun();", "    let _sum = total + ${noun}_fee;"),
)
SHELL = Language(
    ".sh",
    "#!/bin/bash\n",
    '\n$name() {\n$flaw  echo "step $number"\n}\n',
    ("  cp $$1 /srv/$noun", "  cd /srv/$noun", "  echo `date` $noun"),
)


def generate_sources(language: Language, file_count: int, flaw_count: int, project: Project) -> list[Fact]:
    """Write `file_count` files with `flaw_count` planted lines. The location of each planted line is a fact."""
    return _write_sources(language, project.generate_paths(file_count, language.suffix), flaw_count, project)


def generate_tsc(file_count: int, flaw_count: int, project: Project) -> list[Fact]:
    project.write("package.json", '{"name": "shop"}')
    project.write("tsconfig.json", json.dumps({"compilerOptions": {"strict": True, "types": []}, "include": ["src"]}))
    return generate_sources(TSC, file_count, flaw_count, project)


def generate_eslint(file_count: int, flaw_count: int, project: Project) -> list[Fact]:
    package = {"name": "shop", "version": "1.0.0", "type": "module", "scripts": {"lint": "eslint ."}}
    rules = {"no-unused-vars": "warn", "no-undef": "error", "eqeqeq": "error"}
    project.write("package.json", json.dumps(package))
    project.write("eslint.config.js", f"export default [{json.dumps({'rules': rules})}];\n")
    return generate_sources(ESLINT, file_count, flaw_count, project)


def generate_cargo(file_count: int, flaw_count: int, project: Project) -> list[Fact]:
    modules = project.generate_module_names(file_count)
    project.write("Cargo.toml", CARGO_MANIFEST)
    project.write("src/lib.rs", "".join(f"pub mod {module};\n" for module in modules))
    return _write_sources(RUSTC, [f"src/{module}.rs" for module in modules], flaw_count, project)


def generate_make(file_count: int, flaw_count: int, project: Project) -> list[Fact]:
    """Generate a C project with warnings, and with an error in the file that is compiled last."""
    paths = project.generate_paths(file_count, ".c")
    objects = " ".join(f"{posixpath.splitext(path)[0]}.o" for path in [*paths, "src/main.c"])
    project.write("Makefile", f"CC = gcc\nCFLAGS = -O2 -Wall -Wextra\n\nshop: {objects}\n\t$(CC) -o $@ $^\n")
    project.write("src/main.c", "\n" * 20 + "int main(void) { return exit_status; }\n")
    return [
        *_write_sources(GCC, paths, flaw_count, project),
        facts.make_location_fact("src/main.c", 21),
        facts.make_text_fact("exit_status"),
    ]


def generate_cmake(file_count: int, flaw_count: int, project: Project) -> list[Fact]:
    paths = project.generate_paths(file_count, ".c")
    settings = "cmake_minimum_required(VERSION 3.16)\nproject(shop C)\nadd_compile_options(-Wall -Wextra)\n"
    project.write("CMakeLists.txt", f"{settings}add_library(shop {' '.join(paths)})\n")
    return _write_sources(GCC, paths, flaw_count, project)


def _write_sources(language: Language, paths: list[str], flaw_count: int, project: Project) -> list[Fact]:
    """Write the files at `paths` with `flaw_count` planted lines in all, and return those lines' locations."""
    rng, planted_facts = project.rng, []
    flawed_functions = set(
        rng.sample([(path, index) for path in paths for index in range(_FUNCTIONS_PER_FILE)], flaw_count)
    )
    for path in paths:
        source = language.file_header
        for index, name in enumerate(project.generate_names(_FUNCTIONS_PER_FILE, VERBS, NOUNS)):
            flaw = ""
            if (path, index) in flawed_functions:
                flaw = rng.choice(language.flaws) + "\n"
                planted_facts.append(
                    facts.make_location_fact(path, (source + language.function.partition("$flaw")[0]).count("\n") + 1)
                )
            function = Template(language.function.replace("$flaw", flaw))
            source += function.substitute(name=name, noun=rng.choice(NOUNS), number=rng.randint(100, 999))
        project.write(path, source)
    return planted_facts
