"""The active filters, with the errors and untrusted files that loading skipped."""

from cgsh.engine.filters import Catalogue


class ActiveCatalogue(Catalogue):
    @property
    def problems(self) -> list[str]:
        return [problem for index in self.indexes.values() for problem in index["problems"]]

    @property
    def untrusted_paths(self) -> list[str]:
        return [path for index in self.indexes.values() for path in index["untrusted"]]
