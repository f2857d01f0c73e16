"""Parse log lines into entries, each with a time, a severity, a template and the template's values.

A line's digit mask is its text with every digit replaced by 0. Most lines share a mask with many others, so each mask
is parsed only once. The patterns in this module match masks, which is why they contain `0` in place of `\\d`.
"""

from collections import Counter

from cgsh.actions.logs.counters import is_prose
from cgsh.engine.line import OPEN, Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.patterns.pattern import MAX_RECOGNISED_LINE_LENGTH
from cgsh.engine.severity import HIGH_LOG_LEVELS, find_error_position

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Container

_DATE = r"0000[-/]00[-/]00(?:T| | - )|00/\w{3}/0000[: ]|\b[A-Z][a-z]{2} +00? |(?<=^[IWEF])0000 "
_TIMESTAMP = rf"(?:{_DATE})?00?:00:00(?:[.,]0+)?(?:Z| ?[+-]00:?00)?"
_TIME = (
    rf"{_TIMESTAMP}(?: {_TIMESTAMP})?|^0{{10}}\.0+"  # a log collector may prepend its own timestamp
    r'|(?:(?<="time":)|(?<="ts":)|(?<="timestamp":)) ?0{10,19}(?:\.0+)?|(?<=^\[) *0+\.000000(?=\])'
)
_ID = r"[0a-f](?<![^\W_x].)[0a-f]{6,}(?:-[0a-f]{4,12}){0,4}(?![^\W_])"
_VALUE = r"0{8}(?:-0{4,12}){4}|0000-00-00|00(?::00){1,2}|(?:(?<=[ =:(])-)?0+(?:(?:,000)+\b|(?:\.0+)*(?:e[-+]0+)?)"
_HEX_LETTERS_TO_ZERO = str.maketrans("abcdef", "0" * 6)
_MAX_TEMPLATES = 5000  # rarer masks are not parsed: each costs time, and few of their lines could be folded
_LOW_LEVELS = r"TRACE|TRC|DEBUG|DBG|FINE|INFO|INF|NOTICE|LOG"
_ALL_LEVELS = f"{_LOW_LEVELS}|{HIGH_LOG_LEVELS}"
_LEVEL = (
    rf"(?<![^\s\[<(:])(?:{_ALL_LEVELS})(?![^\s\]>):])|\[ ?(?i:{_ALL_LEVELS}) *\]|^[IWEF]0000 "
    rf'|(?:level|lvl|severity)(?:name)?"?[=:] ?"?(?i:{_ALL_LEVELS}|00\b)|[0Z\]][ \t](?i:{_ALL_LEVELS})[:\t]'
)
_HIGH_SEVERITY = (
    rf"\b(?:{HIGH_LOG_LEVELS})\b|(?i:warn|\b(?:err|alert|emerg|crit)\b|deprecat)|^[WEF]0000 "
    r'|[\s\["|][WEF][\s\]"|/]|0 # |<0>'  # a one-letter level, Redis's marker, or a syslog priority
    r"|\b(?:DETAIL|HINT|CONTEXT|STATEMENT):  "  # the continuation lines of a PostgreSQL error
)
# These messages keep their values at any level, because the agent needs the ids in them.
_NOTABLE_MESSAGE = (
    r"(?i)\b(?:would|will (?:be )?(?:delet|remov|drop)\w+|timeout|invalid|missing|unexpected|forbidden|unauthori[sz]ed"
    r"|skipp(?:ed|ing)|rejected|dropped|lost)\b(?!\"?[=:] ?(?:0|false))"  # except as a field that is 0 or false
    r"|\b(?:ok|success)\"?[=:] ?false"
)
_REQUEST = r"\b(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) +\"?(?:/|http)"
_HTTP_STATUS = r"(?<=[ (])000(?![^ ),]| ?[mµ]?s\b)"
# A table or query row, a diff or code line, or a list item is not a log entry, whatever words it contains.
_NON_ENTRY = r"^\s*(?:[+|│\"'(-]|0+(?:\s|[|,]))|^[0TZ:. -]+,[^0]|[;{,]$"
_MESSAGE_KEY = r'(?i)"@?(?:msg|message|event|text|body|m)":'
_HEADING = r"\s*(?:[=#*~>─━]{2}|--+ |# )"
_STATUS_FIELD_NAME = (
    r"(?i)(?:status|code|level(?:no)?|priority|severity|exit(?:ed)?(?: with)?|\brc|errno|signal|\bhttp(?= ))\W{0,3}$"
)


class LogTemplate:
    """The structure shared by all log lines that have one digit mask."""

    def __init__(self, mask: str, time_span: tuple[int, int]) -> None:
        time_start, time_end = time_span
        self.time_slice = slice(time_start, time_end)
        blanked = mask[:time_start] + "\n" * (time_end - time_start) + mask[time_end:]
        self.value_slices = [slice(*match.span()) for match in compile_builtin_pattern(_VALUE).finditer(blanked)]
        normalised = compile_builtin_pattern(r"\s*\n+|  +").sub(" ", blanked)
        self.literals = tuple(compile_builtin_pattern(_VALUE).split(normalised))  # the fixed text around the values
        self.is_important = any(
            compile_builtin_pattern(pattern).search(mask) for pattern in (_HIGH_SEVERITY, _NOTABLE_MESSAGE)
        )
        self.status_indexes = self._find_status_indexes(mask)

    def _find_status_indexes(self, mask: str) -> list[int]:
        """Return the indexes in `value_slices` of named statuses and of an HTTP request's status."""
        find_name = compile_builtin_pattern(_STATUS_FIELD_NAME).search
        indexes = [index for index, literal in enumerate(self.literals[:-1]) if find_name(literal[-20:])]
        if compile_builtin_pattern(_REQUEST).search(mask):
            http_status = compile_builtin_pattern(_HTTP_STATUS).search(mask)
            if http_status:
                indexes += [index for index, span in enumerate(self.value_slices) if span.start == http_status.start()]
        return indexes

    @property
    def has_message(self) -> bool:
        """Whether the template has a word besides its level. A time, a level and bare numbers are a data row."""
        return bool(compile_builtin_pattern(rf"\b(?!(?i:{_LOW_LEVELS})\b)[^\W\d]{{2}}").search(" ".join(self.literals)))


