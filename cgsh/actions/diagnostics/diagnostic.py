"""One diagnostic of a compiler or linter, and the filter keys that describe its format."""

from cgsh.engine import keys
from cgsh.engine.line import Line

CODE_FRAMES = "code frames"


class Options(keys.Options):
    start = keys.Patterns(
        "The first line of a diagnostic, with the groups `path`, `line` and `column`. All other named groups form the"
        " message."
    )
    place = keys.Patterns(
        "The second line, with the groups `path`, `line` and `column`, for tools whose first line has only the message."
    )
    heading = keys.Patterns("A line that gives the `path`, and optionally the `line`, of the diagnostics below it.")
    error = keys.Patterns(
        "Text that marks a message as an error. By default, an error is a message that starts with `error` or `fatal`."
    )
    lead = keys.Patterns("Lines above a diagnostic that belong to it, such as a chain of includes.")
    detail = keys.Patterns(
        "Further lines of a diagnostic, such as notes and suggestions. If the pattern has a group `text`, only that"
        " group is shown, and the groups `path` and `line` give the location that the detail refers to."
    )
    aside = keys.Patterns(
        "Details that are the same for every diagnostic of a kind, such as a link to the lint rule. They are shown"
        " only for the first diagnostic of the kind."
    )
    step = keys.Patterns(
        "One line in a chain of increasingly indented details, such as `Type 'A' is not assignable to type 'B'`."
        " Capture the names in groups. When the code frame is folded, so is each such line that adds no new name."
    )
    gist = keys.Patterns(
        "The text in a detail that is needed to understand the message, such as `expected u8, found i32`. This text"
        " stays when a size limit reduces the diagnostic to one line."
    )
    frame = keys.Patterns(
        "The lines of a code frame, which quote source code or point into it. Only the first few messages keep their"
        " frames. A label or a fix captured in a group `text` is shown for the others too, and a group `line` gives its"
        " line number."
    )
    fix = keys.PatternSequence(
        "Two patterns for two adjacent lines, for a suggested fix that looks like quoted source and is identified only"
        " by the other line, such as a row of `+++` below it. The fix, captured in a group `text`, is always shown."
    )
    caret = keys.Patterns("A line that points into the source line above it. The two lines form a code frame.")
    between = keys.Patterns(
        "Lines that belong to no diagnostic, such as one file's count. Diagnostics may be reordered across these lines."
    )
    total = keys.Patterns("The line that ends one run of the tool. No diagnostic is grouped or moved across it.")
    unless_log = keys.Flag(
        "Do nothing if the output looks like a log with `file:line:` prefixes: most locations repeat, or the files"
        " alternate."
    )


class Diagnostic:
    """An error, warning or note, with its source location and its lines in the output."""

    # Class-level defaults save time: there may be very many diagnostics, and most set none of these.
    lead_lines: tuple[Line, ...] = ()
    details: tuple[str, ...] = ()  # the texts other than the message and the quoted code
    detail_lines: tuple[Line, ...] = ()  # the output line of each of `details`
    heading_lines: tuple[Line, ...] = ()  # the line that gives the path of several diagnostics
    key_detail = ""  # the match of the `gist` key
    is_pinned = False  # an unrecognised line follows, and may refer to this diagnostic

    def __init__(self, head: list[Line], groups: dict[str, str], anchor: tuple[int, ...]) -> None:
        self.head = head  # the lines that give the location and the message
        self.output_line_number = head[0].number
        self.path, self.line, self.column = groups.pop("path"), groups.pop("line"), groups.pop("column", "")
        self.message = " ".join(filter(None, groups.values()))
        self.body: list[Line] = []
        # The sort key of the start of the run. Diagnostics with no unrecognised line between them form a run, and may
        # be reordered within the run.
        self.anchor = anchor
