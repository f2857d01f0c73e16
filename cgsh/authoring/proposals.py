"""Proposes `fold` patterns for the lines that an output repeats most. The simplest kind of pattern is tried first.

Repetition alone does not make a line noise, because data repeats too. The line's words must also mark it as routine.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from cgsh.authoring.columns import DOMINANT_SHARE, Column, ColumnKind, escape_literal, infer_columns, split_words
from cgsh.authoring.pass_status import find_pass_pattern
from cgsh.authoring.routine import SUCCESS_WORD, is_step_word, is_success_word
from cgsh.engine.line import get_indent
from cgsh.engine.patterns.pattern import MAX_RECOGNISED_LINE_LENGTH
from cgsh.engine.severity import ERROR_WORD, find_error_positions

_MAX_PROPOSALS = 6
_MAX_LINE_GROUPS = 24
_MIN_LINES = 5
_MIN_OUTPUT_SHARE = 0.03  # of the output's characters; a rule that folds less is not worth reviewing

_SUCCESS_PREFIX = rf"(\s*)((?:\[ *{SUCCESS_WORD} *\]|\({SUCCESS_WORD}\)|(?:--- )?(?:PASS(?:ED)?|OK|ok|[✓✔√])):?\s)\s*\S"
_SUCCESS_SUFFIX = rf"\.\.\.( *\[? *{SUCCESS_WORD} *\]?\.?)( \([\d.]+ ?m?s\))?$"
_SKIP_WARNING_OR_SUMMARY = r"(?i)# (?:skip|todo)|\bwarning:|\b(?:\d+|all) (?:\w+ )?(?:passed|failed)\b"
_PLAIN_WORD = r"(?<!\S)[^\w\s]*[^\W\d]{2,}\b[^\w\s]*(?!\S)"


@dataclass
class RuleProposal:
    pattern: str
    label: str
    lines: list[str]
    except_pattern: str = ""
    keep_reason: str = ""  # why the agent may need the lines; the draft has such a rule only as a comment


def propose_rules(texts: list[str]) -> list[RuleProposal]:
    """Return rules for the lines `texts`. Each rule's `lines` exclude those that an earlier rule matches."""
    remaining_texts = [text for text in texts if text.strip() and len(text) < MAX_RECOGNISED_LINE_LENGTH]
    min_size = _MIN_OUTPUT_SHARE * sum(map(len, texts))
    proposals = []
    counted_passes = []
    if pass_pattern := find_pass_pattern(remaining_texts):
        counted_passes = [RuleProposal(pass_pattern, "passes", [], _SKIP_WARNING_OR_SUMMARY)]
    for propose in (
        _propose_success_prefixes,
        _propose_success_suffixes,
        lambda _: iter(counted_passes),
        _propose_step_prefixes,
        _propose_whole_lines,
    ):
        for proposal in list(propose(remaining_texts)):
            proposal.lines = list(filter(re.compile(proposal.pattern).search, remaining_texts))
            if proposal.except_pattern:
                proposal.lines = [text for text in proposal.lines if not re.search(proposal.except_pattern, text)]
            if len(proposal.lines) >= _MIN_LINES and sum(map(len, proposal.lines)) >= min_size:
                proposals.append(proposal)
                matched_texts = set(proposal.lines)
                remaining_texts = [text for text in remaining_texts if text not in matched_texts]
    for proposal in proposals:
        if proposal.label != "passes" and _has_heading(set(proposal.lines), set(remaining_texts), texts):
            proposal.keep_reason = "they say what the indented lines below them are about"
    return sorted(proposals, key=lambda proposal: bool(proposal.keep_reason))[:_MAX_PROPOSALS]


def _propose_success_prefixes(texts: list[str]) -> Iterator[RuleProposal]:
    """Yield rules for lines like `[pass] anything`. Error words are allowed, because a test's name may have one."""
    for prefix, lines in _group_by_capture(texts, _SUCCESS_PREFIX, 2):
        pattern = _build_start_anchor(lines) + escape_literal(prefix).replace("\t", r"\t")
        proposal = RuleProposal(pattern, "passes", lines)
        if prefix == "ok " or any(re.search(_SKIP_WARNING_OR_SUMMARY, text) for text in lines):
            proposal.except_pattern = _SKIP_WARNING_OR_SUMMARY
        yield proposal


def _propose_success_suffixes(texts: list[str]) -> Iterator[RuleProposal]:
    """Yield rules for lines like `anything ... ok`."""
    for suffix, lines in _group_by_capture(texts, f".*{_SUCCESS_SUFFIX}", 1):
        duration_pattern = ""
        if any(text.endswith(")") for text in lines):
            duration_pattern = r"(?: \([\d.]+ ?m?s\))?"
        suffix_pattern = rf"\.\.\.{escape_literal(suffix)}{duration_pattern}$"
        first_word = lines[0].split()[0]
        if first_word.isalpha() and all(text.split()[0] == first_word for text in lines):
            pattern = f"{_build_start_anchor(lines)}{first_word} .*{suffix_pattern}"
            yield RuleProposal(pattern, f"{first_word} lines", lines)
        else:
            yield RuleProposal(suffix_pattern, "passes", lines)