class LogEntry:
    """A log line with its template and the non-log lines that follow it."""

    def __init__(self, line: Line, template: LogTemplate, index: int, segment_index: int) -> None:
        self.line, self.template, self.index = line, template, index
        # Other output starts a new segment, since the entries after it may have another source, such as another test.
        self.segment_index = segment_index
        self.trailing_lines: list[Line] = []  # the lines up to the next entry, such as a stack trace

    @property
    def time(self) -> str:
        return self.line.text[self.template.time_slice].strip()

    @property
    def text_without_time(self) -> str:
        return self.line.text[: self.template.time_slice.start] + self.line.text[self.template.time_slice.stop :]

    @property
    def is_self_contained(self) -> bool:
        """Whether `trailing_lines` belong to this entry: at least half are indented, possibly after a service name."""
        indented = [line for line in self.trailing_lines if line.indent > self.line.indent or "|  " in line.text]
        return 2 * len(indented) >= len(self.trailing_lines)

    @property
    def ends_section(self) -> bool:
        """Whether `trailing_lines` have other output, such as a heading, rather than only a stack trace."""
        if not self.is_self_contained:
            return True
        texts = [line.text for line in self.trailing_lines if line.text.strip() and line.indent <= self.line.indent]
        if not texts or "|  " in texts[-1]:
            return False
        if len(texts) == 2 and texts[0].startswith("Traceback "):  # Python's first and last lines
            return False
        is_trace_end = find_error_position(texts[-1]) is not None or not any(map(str.isalnum, texts[-1]))
        return not is_trace_end or any(map(_is_heading, texts))


def parse_entries(
    lines: list[Line], digit_mask: str, is_declared_log: bool, ignored_lines: Container[Line], is_loop: bool
) -> list[LogEntry]:
    """Return the log entries in `lines`. `digit_mask` is the mask of all `lines`, joined by newlines.

    Unless `is_declared_log`, an entry needs both a time and a level. `ignored_lines` may occur between entries without
    starting a new segment. With `is_loop`, a plain line is never an entry, because it may be an iteration's heading.
    """
    masks = compile_builtin_pattern(_ID).sub(_mask_hex_id, digit_mask).split("\n")
    templates = {mask: _parse_template(mask, is_declared_log) for mask, _ in Counter(masks).most_common(_MAX_TEMPLATES)}
    if is_declared_log and not is_loop and not any(templates.values()):  # a log of plain print statements
        templates = {mask: LogTemplate(mask, (0, 0)) for mask in templates if _is_plain_message(mask)}
    entries: list[LogEntry] = []
    segment_index = 0
    for line, mask in zip(lines, masks, strict=True):
        template = templates.get(mask)
        if template and line.state == OPEN and not line.note:
            if entries and entries[-1].trailing_lines and entries[-1].ends_section:
                segment_index += 1
            entries.append(LogEntry(line, template, len(entries), segment_index))
        elif entries and line not in ignored_lines:
            entries[-1].trailing_lines.append(line)
    return entries


def _mask_hex_id(match: re.Match[str]) -> str:
    """Mask the letters of a hash or UUID, so that it parses as a value. A word such as `defaced` has no digit."""
    if "0" not in match[0]:
        return match[0]
    return match[0].translate(_HEX_LETTERS_TO_ZERO)


def _parse_template(mask: str, is_declared_log: bool) -> LogTemplate | None:
    """Return the template for one line's `mask`, or None if the line is not a log entry."""
    if len(mask) > MAX_RECOGNISED_LINE_LENGTH or not (is_declared_log or ":00:00" in mask or '"level"' in mask):
        return None
    is_json = mask.startswith("{")
    prefix = mask if is_json else mask[:160]
    time, level = compile_builtin_pattern(_TIME).search(prefix), compile_builtin_pattern(_LEVEL).search(prefix)
    if is_declared_log:
        is_entry = bool(time or level or compile_builtin_pattern(_REQUEST).search(prefix))
    else:
        is_entry = bool(time and level)
    if not is_entry or compile_builtin_pattern(_NON_ENTRY).search(mask) or _is_heading(mask):
        return None
    if not is_declared_log and is_json and not compile_builtin_pattern(_MESSAGE_KEY).search(mask):
        return None  # a data record that happens to have a time and a level
    template = LogTemplate(mask, time.span() if time else (0, 0))
    if not template.has_message:
        return None
    return template


def _is_plain_message(mask: str) -> bool:
    """Return whether `mask` is unindented prose with a number and at least two spaces."""
    return "0" in mask and mask[0] != " " and mask.count(" ") > 1 and is_prose(mask) and not _is_heading(mask)


def _is_heading(mask: str) -> bool:
    return compile_builtin_pattern(_HEADING).match(mask) is not None
