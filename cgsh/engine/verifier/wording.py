"""Check 1: every word and number in a row occurs in the row's source lines, or is a recomputed count."""

from cgsh.engine.digit_mask import mask_digits
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.verifier.evidence import Evidence, join_sources
from cgsh.engine.verifier.tokens import (
    format_token,
    remove_cut_tokens,
    remove_escape_sequences,
    remove_supported_tokens,
    split_tokens,
)
from cgsh.engine.verifier.violation import WORDING, Violation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from cgsh.engine.line import Line

_STATUS = r"(?:pass|fail|error|warning|skip|ignore|pending)[a-z]*"
_STATUS_COUNT = rf"(?<![\w=.])(\d+) +({_STATUS})(?![\w=]|\.\w)|\b({_STATUS})[:=] *(\d+)\b"
_STATUS_STEMS = ("pass", "fail", "error", "warning", "skip", "ignore", "pending")
# No layout may declare these as its own words.
SUCCESS_WORDS = frozenset((b"ok", b"pass", b"passed", b"passing", b"success", b"successful", b"succeeded"))
_VERDICTS = {form for word in (*SUCCESS_WORDS, b"fail", b"failed", b"error") for form in (word, word.upper())}
_MAX_COUNTED_TOKENS = 500  # counting takes quadratic time
# The counts that a layout writes into the text of a row: `12 x2`, `cart.py [12]`, `[+2 messages]`.
_INLINE_COUNT = r"(?<=\d) x(\d+)\b| \[(\d+)\](?=,|$)|\[\+(\d+) [a-z]+\]"


def check_wording(evidence: Evidence) -> Iterator[Violation]:
    added_tokens = get_added_tokens(evidence)
    for line in _exclude_shortened_lines(evidence.rewritten_lines):
        if line.text.startswith("@@ -") and line not in evidence.rows:
            continue  # `check_hunk_headers` recomputes these
        if not evidence.is_exempt(line) and (problem := _find_problem(evidence, line, added_tokens)):
            yield Violation(WORDING, line, problem)


def check_rewritten_sources(evidence: Evidence) -> Iterator[Violation]:
    """Check the shown lines from which a rule removed escape sequences or a prefix before the other rules ran."""
    raw_sources = evidence.change_log.raw_sources
    if not raw_sources:
        return
    lines = [line for line in evidence.shown_lines if line in raw_sources and not evidence.is_exempt(line)]
    plain_text = remove_escape_sequences("\n".join([raw_sources[line] for line in lines]))
    for line, plain_source in zip(lines, plain_text.split("\n"), strict=False):
        if plain_source.endswith(line.source):
            continue
        if tokens := _get_displayed_tokens(line.source) - _get_displayed_tokens(raw_sources[line]):
            yield Violation(WORDING, line, f"{format_token(tokens)} is not in the source line")


def _get_displayed_tokens(text: str) -> set[bytes]:
    """Return the tokens of `text` outside its control codes, which a rule may have spelt out."""
    return set(split_tokens(remove_escape_sequences(text.replace(r"\x1b", "\x1b").replace(r"\x00", "\0"))))


def _exclude_shortened_lines(lines: list[Line]) -> list[Line]:
    """Return `lines` without those whose text is the end of their source, perhaps after a line number from its start.

    Most rewritten lines are of this form, and it is much faster to test than their tokens.
    """
    other_lines = []
    for line in lines:
        text = line.text.lstrip()
        prefix = line.source.removesuffix(text)
        if len(prefix) == len(line.source) or prefix[-1:].isalnum():
            number, _, message = text.partition(": ")
            prefix = line.source.removesuffix(message)
            if not (prefix.endswith(": ") and (f":{number}:" in prefix or f"({number}," in prefix)):
                other_lines.append(line)
    return other_lines


def get_added_tokens(evidence: Evidence) -> set[bytes]:
    """Return the tokens that the layouts of items declare as their own. A number or a word for success never is."""
    words = " ".join([word for item_list in evidence.plan.item_lists for word in item_list.added_words])
    return {token for token in split_tokens(words) if token.isalpha() and token.lower() not in SUCCESS_WORDS}


