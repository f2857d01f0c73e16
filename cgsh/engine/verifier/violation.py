"""A statement in a result that the original does not support."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.engine.line import Line

# The names of the checks.
WORDING = "wording"
STRUCTURE = "structure"
DIFFERENCES = "differences"
FAILURES = "failures"
MARKERS = "markers"


class Violation:
    """A failure of `check` at `line`, or in the result as a whole if `line` is None."""

    def __init__(self, check: str, line: Line | None, description: str) -> None:
        self.check, self.description = check, description
        self.line_number = line.number if line else None
        self.attribution = line.attribution if line else None
        self.fallback = ""  # describes the more conservative result that was tried next

    def __repr__(self) -> str:
        fields = [f"{self.check} check"]
        if self.line_number:
            fields.append(f"line {self.line_number}")
        if self.attribution:
            fields.append(self.attribution.title)
        return f"{', '.join(fields)}: {self.description}"
