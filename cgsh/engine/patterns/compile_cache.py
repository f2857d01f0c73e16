"""Compiles cgsh's built-in patterns, and serialises the result so that a later process can restore it.

Importing `re` and compiling a filter's patterns take longer than filtering a typical output. `re` has no public way to
save a compiled pattern, so this module calls `_sre.compile` with the same arguments as `re.compile` does. The arguments
are cached only if they give an equal pattern. If the private API changes, every process compiles its patterns again.
"""

import _sre
import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

serialised_patterns: dict[str, bytes] = {}  # by source; valid only for this version of Python

_compiled_patterns: dict[str, re.Pattern[str]] = {}


def compile_builtin_pattern(source: str) -> re.Pattern[str]:
    """Return the compiled `source`. It is cached, so it must come from cgsh's code or filters, never from user text."""
    pattern = _compiled_patterns.get(source)
    if not pattern:
        pattern = _restore_pattern(source, serialised_patterns.get(source)) or _compile_and_serialise(source)
        _compiled_patterns[source] = pattern
    return pattern


def _restore_pattern(source: str, arguments: bytes | None) -> re.Pattern[str] | None:
    """Return the pattern for the marshalled `arguments` of `_sre.compile`, or None if they are missing or corrupt."""
    if not arguments:
        return None
    try:
        pattern: re.Pattern[str] = _sre.compile(source, *marshal.loads(arguments))  # validates the opcodes
    except RuntimeError, TypeError, ValueError, EOFError, OverflowError:
        return None
    return pattern


def _compile_and_serialise(source: str) -> re.Pattern[str]:
    import re

    pattern = re.compile(source)
    try:
        compiler, parser = sys.modules["re._compiler"], sys.modules["re._parser"]
        code = list(map(int, compiler._code(parser.parse(source, 0), 0)))
    except KeyError, AttributeError, TypeError:
        return pattern
    name_by_number = {number: name for name, number in pattern.groupindex.items()}
    group_names = tuple(map(name_by_number.get, range(pattern.groups + 1)))
    arguments = marshal.dumps((int(pattern.flags), code, pattern.groups, dict(pattern.groupindex), group_names))
    if _restore_pattern(source, arguments) == pattern:
        serialised_patterns[source] = arguments
    return pattern