def _propose_step_prefixes(texts: list[str]) -> Iterator[RuleProposal]:
    """Yield rules for lines like `Rendering anything`, whose word counts vary and that end with no result."""
    for verb, lines in _group_by_capture(_exclude_errors(texts), r"\s*(\w+ing) \S", 1):
        is_free_text = max(Counter(len(text.split()) for text in lines).values()) < DOMINANT_SHARE * len(lines)
        if is_step_word(verb) and is_free_text and not any(re.search(r": |=|\.\.\. *\w", text) for text in lines):
            yield RuleProposal(f"{_build_start_anchor(lines)}{verb} ", f"{verb} lines", lines, ERROR_WORD)


def _propose_whole_lines(texts: list[str]) -> Iterator[RuleProposal]:
    """Yield a rule that matches every word, for each group of lines with the same first plain word and word count."""
    groups: dict[tuple[int, str], list[str]] = {}
    for text in _exclude_errors(texts):
        if first_word := re.search(_PLAIN_WORD, text):
            groups.setdefault((len(split_words(text)), first_word[0]), []).append(text)
    for lines in sorted(groups.values(), key=lambda lines: -sum(map(len, lines)))[:_MAX_LINE_GROUPS]:
        columns = infer_columns(lines)
        fixed_words = [word.strip("[](): ") for column in columns for word in re.findall(_PLAIN_WORD, column.word)]
        wildcard_count = sum(column.pattern == r"\S+" for column in columns)
        if fixed_words and 2 * wildcard_count <= len(columns):
            proposal = RuleProposal(_build_line_pattern(lines, columns), f"{fixed_words[0]} lines", lines)
            if wildcard_count:
                proposal.except_pattern = ERROR_WORD
            if not _is_routine(lines, columns):
                proposal.keep_reason = "they may be data"
            yield proposal


def _build_line_pattern(lines: list[str], columns: list[Column]) -> str:
    separator, end_anchor = " ", "$"
    if any(" ".join(split_words(text)) != text.strip() for text in lines):
        separator = r"\s+"
    if any(text[-1].isspace() for text in lines):
        end_anchor = r"\s*$"
    return _build_start_anchor(lines) + separator.join(column.pattern for column in columns) + end_anchor


def _is_routine(lines: list[str], columns: list[Column]) -> bool:
    """Return whether `lines` report progress, rather than data."""
    kinds = {column.kind for column in columns}
    is_markup = re.match(r"""\s*(?:<\w|[{"'|]|- |\S+ = |(?!\w+ing:)[a-z_]\w*: \S+$)""", lines[0])
    if kinds & {ColumnKind.STATUS, ColumnKind.VALUE} or kinds == {ColumnKind.FIXED} or is_markup:
        return False
    words = [column.word for column in columns if column.word]
    has_routine_word = any(map(is_step_word, words[:3])) or any(map(is_success_word, words))
    is_counter_only = ColumnKind.COUNTER in kinds and ColumnKind.NAME not in kinds
    is_numbered = bool(re.match(r"\s*[\[(] *\d+(?:/\d+|%)", lines[0]))
    return has_routine_word or is_counter_only or is_numbered


def _has_heading(folded_texts: set[str], shown_texts: set[str], texts: list[str]) -> bool:
    """Return whether, in `texts`, one of `folded_texts` directly precedes a more indented one of `shown_texts`."""
    return any(
        text in folded_texts and next_text in shown_texts and get_indent(next_text) > get_indent(text)
        for text, next_text in pairwise(texts)
    )


def _group_by_capture(texts: list[str], pattern: str, group_number: int) -> list[tuple[str, list[str]]]:
    """Group the `texts` that match `pattern` by capture `group_number`, omitting groups smaller than `_MIN_LINES`."""
    groups: dict[str, list[str]] = {}
    for match in filter(None, map(re.compile(pattern).match, texts)):
        groups.setdefault(match[group_number], []).append(match.string)
    return [(capture, lines) for capture, lines in groups.items() if len(lines) >= _MIN_LINES]


def _exclude_errors(texts: list[str]) -> list[str]:
    error_indexes = find_error_positions(texts)
    return [text for index, text in enumerate(texts) if index not in error_indexes and not re.search(ERROR_WORD, text)]


def _build_start_anchor(lines: list[str]) -> str:
    if any(map(get_indent, lines)):
        return r"^\s*"
    return "^"
