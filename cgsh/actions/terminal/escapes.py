"""Parse the escape codes of a line: their positions in the plain text, and the status colours that they select."""

from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

ESCAPE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()][0-B]|[=>78M])"
RED, GREEN, YELLOW = "red", "green", "yellow"

_BASIC_COLOURS = {1: RED, 2: GREEN, 3: YELLOW}


def locate_escapes(text: str) -> list[tuple[int, str]]:
    """Return each escape code in `text`, with its offset in the text that remains without the codes."""
    codes, removed_length = [], 0
    for match in compile_builtin_pattern(ESCAPE).finditer(text):
        codes.append((match.start() - removed_length, match[0]))
        removed_length += len(match[0])
    return codes


def parse_colour(code: str) -> str | None:
    """Return the status colour that `code` selects, "" for a reset or another colour, or None if it sets no colour."""
    match = compile_builtin_pattern(r"\x1b\[([0-9;]{0,60})m").fullmatch(code)
    if not match:
        return None
    colour = None
    parameters = iter([int(parameter or 0) for parameter in match[1].split(";")])
    for parameter in parameters:
        if parameter in (38, 48):
            is_indexed = next(parameters, 0) == 5
            colour = _name_extended_colour([next(parameters, 0) for _ in range(1 if is_indexed else 3)])
        elif parameter // 10 in (3, 4, 9, 10):
            colour = _BASIC_COLOURS.get(parameter % 10) or colour or ""  # white on red is red
        elif not parameter:
            colour = ""
    return colour


def _name_extended_colour(values: list[int]) -> str:
    """Return the status colour for a palette index or for red, green and blue `values`, or "" for another colour."""
    if len(values) == 1:
        index = values[0] - 16
        if index < 0:
            return _BASIC_COLOURS.get(values[0] % 8, "")
        if index >= 6**3:  # a shade of grey
            return ""
        values = [index // 36, index // 6 % 6, index % 6]
    red, green, blue = values
    if red > 1.8 * max(green, blue):
        return RED
    if green > 1.4 * max(red, blue):
        return GREEN
    return YELLOW if min(red, green) > 1.8 * blue else ""