def _find_problem(evidence: Evidence, line: Line, added_tokens: set[bytes]) -> str:
    """Return a description of what the source lines of `line` do not support in its text, or "" if there is none."""
    text, source_lines = line.text, evidence.get_source_lines(line)
    if len(source_lines) > 2 and line in evidence.rows:  # the locations of the other lines are usually enough
        source = "\n".join([line.source, *[other.source.partition(": ")[0] for other in source_lines]])
    else:
        source = join_sources(source_lines)
    shown_tokens, source_tokens = split_tokens(text), split_tokens(source)
    tokens = set(shown_tokens).difference(source_tokens)
    if len(source_lines) == 1 and _is_excerpt_with_other_digits(text.strip(), source):
        return "a digit differs from the source line"
    if line not in evidence.rows and (surplus_tokens := _find_surplus_tokens(shown_tokens, source_tokens) - tokens):
        return f"{format_token(surplus_tokens)} occurs more often than in the source lines"
    if line in evidence.rows:
        tokens -= added_tokens
        if tokens:
            source = join_sources(evidence.expand_items(source_lines))
    if tokens:
        tokens = remove_cut_tokens(remove_supported_tokens(tokens, source), text, source)
    if tokens and line in evidence.rows:
        tokens -= _find_inline_counts(evidence, line)
    if tokens and not any(map(evidence.is_exempt, source_lines)):
        return f"{format_token(tokens)} is not in the source lines"
    return _find_changed_status_count(evidence, line, source)


def _is_excerpt_with_other_digits(text: str, source: str) -> bool:
    """Return whether `text` would be a part of `source` if some of its digits were others."""
    if text in source or mask_digits(text) not in mask_digits(source):
        return False
    source_tokens = iter(split_tokens(source))  # `text` may also be some fields of `source`, in their order
    return not all(token in source_tokens for token in split_tokens(text))


def _find_surplus_tokens(tokens: list[bytes], source_tokens: list[bytes]) -> set[bytes]:
    """Return the numbers and verdicts that occur several times in `tokens`, and less often in `source_tokens`."""
    distinct_tokens = set(tokens)
    if len(distinct_tokens) == len(tokens) or len(source_tokens) > _MAX_COUNTED_TOKENS:
        return set()
    values = [*filter(bytes.isdigit, distinct_tokens), *(distinct_tokens & _VERDICTS)]
    return {token for token in values if tokens.count(token) > max(source_tokens.count(token), 1)}


def _find_inline_counts(evidence: Evidence, line: Line) -> set[bytes]:
    """Return the tokens of those counts in the text of the row `line` that agree with its source lines."""
    sources = set(evidence.rows[line].sources)
    matches = compile_builtin_pattern(_INLINE_COUNT).findall(line.text)
    tokens = set()
    duplicate_counts = [int(count) for count, _, _ in matches if count]
    if duplicate_counts and sum(duplicate_counts) <= len(sources):
        tokens.update([f"x{count}" for count in duplicate_counts])
    item_counts = [count for _, count, _ in matches if count]
    if sum(map(int, item_counts)) == len(sources):
        tokens.update(item_counts)
    line_count = len(evidence.expand_items([line]))
    tokens.update([count for _, _, count in matches if count and int(count) < line_count])
    return set(map(str.encode, tokens))


def _find_changed_status_count(evidence: Evidence, line: Line, source: str) -> str:
    """Describe a count such as `0 failed` in the text of `line` if `source` gives that status only other counts."""
    lowered_text = line.text.lower()
    if not any(map(lowered_text.__contains__, _STATUS_STEMS)):
        return ""
    shown_counts = _find_status_counts(lowered_text)
    if not shown_counts:
        return ""
    source_counts = _find_status_counts(source.lower())
    statuses = {status for status, _ in source_counts}
    for status, count in sorted(shown_counts - source_counts):
        if status in statuses:
            return f"the source lines do not give {count} as the count of `{status}`"
    return ""


def _find_status_counts(text: str) -> set[tuple[str, str]]:
    matches = compile_builtin_pattern(_STATUS_COUNT).findall(text)
    return {(status + label, count + value) for count, status, label, value in matches}
