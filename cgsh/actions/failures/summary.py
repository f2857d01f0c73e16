"""Summarises a failure on one line, with the expected and actual values, and extracts the words that classify it."""

from itertools import pairwise

from cgsh.actions.failures.body import MESSAGE, Body
from cgsh.actions.failures.options import Options
from cgsh.engine.comparisons import clip_around, find_difference_offsets, find_operands, split_label
from cgsh.engine.line import Line, get_indent
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

# The limits at the levels `LINE` and `BRIEF`. Widths are in characters.
MAX_HEADLINE_WIDTH = 200
_LINE_VALUE_COUNT = 4
_LINE_VALUE_WIDTH = 100
BRIEF_HEADLINE_WIDTH = 51
_BRIEF_VALUE_COUNT = 2
_BRIEF_VALUE_WIDTH = 30

_SHORT_HEADLINE_WIDTH = 30  # a shorter headline is uninformative without its values

_ERROR_TYPE = compile_builtin_pattern(r"(?:\w+\.)*(?P<type>[A-Z]\w*)(?: \[\w+\])?(?::|$) ?")
_WORD = compile_builtin_pattern(r"""'[^']*'|"[^"]*"|\b([^\W\d]+)\b""")
_DELETE_QUOTES = str.maketrans("", "", "'\"")


