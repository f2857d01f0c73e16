"""Runs the engine over the shell calls in transcripts, and totals what each result would have saved or cost."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from cgsh.config.prices import MILLION, Prices
from cgsh.engine.call import Call
from cgsh.engine.filters import Catalogue
from cgsh.engine.line import decode_text
from cgsh.engine.settings import PRESETS, Settings
from cgsh.engine.size import is_short
from cgsh.filtering.shrink import shrink_output
from cgsh.hosts.hints import get_raw_rerun_command
from cgsh.ledger.tokens import estimate_tokens
from cgsh.replay.reuse import FilteredOutput, ReuseDetector
from cgsh.store.entry import ID_DIGITS
from cgsh.transcripts.codex_results import HookResult
from cgsh.transcripts.events import Event, OtherText, ShellResult, ToolCall, Usage

_MAX_HIDDEN_STRINGS = 200


class HiddenString(NamedTuple):
    """A string that the agent used, and that a filter would have hidden."""

    text: str
    filter_name: str
    command: str


@dataclass
class PresetOutcome:
    """The totals of a replay under one preset."""

    filtered_count: int = 0
    saved_tokens: int = 0
    recall_count: int = 0  # the number of outputs that would have hidden a string that the agent used later
    net_tokens: int = 0
    saved_tokens_by_filter: Counter[str] = field(default_factory=Counter)
    hidden_strings: list[HiddenString] = field(default_factory=list)


class Replay:
    """Accumulates the outcome of each preset over any number of sessions."""

    def __init__(self, catalogue: Catalogue, settings: Settings, prices: Prices) -> None:
        self.catalogue, self.settings, self.prices = catalogue, settings, prices
        self.call_count = self.long_call_count = self.shell_tokens = 0
        self.bill_dollars = 0.0  # stays 0 if the transcripts record no usage
        self.outcomes = {preset: PresetOutcome() for preset in PRESETS}

    def add_session(self, events: Iterable[Event]) -> None:
        detector = ReuseDetector()
        for event in events:
            match event:
                case Usage():
                    self.bill_dollars += self._compute_cost(event)
                case ShellResult():
                    detector.add_text(event.text, self._filter_result(event))
                case OtherText(text):
                    detector.add_text(text, [])
                case ToolCall(text):
                    for output, strings in detector.find_hidden_strings(text):
                        self._charge_recall(output, strings)

    def _compute_cost(self, usage: Usage) -> float:
        prices = self.prices
        rates = (prices.input_price, prices.write_price, prices.read_price, prices.output_price)
        return sum(token_count * rate for token_count, rate in zip(usage, rates, strict=True)) / MILLION

    def _filter_result(self, shell_result: ShellResult) -> list[FilteredOutput]:
        """Filter `shell_result` under each preset, add the savings to `outcomes`, and return the changed outputs."""
        command, output = shell_result.command, shell_result.text.encode(errors="replace")
        original_tokens = estimate_tokens(output)
        self.call_count += 1
        self.shell_tokens += original_tokens
        if is_short(output):
            return []
        self.long_call_count += 1
        accepts_replacement = None
        if isinstance(shell_result, HookResult):
            accepts_replacement = shell_result.accepts_replacement
        call = Call(
            command, shell_result.exit_code, rerun=get_raw_rerun_command(command), host_accepts=accepts_replacement
        )
        filtered_outputs = []
        for preset, outcome in self.outcomes.items():
            result = shrink_output(
                call, output, self.catalogue, self.settings.copy_with_preset(preset), "0" * ID_DIGITS
            )
            if result.text is None:
                continue
            saved_tokens = original_tokens - estimate_tokens(result.text)
            filter_name = result.filter_name
            outcome.filtered_count += 1
            outcome.saved_tokens += saved_tokens
            outcome.net_tokens += saved_tokens
            outcome.saved_tokens_by_filter[filter_name] += saved_tokens
            filtered_outputs.append(
                FilteredOutput(preset, filter_name, command, decode_text(result.text), original_tokens)
            )
        return filtered_outputs

    def _charge_recall(self, output: FilteredOutput, strings: list[str]) -> None:
        outcome = self.outcomes[output.preset]
        outcome.recall_count += 1
        outcome.net_tokens -= output.original_tokens + self.prices.step_tokens
        examples = [HiddenString(text, output.filter_name, output.command[:200]) for text in strings]
        outcome.hidden_strings += examples[: _MAX_HIDDEN_STRINGS - len(outcome.hidden_strings)]
