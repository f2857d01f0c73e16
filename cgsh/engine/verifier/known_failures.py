"""The failures that a result tells its reader about: shown lines, named items, and lines over the size limit."""

from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.verifier.evidence import Evidence, join_sources
from cgsh.engine.verifier.failure_lines import find_failure_lines
from cgsh.engine.verifier.tokens import split_tokens

_STATUS_STEMS = (b"fail", b"error", b"not", b"test")
_LINE_NUMBER = r"\w\.[A-Za-z]{1,6}[:(]\[?(\d+)"
_MAX_UNIT_LENGTH = 2  # as in `12 ms`


class KnownFailures:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.item_count = sum([item.count for item_list in evidence.plan.item_lists for item in item_list.items])
        self._lines = evidence.shown_lines + [line for line in evidence.folded_lines if "size limit" in line.label]
        self._text = ""
        self._failures_by_token: dict[bytes, list[set[bytes]]] | None = None

    def has_phrase(self, phrase: str) -> bool:
        if not self._text:
            item_lines = [line for item_list in self.evidence.plan.item_lists for line in item_list.sort_keys]
            self._text = join_sources(self._lines + item_lines)
        return phrase in self._text

    def has_repeat_of(self, text: str) -> bool:
        """Return whether one known failure has all the words and line numbers of `text`.

        It may differ in other numbers, such as times, in their units, and in its word for the failure.
        """
        tokens = {
            token
            for token in split_tokens(text.lower())
            if token.isalpha() and len(token) > _MAX_UNIT_LENGTH and not token.startswith(_STATUS_STEMS)
        }
        tokens.update(map(str.encode, compile_builtin_pattern(_LINE_NUMBER).findall(text)))
        if self._failures_by_token is None:
            self._failures_by_token = {}
            for failure_tokens in self._list_failures():
                for token in failure_tokens:
                    self._failures_by_token.setdefault(token, []).append(failure_tokens)
        if not tokens:
            return bool(self._failures_by_token)
        candidates = min([self._failures_by_token.get(token, []) for token in tokens], key=len)
        return any(map(tokens.issubset, candidates))

    def _list_failures(self) -> list[set[bytes]]:
        """Return the lower-cased tokens of each known failure, with those of its headings."""
        evidence = self.evidence
        texts = ["\n".join([line.source, line.text, *line.headers]) for line in find_failure_lines(self._lines)]
        heading_by_line = {
            line: " ".join(row.headers) for row in evidence.rows.values() for line in (row.line, *row.sources)
        }
        for item_list in evidence.plan.item_lists:
            for item in item_list.items:
                headings = [heading_by_line[line] for line in item.lines if line in heading_by_line]
                texts.append("\n".join([item.name, *headings[:1], join_sources(evidence.expand_lines(item.lines))]))
        return [set(split_tokens(text.lower())) for text in texts]
