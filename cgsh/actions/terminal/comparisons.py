"""Find lines whose escape codes are data: without the codes, different values would look equal."""

from itertools import pairwise

from cgsh.actions.terminal.escapes import GREEN, RED, locate_escapes, parse_colour
from cgsh.engine.line import Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.patterns.pattern import MAX_RECOGNISED_LINE_LENGTH

_MAX_OPERAND_DISTANCE = 12  # lines between the operands of a comparison, which allows for multi-line values
_LABEL = r"(?i:expected|expect|want(?:ed)?|received|actual|got|have|left|right|but was|but got)(?: string| value)?"
_OPERAND = rf"(?:(?<!\S)(?P<sign>[-+])(?: +|(?=\W))|\b(?P<label>{_LABEL}) ?(?:[:=] *| ))(?P<value>\S.*)"
_TWO_LINE_KEYWORDS = ("xpect", "want", "eceived", "ctual", "got", "have", "left", "right", "but was", "+ ", "- ")
_OPERATOR = rf" [!=]==? | to (?:\w+ )?(?:equal|be) |[,;]? (?:but )?{_LABEL}[:=]? ?"
_ONE_LINE_KEYWORDS = ("assert", "expect", "want", "!=")
_RESET = r"\x1b\[(?:0*|2\d|[34]9|39;49;00)m"
_LITERAL = r"""["'].*["']|[\w.]* ?[(\[{].*[)\]}]|-?[\d.]+|NaN|null|undefined"""
_VALUE = r""""[^"]*"|'[^']*'|<[^>]*>|.*"""


def find_lines_with_significant_escapes(lines: list[Line], plain_texts: dict[Line, str]) -> list[Line]:
    """Return the `lines` whose escape codes must stay visible.

    `plain_texts` maps each line that has escape codes to its text without them.
    """
    lowered = "\n".join(plain_texts.values()).lower()
    significant_lines = set(_find_colour_variants(plain_texts))
    if any(keyword in lowered for keyword in _TWO_LINE_KEYWORDS):
        significant_lines.update(_find_equal_operand_lines(lines, plain_texts))
    if any(keyword in lowered for keyword in _ONE_LINE_KEYWORDS):
        significant_lines.update(
            line
            for line, text in plain_texts.items()
            if _has_operands_that_differ_in_codes(line.text, text[:MAX_RECOGNISED_LINE_LENGTH])
        )
    if not significant_lines:
        return []
    return [line for line in plain_texts if line in significant_lines]


def _find_colour_variants(plain_texts: dict[Line, str]) -> list[Line]:
    """Return adjacent lines that differ only in colour, such as the rows of a palette."""
    return [
        line
        for (first, text), (second, next_text) in pairwise(plain_texts.items())
        if text == next_text and first.text != second.text and first.number + 1 == second.number
        if text.strip()
        and first.end != "\r"
        and not compile_builtin_pattern(r"\x1b(?!\[[\d;]*m)").search(first.text + second.text)
        for line in (first, second)
    ]


def _find_equal_operand_lines(lines: list[Line], plain_texts: dict[Line, str]) -> list[Line]:
    """Return line pairs that compare equal plain texts, as in `want: red` and `got: red`, or `- red` and `+ red`."""
    operand_lines: list[Line] = []
    last_occurrences: dict[tuple[str, bool], tuple[Line, str, int]] = {}  # each value's latest line, side and offset
    find_operand = compile_builtin_pattern(_OPERAND).search
    for line in lines:
        if match := find_operand(plain_texts.get(line, line.text)[:MAX_RECOGNISED_LINE_LENGTH]):
            side, value, start = match["label"] or match["sign"], match["value"].rstrip(), match.start("value")
            key = (match["value"], not match["sign"])
            other_line, other_side, other_start = last_occurrences.get(key, (line, side, start))
            if other_side != side and line.number - other_line.number <= _MAX_OPERAND_DISTANCE:
                codes = _get_codes(line.text, start, len(value))
                if _differ_in_data(codes, _get_codes(other_line.text, other_start, len(value)), value):
                    operand_lines += (other_line, line)
            last_occurrences[key] = (line, side, start)
    return operand_lines


def _has_operands_that_differ_in_codes(text: str, plain_text: str) -> bool:
    """Return whether `text` compares two values that differ only in escape codes. `plain_text` has no codes."""
    lowered = plain_text.lower()
    if not any(keyword in lowered for keyword in _ONE_LINE_KEYWORDS):
        return False
    plain_text = plain_text.rstrip()
    operators = list(compile_builtin_pattern(_OPERATOR).finditer(plain_text))
    stops = [operator.start() for operator in operators[1:]]
    for operator, stop in zip(operators, [*stops, len(plain_text)], strict=False):
        match = compile_builtin_pattern(_VALUE).match(plain_text[operator.end() : stop])
        if not match or not match[0] or not _has_trailing_value(plain_text[: operator.start()], match[0]):
            continue
        length = len(match[0])
        left_start = operator.start() - length
        whole_length = operator.end() + length - left_start
        if [offset for offset, _ in _get_codes(text, left_start, whole_length)] == [0, whole_length]:
            continue  # one colour for the whole message, as in a Python traceback
        if _differ_in_data(_get_codes(text, left_start, length), _get_codes(text, operator.end(), length), match[0]):
            return True
    return False


def _get_codes(text: str, start: int, length: int) -> list[tuple[int, str]]:
    """Return the codes in and around the `length` plain characters at `start` in `text`, with offsets from `start`.

    Omit the codes at the end that only close a style that began before `start`.
    """
    all_codes = locate_escapes(text)
    codes = [(offset - start, code) for offset, code in all_codes if start <= offset <= start + length]
    earlier_codes = [code for offset, code in all_codes if offset < start]
    is_style_open = bool(earlier_codes) and not compile_builtin_pattern(_RESET).match(earlier_codes[-1])
    if is_style_open and all(
        offset == length and compile_builtin_pattern(_RESET).match(code) for offset, code in codes
    ):
        return []
    return codes


def _differ_in_data(codes: list[tuple[int, str]], other_codes: list[tuple[int, str]], value: str) -> bool:
    """Return whether the codes of two operands, which both read `value`, differ by more than a runner's styling.

    A runner colours a printed literal from outside its quotes or brackets, one side green and the other red.
    """
    is_literal = bool(compile_builtin_pattern(_LITERAL).fullmatch(value))
    if is_literal and all(offset in (0, len(value)) for offset, _ in codes + other_codes):
        colours = {parse_colour(code) for _, code in codes + other_codes}
        if value[0] in "\"'" or colours >= {RED, GREEN}:
            return False
    return codes != other_codes


def _has_trailing_value(text: str, value: str) -> bool:
    """Return whether `text` ends with `value` as a whole token. `10` and `-0` do not end with the value `0`."""
    prefix = text.removesuffix(value)
    is_partial_token = value[0].isalnum() and (prefix[-1:].isalnum() or prefix.endswith(("-", ".", "_")))
    return prefix != text and not is_partial_token