class MessageSummary:
    """The headline (first line) and the values of the error message in `body`.

    `fallback_message` is the headline if `body` has no message. `lines` are the headline's and the values' lines.
    `covered_lines` also has the lines that add nothing to those, such as the context of a diff. `exact_lines` are
    values that differ only in whitespace, which one line cannot show. `equal_lines` were abbreviated to
    equal text, so only their diff is shown.
    """

    def __init__(self, body: Body, fallback_message: str, options: Options) -> None:
        lines = body.primary_error
        if lines and not body.matches.fails_last:  # values may follow the stack trace
            lines = [line for line in body.get_lines(MESSAGE) if line.number >= lines[0].number]
        raw_texts = {line: text for line in lines if (text := body.get_message_text(line)).strip()}
        texts = {line: text.strip() for line, text in raw_texts.items()}
        short_texts = {line: options.omit.substitute(lambda _: "", text) for line, text in texts.items()}
        self.headline = fallback_message
        self._short_headline = options.omit.substitute(lambda _: "", fallback_message)
        if body.headline:
            self.headline, self._short_headline = texts.pop(body.headline), short_texts[body.headline]
        self.redundant_lines: set[Line] = set()  # value lines that only repeat the rest of the message
        matches = {line: match for line, text in texts.items() if (match := options.value.search(text))}
        self.value_lines = matches.keys()
        context_lines = _find_diff_context(raw_texts, list(matches))
        value_lines = self._select_value_lines(texts, matches)
        is_incomplete = not self._short_headline or self._short_headline.endswith(":")
        if not options.value or (not value_lines and is_incomplete):
            self._short_headline = self._short_headline or self.headline
            value_lines = [line for line in texts if line not in matches]
            if options.value and len(body.primary_error) > 1:  # later errors do not complete the headline
                value_lines = [line for line in value_lines if line.number <= body.primary_error[-1].number]
            if sum(bool(short_texts[line]) for line in value_lines) > _LINE_VALUE_COUNT:
                value_lines = value_lines[:_BRIEF_VALUE_COUNT]  # the others are compared with a similar failure's
        summary_lines = {body.headline, *matches, *value_lines}
        self.lines = [line for line in raw_texts if line in summary_lines]
        self.covered_lines = {*self.lines, *context_lines, *(line for line in texts if not short_texts[line])}
        shown_texts = {line: raw_texts[line] for line in filter(None, [body.headline, *value_lines])}
        self.exact_lines, self.equal_lines = _find_equal_values(shown_texts)
        if _has_equal_sides(shown_texts, short_texts):
            changed_lines = [line for line in shown_texts if short_texts[line][:1] in ("-", "+")]
            numbers = range(changed_lines[0].number, changed_lines[-1].number + 1)
            self.exact_lines = [line for line in raw_texts if line.number in numbers]
        if not any(short_texts[line] and line not in self.equal_lines for line in value_lines):
            self.equal_lines = set()  # no diff replaces them
        value_lines = [line for line in value_lines if line not in self.equal_lines]
        self.redundant_lines |= self.equal_lines
        exact_lines = set(self.exact_lines)
        self._values = [short_texts[line] for line in value_lines if short_texts[line] and line not in exact_lines]
        if body.headline in exact_lines | self.equal_lines:
            self._short_headline = ""
        self._type_length = 0  # of the error type at the start of `_short_headline`
        if type_match := _ERROR_TYPE.match(self._short_headline):
            self._type_length = type_match.end()

    def _select_value_lines(self, texts: dict[Line, str], matches: dict[Line, re.Match[str]]) -> list[Line]:
        """Return the lines of `matches` whose values the message lacks. `texts` has the lines below the headline."""
        captured_values = {
            line: match["value"] or "" for line, match in matches.items() if "value" in match.re.groupindex
        }
        value_lines = [line for line in matches if line not in captured_values]
        message_texts = [self.headline, *map(texts.__getitem__, value_lines)]
        message_text = " ".join(text for text in message_texts if not _has_equal_operands(text))
        message_text = message_text.translate(_DELETE_QUOTES)
        if not all(value.translate(_DELETE_QUOTES) in message_text for value in captured_values.values()):
            return value_lines + _drop_repeated_diff(list(captured_values.items()))
        if len(matches) == len(texts):  # never omit part of a diff and show its other lines
            self.redundant_lines = set(captured_values)
        return value_lines

    def format_one_line(self, *, is_brief: bool) -> str:
        """Return the headline and the first values, truncated for the level `BRIEF` if `is_brief`, else for `LINE`."""
        if is_brief:
            width, value_count, value_width = BRIEF_HEADLINE_WIDTH, _BRIEF_VALUE_COUNT, _BRIEF_VALUE_WIDTH
        else:
            width, value_count, value_width = MAX_HEADLINE_WIDTH, _LINE_VALUE_COUNT, _LINE_VALUE_WIDTH
        all_texts = [self._short_headline, *self._values[: _LINE_VALUE_COUNT + 1]]
        headline = _clip_value(all_texts, 0, width + self._type_length)
        if len(headline) < _SHORT_HEADLINE_WIDTH or headline.endswith(":"):
            value_count = _LINE_VALUE_COUNT
            value_width = max(value_width, (width - len(headline)) // max(len(self._values), 1))
        elif len(self._values) > _LINE_VALUE_COUNT:
            if is_brief:
                return headline
            value_count = _BRIEF_VALUE_COUNT
        all_texts[1:] = _select_values(self._values, value_count)
        texts = [headline, *(_clip_value(all_texts, index, value_width) for index in range(1, len(all_texts)))]
        if len(self._values) > value_count:
            texts.append("…")
        return " ".join(filter(None, texts))

    @property
    def error_type(self) -> str:
        """The exception class that starts the headline, or "" if there is none."""
        if type_match := _ERROR_TYPE.match(self.headline):
            return type_match["type"]
        return ""

    def get_words(self) -> list[str]:
        """Return the words of the headline after the error type, without quoted text and numbers."""
        return list(filter(None, _WORD.findall(self._short_headline[self._type_length :][:MAX_HEADLINE_WIDTH])))


def _drop_repeated_diff(lines: list[tuple[Line, str]]) -> list[Line]:
    """Return the lines of the (line, value) pairs `lines`, without a second copy of the diff.

    A runner may repeat the assertion's diff below a second legend. A legend is a line with an empty value. In a diff
    that starts without a legend, such a line is a marker between the two sides, as pytest's `?` is.
    """
    has_legend = bool(lines) and not lines[0][1]
    for index in range(1, len(lines)):
        if has_legend and lines[index - 1][1] and not lines[index][1]:
            first_diff = " ".join(value for _, value in lines[:index]).translate(_DELETE_QUOTES)
            if all(value.translate(_DELETE_QUOTES) in first_diff for _, value in lines[index:]):
                lines = lines[:index]
            break
    return [line for line, _ in lines]


def _select_values(values: list[str], count: int) -> list[str]:
    """Return the first `count` of `values`.

    If those are all from one side of a diff (`-` or `+`), replace the last with the first value from the other side.
    """
    selected = values[:count]
    diff_prefixes = {value[0] for value in selected}
    if diff_prefixes in ({"-"}, {"+"}):
        for value in values[count:]:
            if value[0] in "-+" and value[0] not in diff_prefixes:
                return [*selected[:-1], value]
    return selected


def _clip_value(texts: list[str], index: int, width: int) -> str:
    """Cut `texts[index]` to about `width` characters, so that its first difference from its counterpart stays."""
    if len(texts[index]) <= width:
        return texts[index]
    return clip_around(texts[index], find_difference_offsets(texts, index), width)


def _is_abbreviated(text: str) -> bool:
    return "..." in text or "…" in text


def _has_equal_operands(text: str) -> bool:
    """Return whether `text` compares two values that the runner has abbreviated to equal text."""
    if not _is_abbreviated(text):
        return False
    operands = find_operands(text)
    return bool(operands and operands[1] + operands[2] == len(text))


def _find_diff_context(texts: dict[Line, str], value_lines: list[Line]) -> list[Line]:
    """Return the unchanged lines and hunk headers of a diff in `texts`, whose changed lines are in `value_lines`."""
    sign_columns = [get_indent(texts[line]) for line in value_lines if texts[line].lstrip()[0] in "-+"]
    if not sign_columns:
        return []
    column = min(sign_columns)
    return [line for line, text in texts.items() if get_indent(text) > column or text.startswith("@@", column)]


def _find_equal_values(texts: dict[Line, str]) -> tuple[list[Line], set[Line]]:
    """Return the values in `texts` that differ from their counterparts only in whitespace, and those that are equal.

    A runner prints equal values when it has abbreviated them.
    """
    labels = {line: split_label(text)[0].strip() for line, text in texts.items()}
    exact_lines: list[Line] = []
    equal_lines: set[Line] = set()
    for line, next_line in pairwise(texts):
        if labels[line].endswith(":") and labels[next_line].endswith(":") and labels[line] != labels[next_line]:
            value, next_value = split_label(texts[line])[1], split_label(texts[next_line])[1]
            if value == next_value and _is_abbreviated(value):
                equal_lines.update((line, next_line))
            elif value and value.strip() == next_value.strip():
                exact_lines += (line, next_line)
    return exact_lines, equal_lines


def _has_equal_sides(texts: dict[Line, str], short_texts: dict[Line, str]) -> bool:
    """Return whether the `short_texts` of a diff in `texts` hide how a removed line differs from an added one."""
    removed_lines = {short_texts[line][1:].strip(): line for line in texts if short_texts[line].startswith("-")}
    for line in texts:
        if short_texts[line].startswith("+") and (removed_line := removed_lines.get(short_texts[line][1:].strip())):
            is_shortened = any(short_texts[side] != texts[side].lstrip() for side in (removed_line, line))
            if is_shortened or short_texts[line][1:] == short_texts[removed_line][1:]:
                return True
    return False
