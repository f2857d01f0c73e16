"""The assumptions behind every figure in dollars or steps. `[accounting]` in config.toml overrides them."""

from cgsh.engine.json_schema import Table

MILLION = 1_000_000


class Prices:
    """Each price is in dollars per million tokens. Not a dataclass: that import would slow down `cg-run --raw`."""

    def __init__(
        self,
        step_tokens: int,
        write_price: float,
        read_price: float,
        input_price: float,
        output_price: float,
        back_off_days: float,
    ) -> None:
        self.step_tokens = step_tokens
        self.write_price, self.read_price = write_price, read_price
        self.input_price, self.output_price = input_price, output_price
        self.back_off_days = back_off_days

    def convert_to_dollars(self, token_count: float) -> float:
        """Return the cost of adding `token_count` tokens to the transcript. Later cache reads are not counted."""
        return token_count * self.write_price / MILLION


def parse_prices(accounting: Table) -> Prices:
    """Return the prices in the `[accounting]` table, with a default for each missing key."""
    return Prices(
        step_tokens=accounting.get("step_tokens", 2500),
        write_price=accounting.get("write_price", 2.5),
        read_price=accounting.get("read_price", 0.2),
        input_price=accounting.get("input_price", 2.0),
        output_price=accounting.get("output_price", 10.0),
        back_off_days=accounting.get("back_off_days", 7),
    )


def serialize_prices(prices: Prices) -> dict[str, float]:
    """Return `prices` as an `[accounting]` table, for `--json` reports."""
    return {
        "step_tokens": prices.step_tokens,
        "write_price": prices.write_price,
        "read_price": prices.read_price,
        "input_price": prices.input_price,
        "output_price": prices.output_price,
        "back_off_days": prices.back_off_days,
    }
