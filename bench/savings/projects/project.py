"""A project that is being generated: its workspace, its random number generator and the words for its names."""

import itertools
import random
from dataclasses import dataclass

from bench.savings.workspace import Workspace

AREAS = ["billing", "catalog", "checkout", "accounts", "delivery", "reports"]
NOUNS = ["invoice", "basket", "coupon", "refund", "parcel", "order", "receipt", "voucher", "payment", "quote"]
NOUNS += ["bundle", "credit", "deposit", "tariff", "rebate", "pallet"]
VERBS = ["price", "merge", "split", "round", "convert", "settle", "reserve", "cancel", "renew", "estimate"]
_ROLES = ["rules", "store", "service", "view", "export", "queue", "cache", "policy", "model", "client"]


@dataclass(frozen=True)
class Project:
    workspace: Workspace
    rng: random.Random

    def write(self, path: str, content: str) -> None:
        file = self.workspace.project_directory / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content)

    def run_setup_command(self, command: str) -> None:
        run = self.workspace.run(command)
        if run.exit_code:
            raise RuntimeError(f"`{command}` failed while a project was generated:\n{run.output}")

    def generate_names(self, count: int, *vocabularies: list[str]) -> list[str]:
        """Return `count` distinct names, each with one word from each of `vocabularies`."""
        return ["_".join(words) for words in self.rng.sample(list(itertools.product(*vocabularies)), count)]

    def generate_module_names(self, count: int) -> list[str]:
        return sorted(self.generate_names(count, NOUNS, _ROLES))

    def generate_paths(self, count: int, suffix: str) -> list[str]:
        return sorted(f"src/{self.rng.choice(AREAS)}/{module}{suffix}" for module in self.generate_module_names(count))


def to_camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)
