"""The presets, their caps, and the user's other settings for the engine."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

UNLIMITED = 2**31

# How many items of each class are shown in detail; from the loosest preset to the tightest.
PRESETS = {
    "lossless": dict.fromkeys(("failures", "errors", "warnings", "list", "inventory"), UNLIMITED),
    "balanced": {"failures": 10, "errors": 3, "warnings": 1, "list": 5, "inventory": 50},
    "tight": {"failures": 4, "errors": 1, "warnings": 0, "list": 3, "inventory": 10},
}
DEFAULT_PRESET = "balanced"
CAP_CLASSES = list(PRESETS[DEFAULT_PRESET])


class Settings:
    def __init__(
        self,
        preset: str = DEFAULT_PRESET,
        *,
        caps: Mapping[str, int] | None = None,
        excluded_commands: Collection[str] = (),
        disabled_filters: Collection[str] = (),
        backed_off_filters: Collection[str] = (),
    ) -> None:
        self.preset = preset
        self.caps = caps or {}
        self.excluded_commands = excluded_commands
        self.disabled_filters = disabled_filters
        self.backed_off_filters = backed_off_filters
        # Only a fallback after a violation changes these.
        self.skipped_rules: tuple[str, ...] = ()  # by title
        self.are_rules_enabled = True

    def copy_with_preset(self, preset: str) -> Settings:
        """Return a copy that uses `preset` and has no `backed_off_filters`."""
        return Settings(
            preset, caps=self.caps, excluded_commands=self.excluded_commands, disabled_filters=self.disabled_filters
        )

    def get_preset(self, filter_name: str) -> str:
        """Return the preset for the filter `filter_name`: "lossless" if that filter is backed off."""
        if filter_name in self.backed_off_filters:
            return "lossless"
        return self.preset

    def get_cap(self, cap_class: str, preset: str) -> int:
        """Return how many items of `cap_class` are shown in detail. `caps` overrides every `preset` but "lossless"."""
        default = PRESETS[preset][cap_class]
        if preset == "lossless":
            return default
        return self.caps.get(cap_class, default)


def is_at_least(preset: str, threshold: str) -> bool:
    """Return whether `preset` is at least as tight as the preset `threshold`."""
    order = list(PRESETS)
    return order.index(preset) >= order.index(threshold)
