"""Parse a row of a status display into its name and its state."""

from cgsh.engine.digit_mask import mask_digits
from cgsh.engine.line import Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

_MAX_PARSED_LENGTH = 400
_TIME = compile_builtin_pattern(
    r"(?:\d{4}-\d\d-\d\d[T ])?\b\d\d?:\d\d(?::\d\d)?[.\dZ]*|\b(?:\d{1,9}(?:\.\d+)?(?:m?s|[mhd]))+\b"
    r"|\b(?:less than |about )?(?:an?|\d+) (?:second|minute|hour)s?\b|[⠀-⣿]"
    r"|\b(?i:poll|attempt|tick|try|refresh|update|frame) #?\d+"
)
_IN_PROGRESS = (
    r"(?i:\b(?:pending|queued|running|waiting|in[ -]progress|scheduled|not ?ready|init)\b"
    r"|\b(?!\w*(?:str|warn|th|miss|fail)ing)\w{3,}ing(?= *$|\t|  |\.\.\.| [\d(\[∅]))|[○◌⏳⏸🔄⠀-⣿]|^\s*\* |\d%"
)
_FINISHED = r"(?i:\b(?:\w+ed|pass|fail(?:ure)?|error|ok|done|complete|success(?:ful)?|ready|healthy|live|up)\b)"
_STATE = compile_builtin_pattern(
    rf"\d+ of \d+|(?:\d+ )?(?:{_IN_PROGRESS}|{_FINISHED})|\d+(?:/\d+| ?%)|\bin ∅|^\s*X |\[x\]|[^\w\s]"
)
_PROGRESS_BAR = r"[#=█━]{2}|(?i:progress)"
_ESTIMATE = r"[\d.]+ ?\w*/s\b|(?i:eta|remaining)\W+[\d:.hms ]+|\d+(?::\d\d)+|\d+ (?:second|minute|hour)s?"
_NUMBER_OR_DURATION = r"(?:\d{1,15}[dhm] ?)*\d{1,15}(?:\.\d+)?(?:ms|[dhms])?"
_NUMBER_WITH_UNIT = r"([\d.]+)([a-z]*)"
_SECONDS_PER_UNIT = {"": 1, "ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_FIELD_SEPARATOR = compile_builtin_pattern(r"\t|(?<![: ])  | \| ")


class Row:
    """One line of a frame. `name` identifies the row across frames; `state` is its text with times replaced by `∅`.

    `name` is the first field. With `use_all_fields` it is all fields, for tables whose first column is a stage or kind.
    """

    def __init__(self, line: Line, use_all_fields: bool) -> None:
        self.line = line
        self._text = line.text[:_MAX_PARSED_LENGTH].replace("_", " ")
        text_without_time = _TIME.sub("∅", self._text)
        self.state = " ".join(text_without_time.split()) + line.text[_MAX_PARSED_LENGTH:]
        fields = _FIELD_SEPARATOR.split(text_without_time.strip())
        subjects = (" ".join(_STATE.sub(" ", field).split()) for field in fields)
        self.subject_fields = tuple(filter(None, subjects))  # the fields without words such as `pending` or `done`
        name_fields = self.subject_fields if use_all_fields else self.subject_fields[:1]
        self.name = " ".join(name_fields) or mask_digits(self.state)

    @property
    def is_in_progress(self) -> bool:
        return bool(compile_builtin_pattern(_IN_PROGRESS).search(self._text))

    @property
    def is_measurement(self) -> bool:
        """Whether the row has a percentage below 100, and nothing that identifies the percentage as progress."""
        remainder, percentage_count = compile_builtin_pattern(r"(?<![\d.])\d\d?(?:\.\d+)? ?%").subn("", self._text)
        if not percentage_count:
            return False
        return not compile_builtin_pattern(rf"{_IN_PROGRESS}|{_FINISHED}|{_PROGRESS_BAR}").search(remainder)

    @property
    def wording(self) -> str:
        """The words of `state`, without digits and punctuation."""
        return " ".join(compile_builtin_pattern(r"[^\W\d]+").findall(self.state))

    @property
    def is_fully_ready(self) -> bool | None:
        """Whether the row's first ratio is complete, as `3/3` is, or None if the row has no ratio."""
        match = compile_builtin_pattern(r"(?<!\S)(\d+)/(\d+)(?!\S)").search(self._text)
        return match[1] == match[2] if match else None

    @property
    def day_count(self) -> str:
        """The days of the row's first age, as in `12d` or `12 days`, or "" if it has none."""
        match = compile_builtin_pattern(r"(?<!\S)(\d+)(?:d(?:\d+h)?| days?)(?!\S)").search(self._text)
        return match[1] if match else ""

    @property
    def numbers(self) -> list[float]:
        """The row's numbers, with durations in seconds. Rates and estimates are excluded: they always fluctuate."""
        text = compile_builtin_pattern(_ESTIMATE).sub("", self._text)
        find_components = compile_builtin_pattern(_NUMBER_WITH_UNIT).findall
        return [
            sum(float(number) * _SECONDS_PER_UNIT[unit] for number, unit in find_components(quantity))
            for quantity in compile_builtin_pattern(_NUMBER_OR_DURATION).findall(text)
        ]
