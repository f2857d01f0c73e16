"""The effective settings, merged from the config.toml files and `CGSH_PRESET`.

A later source overrides an earlier one, except that lists are concatenated.
"""

from cgsh.engine.settings import DEFAULT_PRESET, PRESETS, Settings
from cgsh.store.retention import UNLIMITED_RETENTION, Retention

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.config.prices import Prices
    from cgsh.engine.filters import Catalogue
    from cgsh.engine.json_schema import Table


class Config:
    """`files` are results of `read_config_with_fallback`. `backed_off` has each back-off's end time, by filter name."""

    def __init__(self, files: list[Table], preset_variable: str, backed_off: dict[str, float]) -> None:
        self.backed_off = backed_off
        self.problems: list[str] = [problem for file in files for problem in file["problems"]]
        self.untrusted_paths: list[str] = [path for file in files for path in file["untrusted"]]
        self._layers: list[Table] = [file["values"] or {} for file in files]
        # False if an invalid file has no last valid values. No original may be stored in that case.
        self.has_usable_values = all(file["values"] is not None for file in files)
        self.has_invalid_file = any(file["problems"] for file in files)
        if preset_variable in PRESETS:
            self._layers.append({"preset": preset_variable})
        elif preset_variable:
            self.problems.append(f"CGSH_PRESET is {preset_variable!r}; set it to one of: {', '.join(PRESETS)}")
        is_user_file_invalid = any(file["problems"] and file.get("is_user_file") for file in files)
        self.retention = self._build_retention(keep_forever=is_user_file_invalid)
        self.settings = Settings(
            next((layer["preset"] for layer in reversed(self._layers) if "preset" in layer), DEFAULT_PRESET),
            caps=self._merge_table("caps"),
            excluded_commands=self._merge_exclusions("commands"),
            disabled_filters=self._merge_exclusions("filters"),
            backed_off_filters=backed_off,
        )

    def find_problems(self, filters: Catalogue) -> list[str]:
        """Return `problems`, plus a message for each name in `leave_alone.filters` that is not in `filters`."""
        unknown_names = [name for name in self.settings.disabled_filters if not filters.get(name)]
        if not unknown_names:
            return self.problems
        from cgsh.documents.errors import suggest_name

        known_names = [known_filter.name for known_filter in filters]
        problems = list(self.problems)
        for name in unknown_names:
            suggestion = suggest_name(name, known_names, "see `cgsh list`")
            problems.append(f"config.toml: leave_alone.filters: no filter is called `{name}`; {suggestion}")
        return problems

    @property
    def fallback_description(self) -> str:
        """A phrase that tells the user what cgsh does until `problems` are fixed."""
        if not self.has_usable_values:
            return "meanwhile nothing is filtered or stored"
        if self.has_invalid_file:
            return "meanwhile the last good settings hold"
        return "meanwhile it is ignored"

    @property
    def tell_agent(self) -> bool:
        return next((layer["tell_agent"] for layer in reversed(self._layers) if "tell_agent" in layer), False)

    @property
    def compare_runs(self) -> bool:
        return next((layer["compare_runs"] for layer in reversed(self._layers) if "compare_runs" in layer), True)

    @property
    def prices(self) -> Prices:
        from cgsh.config.prices import parse_prices

        return parse_prices(self._merge_table("accounting"))

    def _build_retention(self, keep_forever: bool) -> Retention:
        table = self._merge_table("retention")
        if keep_forever:
            table |= UNLIMITED_RETENTION
        defaults = Retention()
        return Retention(
            days=table.get("days", defaults.days),
            megabytes=table.get("megabytes", defaults.megabytes),
            protected_days=table.get("protected_days", defaults.protected_days),
        )

    def _merge_table(self, name: str) -> Table:
        return {key: value for layer in self._layers for key, value in layer.get(name, {}).items()}

    def _merge_exclusions(self, key: str) -> list[str]:
        """Return the list `leave_alone.<key>` of all layers, concatenated."""
        return [item for layer in self._layers for item in layer.get("leave_alone", {}).get(key, ())]
