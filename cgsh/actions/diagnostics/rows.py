"""Formats the rows of one diagnostic: as the tool printed them, or indented below a grouped location."""

from cgsh.actions.diagnostics.diagnostic import CODE_FRAMES, Diagnostic
from cgsh.engine.items import Row
from cgsh.engine.line import Line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_DETAIL_INDENT = 4  # deeper than a location, which is deeper than its heading


class RowFormatter:
    """Formats rows from the original text of `lines`.

    `labels` has the marker label of each line that is shown verbatim only at the level `WHOLE`.
    """

    def __init__(self, lines: list[Line], labels: dict[Line, str]) -> None:
        self.texts, self.labels = {line: line.text for line in lines}, labels

    def has_foldable_lines(self, diagnostic: Diagnostic) -> bool:
        """Return whether `diagnostic` has a code frame or other lines that only the level `WHOLE` shows."""
        return not self.labels.keys().isdisjoint(diagnostic.body)

    def format_ungrouped(
        self,
        diagnostic: Diagnostic,
        message: str,
        details: tuple[str, ...],
        is_whole: bool,
        headers: tuple[str, ...],
        is_moved: bool,
    ) -> list[Row]:
        """Return the rows of `diagnostic` in the tool's own layout. With `is_moved`, sort the rows at its anchor."""
        texts, head = self.texts, diagnostic.head
        sort_key = diagnostic.anchor if is_moved else ()
        if len(head) == 1 and not (diagnostic.body or diagnostic.lead_lines) and message == diagnostic.message:
            return [Row(head[0], texts[head[0]], headers, "", sort_key)]
        if is_whole:
            row_texts = {line: texts[line] for line in (*diagnostic.lead_lines, *head, *diagnostic.body)}
        elif message != diagnostic.message:
            row_texts = {head[0]: f"{diagnostic.path}:{diagnostic.line}: {message}"}
        elif not details:
            row_texts = {line: texts[line] for line in head}
        else:
            row_texts = {line: texts[line] for line in (*diagnostic.lead_lines, *head)}
            for line, text in zip(diagnostic.detail_lines, details, strict=False):
                if line in self.labels:
                    row_texts[line] = f"  {text}"
                else:
                    row_texts[line] = texts[line]
        return [Row(line, text, headers, "", sort_key) for line, text in row_texts.items()]

    def format_details(
        self, details: Iterable[tuple[Line, str]], headers: tuple[str, ...], sort_key: tuple[int, ...]
    ) -> list[Row]:
        return [Row(line, " " * _DETAIL_INDENT + text, headers, "", sort_key) for line, text in details]

    def format_whole_body(self, diagnostic: Diagnostic, headers: tuple[str, ...]) -> list[Row]:
        """Return the non-blank lead and body lines of `diagnostic`, indented by at least `_DETAIL_INDENT`."""
        lines = (*diagnostic.lead_lines, *diagnostic.body)
        texts = {line: self.texts[line] for line in lines if self.texts[line].strip()}
        is_code = {line: self.labels.get(line) == CODE_FRAMES for line in texts}
        padding = {False: 0, True: 0}  # by `is_code`; all code lines share one padding, so that carets stay aligned
        for line, text in texts.items():
            padding[is_code[line]] = max(padding[is_code[line]], _DETAIL_INDENT - len(text) + len(text.lstrip()))
        return [
            Row(line, " " * padding[is_code[line]] + text, headers, "", diagnostic.anchor)
            for line, text in texts.items()
        ]
