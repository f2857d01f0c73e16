"""Shortens a long line to its two ends and the error messages between them."""

from itertools import islice

from cgsh.engine.comparisons import clip_around, find_difference_offsets
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.severity import ERROR_STEMS, build_stem_regex

LINES_CLIPPED = "long lines cut"
ELLIPSIS = " [...] "

# The start of a field that explains a result, in JSON, logfmt or XML, with a text or an object as its value.
_MESSAGE_FIELD = (
    r"(?:err(?:or)?s?|exception|failure|fault|message|msg|reason|cause|details?|description)"
    r"""(?:\\?["']? ?[:=] ?[\[{]*\\?["'](?=[^"'\\])|>(?=\w))"""
)
_ERROR_FIELD_PREFIXES = ("err", "exception", "fa")
_MAX_MATCHES = 20_000  # of each pattern
_MAX_EXCERPTS = 3
_MIN_EXCERPT_WIDTH = 80
_LEAD_WIDTH = 24  # characters before an error word, for the name of its field or the start of its sentence
_KEY_WIDTH = 48  # messages are alike if they agree in this many characters, apart from digits
_MAX_WORD_LENGTH = 20
_DELETE_DIGITS = str.maketrans("", "", "0123456789")


def clip_among(texts: list[str], index: int, width: int) -> str:
    """Shorten `texts[index]`, and keep its first difference from a counterpart as well as its error message."""
    text = texts[index]
    offsets = find_difference_offsets(texts, index)
    if max(offsets, default=0) < width // 4:
        return clip_line(text, width)
    # `clip_around` centres each excerpt on its offset, and a message follows its error word.
    offsets += [position + width // 10 for position in _rank_messages(text, width // 5)[:1]]
    return clip_around(text, sorted(offsets), width * 3 // 4, ELLIPSIS)


def clip_line(text: str, width: int) -> str:
    """Shorten `text` to about `width` characters: both ends, and the rarest error messages between them."""
    edge_width = width // 5
    excerpt_count = min(max(3 * edge_width // _MIN_EXCERPT_WIDTH, 1), _MAX_EXCERPTS)
    spans: list[int] = []
    for position in _rank_messages(text, edge_width):
        if len(spans) < excerpt_count and not any(0 <= position - other < _KEY_WIDTH for other in spans):
            spans.append(position)
    if not spans:
        return _join_spans(text, [(0, 2 * width // 3), (len(text) - width // 3, len(text))])
    excerpt_width = 3 * edge_width // len(spans)
    starts = [position - min(_LEAD_WIDTH, excerpt_width // 4) for position in sorted(spans)]
    excerpts = [(max(start, 0), start + excerpt_width) for start in starts]
    return _join_spans(text, [(0, edge_width), *excerpts, (len(text) - edge_width, len(text))])


def _rank_messages(text: str, head_width: int) -> list[int]:
    """Return the offset of each distinct message in `text` that does not start well within `head_width`.

    A message that occurs once precedes one that many records share. Then error fields precede error words, and these
    precede other message fields.
    """
    lowered = text.lower()
    rank_by_position = {}
    for stem in ERROR_STEMS:
        if stem in lowered:
            for match in islice(compile_builtin_pattern(build_stem_regex(stem)).finditer(lowered), _MAX_MATCHES):
                rank_by_position[match.start()] = 1
    for match in islice(compile_builtin_pattern(_MESSAGE_FIELD).finditer(lowered), _MAX_MATCHES):
        rank_by_position[match.start()] = 0 if match[0].startswith(_ERROR_FIELD_PREFIXES) else 2
    positions_by_key: dict[str, list[int]] = {}
    for position in sorted(rank_by_position):
        if position > head_width // 2:
            key = lowered[position : position + 2 * _KEY_WIDTH].translate(_DELETE_DIGITS)[:_KEY_WIDTH]
            positions_by_key.setdefault(key, []).append(position)
    ranks = [(len(equal) > 1, rank_by_position[equal[0]], equal[0]) for equal in positions_by_key.values()]
    return [position for *_, position in sorted(ranks)]


def _join_spans(text: str, spans: list[tuple[int, int]]) -> str:
    """Return the ordered `spans` of `text`, with an ellipsis for each gap between them."""
    merged_spans = [spans[0]]
    for start, stop in spans[1:]:
        previous_start, previous_stop = merged_spans[-1]
        if start <= previous_stop + len(ELLIPSIS):
            merged_spans[-1] = (min(start, previous_start), max(stop, previous_stop))
        else:
            merged_spans.append((start, stop))
    return ELLIPSIS.join(
        text[_find_word_boundary(text, start, 1) : _find_word_boundary(text, stop, -1)] for start, stop in merged_spans
    )


def _find_word_boundary(text: str, position: int, direction: int) -> int:
    """Return the nearest offset from `position` in `direction` that splits no word or number, if there is one."""
    for offset in range(position, position + direction * _MAX_WORD_LENGTH, direction):
        if not 0 < offset < len(text) or not text[offset - 1 : offset + 1].isalnum():
            return offset
    return position
