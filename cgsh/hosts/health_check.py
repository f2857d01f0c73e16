"""The result of one check of `cgsh doctor`."""

from typing import Literal, NamedTuple


class CheckResult(NamedTuple):
    verdict: Literal["ok", "warn", "FAIL"]
    text: str
    fix: str = ""  # what the user should do about a warning or a failure

    def format_with_fix(self) -> str:
        return f"{self.text}. Fix: {self.fix}"


def create_pass(text: str) -> CheckResult:
    return CheckResult("ok", text)


def create_warning(text: str, fix: str) -> CheckResult:
    return CheckResult("warn", text, fix)


def create_failure(text: str, fix: str) -> CheckResult:
    return CheckResult("FAIL", text, fix)
