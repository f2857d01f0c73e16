"""Recognizes the words that mark a line as routine: a step in progress, or a step that succeeded."""

import re

SUCCESS_WORD = r"(?:(?i:ok|pass|passed|success|succeeded|done|cached|unchanged|up-to-date)|[✓✔√])"
UNIT = r"(?:[nuµm]?s|secs?|seconds?|[kKMGT]i?[Bb]|B|bytes)(?:/s)?"

_STEP_WORD = (
    r"\w{2,}ing|\w{3,}ed|wrote|written|built|sent|read|info|debug|trace|step|progress"
    r"|(?:up|down)?load|copy|compile|fetch|build|sync|write"
)
# These match `_STEP_WORD`, but report a result or name a value.
_RESULT_WORD = (
    r"missing|pending|remaining|skipp\w+|ignor\w+|deprecated|(?:un)?expected|received|changed|modified|detected|denied"
    r"|rejected|blocked|dropp\w+|retrying|outdated|disabled|enabled|required|string|setting|rating|speed|un\w+ed"
)


def is_success_word(word: str) -> bool:
    return bool(re.fullmatch(rf"\W*{SUCCESS_WORD}\W*", word))


def is_step_word(word: str) -> bool:
    return bool(re.fullmatch(rf"(?i)\W*(?!(?:{_RESULT_WORD})\b)(?:{_STEP_WORD})\W*", word))


def is_unit_word(word: str) -> bool:
    return bool(re.fullmatch(rf"{UNIT}\W*", word))
