"""A line of the original, with its state in the result. Only a `Plan` modifies a line."""

from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

OPEN = "open"  # shown, unless a later rule changes its state
KEPT = "kept"  # shown, and closed to later rules
EXACT = "exact"  # shown byte for byte under any budget, because it may be a line of a file read
FOLDED = "folded"  # hidden behind a marker
MERGED = "merged"  # its content is shown as part of another line
SHOWN = frozenset((OPEN, KEPT, EXACT))

SPANNING_NOTE = "here and in other sections"  # ends a note whose count includes lines under other headings


class RuleAttribution:
    """Identifies the rule that changed a line, for the footer, the ledger and `cgsh explain`."""

    def __init__(self, title: str, filter_name: str, is_user_filter: bool, is_user_rule: bool) -> None:
        self.title = title
        self.filter_name, self.is_user_filter = filter_name, is_user_filter
        self.is_user_rule = is_user_rule  # can differ from `is_user_filter` if the rule was included with `use`


class Heading(str):
    """Text that is shown once, above the lines that share it."""

    kind: str  # the change that created the heading; a heading closes only another of the same kind


def create_heading(text: str, kind: str) -> Heading:
    heading = Heading(text)
    heading.kind = kind
    return heading


class Line:
    __slots__ = (
        "attribution",
        "end",
        "headers",
        "label",
        "last_number",
        "note",
        "number",
        "sort_key",
        "source",
        "state",
        "text",
    )

    def __init__(self, number: int, text: str, end: str) -> None:
        self.number = number
        self.last_number = number  # the last line of the original that this line represents
        self.source = text  # as the tool displayed it
        self.text = text  # as the agent receives it
        self.end = end  # the line terminator
        self.state = OPEN
        self.label = ""  # describes the content of a folded line
        self.note = ""  # an annotation by cgsh, shown after the text
        self.headers: tuple[Heading, ...] = ()  # shown above the line, unless the previous line has the same ones
        self.sort_key: tuple[int, ...] = (number, 0)  # orders the lines of the result
        self.attribution: RuleAttribution | None = None  # the last rule that changed the line

    @property
    def is_shown(self) -> bool:
        return self.state in SHOWN

    @property
    def indent(self) -> int:
        return get_indent(self.text)


def get_indent(text: str) -> int:
    """Return the number of leading whitespace characters in `text`."""
    return len(text) - len(text.lstrip())


def split_lines(data: bytes, first_number: int = 1) -> list[Line]:
    """Return the lines of `data`, numbered from `first_number`. LF, CRLF and a lone CR each end a line."""
    text = decode_text(data)
    if "\r" in text:
        parts = compile_builtin_pattern(r"(\r\n|\r|\n)").split(text)
        texts, ends = parts[::2], parts[1::2]
    else:
        texts = text.split("\n")
        ends = ["\n"] * (len(texts) - 1)
    if texts[-1]:
        ends.append("")
    return list(map(Line, range(first_number, first_number + len(ends)), texts, ends, strict=False))


def decode_text(data: bytes) -> str:
    """Decode `data` as UTF-8. Invalid bytes survive the round trip through `encode_text`."""
    return data.decode("utf-8", "surrogateescape")


def encode_text(text: str) -> bytes:
    """Encode `text` as UTF-8, restoring the invalid bytes that `decode_text` escaped."""
    return text.encode("utf-8", "surrogateescape")


def find_runs(lines: list[Line], candidates: Iterable[Line] | None = None) -> list[list[Line]]:
    """Return the runs of open `lines` that are adjacent in the result and have the same headers.

    If `candidates` is given, any other shown line ends a run.
    """
    candidate_set = None if candidates is None else set(candidates)
    runs: list[list[Line]] = []
    run_headers = None  # None between runs
    for line in lines:
        if line.state == OPEN and (candidate_set is None or line in candidate_set):
            if line.headers != run_headers:
                runs.append([])
                run_headers = line.headers
            runs[-1].append(line)
        elif line.state in SHOWN:
            run_headers = None
    return runs
