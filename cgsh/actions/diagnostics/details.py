"""Extracts the details of each diagnostic: its notes, labels and suggested fixes, without the quoted source code."""

from itertools import pairwise

from cgsh.actions.diagnostics.diagnostic import CODE_FRAMES, Diagnostic
from cgsh.actions.diagnostics.parser import DiagnosticParser
from cgsh.engine.line import Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

ADDED_WORDS = ("fix", "line")  # words that this module adds to the output, which the guard must allow


def extract_details(
    diagnostics: list[Diagnostic], parser: DiagnosticParser, kind_by_message: dict[str, str]
) -> dict[Line, str]:
    """Set `details`, `detail_lines` and `key_detail` on each of `diagnostics`.

    Return the marker label of each line that is shown verbatim only at the level `WHOLE`.
    """
    labels = dict.fromkeys([*parser.frames, *parser.bare_frames], CODE_FRAMES)
    fixes, gist_pattern = _find_fixes(parser), parser.options.gist
    candidates = {line for line, match in parser.frames.items() if match.lastindex}
    candidates = candidates.union(fixes, parser.details, parser.asides, parser.leads) - parser.bare_frames
    first_asides: dict[tuple[str, str], Line] = {}
    for diagnostic in diagnostics:
        if not diagnostic.lead_lines and candidates.isdisjoint(diagnostic.body):
            continue
        details = _format_details(diagnostic, [line for line in diagnostic.body if line in candidates], parser, fixes)
        if parser.asides:
            for line in [line for line in details if line in parser.asides]:
                text = details.pop(line)
                if first_asides.setdefault((kind_by_message[diagnostic.message], text), line) is line:
                    details[line] = text  # last, so that the earlier details form a prefix shared with the others
        if parser.steps:
            for line in _find_restatements(diagnostic, list(details), parser):
                labels[line] = "restatements"
                del details[line]
        diagnostic.detail_lines, diagnostic.details = tuple(details), tuple(details.values())
        if gist_pattern:
            gist_matches = map(gist_pattern.search, diagnostic.details)
            diagnostic.key_detail = next((match[0] for match in gist_matches if match), "")
    return labels


def _format_details(
    diagnostic: Diagnostic, lines: list[Line], parser: DiagnosticParser, fixes: dict[Line, str]
) -> dict[Line, str]:
    """Return the text to show for the lead lines of `diagnostic` and for each of `lines` that holds a detail."""
    details = {line: line.text for line in diagnostic.lead_lines}
    quoted_line_number = ""  # of the latest source line in the code frame
    margin = None  # details keep their indentation relative to one another
    for line in lines:
        match = parser.frames.get(line) or parser.details.get(line)
        groups = match.groupdict("") if match else {}
        if line in fixes:
            if fixes[line] not in diagnostic.message:
                details[line] = f"fix: {fixes[line]}"
        elif line in parser.frames:
            quoted_line_number = groups.get("line", quoted_line_number)
            if groups.get("text"):
                details[line] = _add_line_number(groups["text"], quoted_line_number, diagnostic)
        elif groups.get("text") and groups.get("path", diagnostic.path) == diagnostic.path:
            details[line] = _add_line_number(groups["text"], groups.get("line", ""), diagnostic)
        else:
            if margin is None or line.indent < margin:
                margin = line.indent
            details[line] = line.text[margin:]
    return details


def _find_restatements(diagnostic: Diagnostic, lines: list[Line], parser: DiagnosticParser) -> Iterator[Line]:
    """Yield each of `lines` that matches `step` and mentions no new name.

    A type checker restates a mismatch at each nesting level. The last line of the chain is the cause, and is never
    yielded.
    """
    seen_words = set(_split_words(diagnostic.message))
    for line, next_line in pairwise(lines):
        step = parser.steps.get(line)
        if step and next_line.indent > line.indent and seen_words.issuperset(_split_words(*step.groups(""))):
            yield line
        else:
            seen_words.update(_split_words(line.text))


def _find_fixes(parser: DiagnosticParser) -> dict[Line, str]:
    """Return the text of each suggested fix that the two `fix` patterns match, by the line that holds the fix."""
    if not parser.options.fix:
        return {}
    upper_pattern, lower_pattern = parser.options.fix[:2]
    lower_matches = lower_pattern.scan(list(parser.frames))
    if not lower_matches:
        return {}
    fixes = {}
    for upper_line, lower_line in [pair for pair in pairwise(parser.lines) if pair[1] in lower_matches]:
        if upper_match := upper_pattern.search(upper_line.text):
            if "text" in upper_match.re.groupindex:
                fixes[upper_line] = upper_match["text"]
            else:
                fixes[lower_line] = lower_matches[lower_line]["text"]
    return fixes


def _add_line_number(text: str, line_number: str, diagnostic: Diagnostic) -> str:
    """Return `text` prefixed with `line_number`, unless that is empty or the line of `diagnostic` itself."""
    if line_number in ("", diagnostic.line):
        return text
    return f"line {line_number}: {text}"


def _split_words(*texts: str) -> list[str]:
    return compile_builtin_pattern(r"\w+").findall(" ".join(texts))
