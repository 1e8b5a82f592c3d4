"""The loop over generations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from gefx.evolution.breeding import Population, Rates, breed
from gefx.evolution.mapping import new_derivation
from gefx.evolution.settings import Search
from gefx.evolution.variation import CODON_BITS

if TYPE_CHECKING:
    from gefx.grammar import Tables

MAX_CANDIDATES = 20_000_000


class Reader(Protocol):
    """Gives sentences their meaning. `breed` says how the compiled function at `address` is called."""

    @property
    def address(self) -> int: ...

    @property
    def context(self) -> Any: ...


@dataclass
class Outcome:
    """`best` holds the individuals asked for, best first. `history` is each generation's best loss."""

    best: Population
    history: list[float] = field(default_factory=list)
    candidates: int = 0


def take(population: Population, rows: np.ndarray | slice) -> Population:
    return Population(*(column[rows] for column in population))


def fittest(populations: Sequence[Population], count: int) -> Population:
    """The best of several populations, sorted. Of equals, the earlier comes first."""
    joined = Population(*map(np.concatenate, zip(*populations, strict=True)))
    return take(joined, np.argsort(joined.losses, kind="stable")[:count])


class Engine:
    """Evolves sentences of one grammar. `search` has every hyperparameter set.

    The reader has room for a generation, or for `rows` if that is more.
    """

    def __init__(self, tables: Tables, reader: Reader, search: Search, rows: int = 0) -> None:
        self.tables, self.reader = tables, reader
        self.settings = settings = search.to_dict()
        self.rates = Rates(*(settings[name] for name in Rates._fields))
        self.size: int = settings["population"]
        self.rows = max(rows, self.size)
        self.work = new_derivation(settings["max_depth"])

    def blank(self, count: int) -> Population:
        codons = max(self.settings["max_genome_length"], self.rates.genome_length)
        lengths, used = np.zeros((2, count), dtype=np.int64)
        return Population(np.empty((count, codons), dtype=np.int32), lengths, used, np.zeros(count))

    def starting_with(self, codons: Sequence[int], rng: np.random.Generator) -> Population:
        """Random individuals whose first codons are given."""
        population = self.blank(len(codons))
        population.genomes[:] = rng.integers(1 << CODON_BITS, size=population.genomes.shape)
        population.genomes[:, 0], population.lengths[:] = codons, self.rates.genome_length
        return population

    def _breed(
        self,
        parents: Population,
        ranking: np.ndarray,
        copying: bool,
        into: Population,
        seen: np.ndarray,
        state: Any,
    ) -> int:
        reader = self.reader
        return breed(
            self.tables, parents, ranking, copying, into, self.rates, seen, self.work, state,
            reader.address, reader.context,
        )  # fmt: skip

    def read(self, population: Population, row: int) -> None:
        """Have the reader prepare one individual again, as its row 0."""
        self._breed(
            population, np.array([row]), True, self.blank(1), np.zeros(4, np.int64), np.zeros(1, np.uint64)
        )

    def evolve(
        self,
        score: Callable[[int], np.ndarray],
        rng: np.random.Generator,
        founders: Population | None = None,
        keep: int = 1,
        proceed: Callable[[int], bool] = lambda generation: True,
    ) -> Outcome:
        """Run one search. No sentence is scored twice in it.

        `score(n)` gives the losses of the reader's first n rows; a loss that is not finite is never
        selected. The first generation is the best of the `founders`, and of random individuals if
        those are too few. `proceed` is asked
        after each generation.
        """
        founders = founders or self.blank(0)
        generations, elites = self.settings["generations"], min(self.settings["elitism"], self.size - 1)
        expected = min(self.size * (generations + 1) + len(founders.losses), MAX_CANDIDATES)
        seen = np.zeros(1 << (2 * expected).bit_length(), dtype=np.int64)
        state = rng.integers(1 << 63, size=1, dtype=np.uint64)
        outcome, kept = Outcome(self.blank(0)), []

        def bear(parents: Population, ranking: np.ndarray, copying: bool, into: Population) -> int:
            count = self._breed(parents, ranking, copying, into, seen, state)
            into.losses[count:] = np.inf
            if count:
                losses = score(count)
                into.losses[:count] = np.where(np.isfinite(losses), losses, np.inf)
            outcome.candidates += 0 if copying else count
            return count

        def rank(population: Population) -> np.ndarray:
            return np.argsort(population.losses, kind="stable")[
                : np.count_nonzero(population.losses < np.inf)
            ]

        for start in range(0, len(founders.losses), self.rows):
            rows = np.arange(start, min(start + self.rows, len(founders.losses)))
            bear(founders, rows, True, batch := self.blank(len(rows)))
            kept.append(batch)
        parents, spare = self.blank(self.size), self.blank(self.size)
        parents.losses[:] = np.inf
        if len(founders.losses) < self.size:
            bear(spare, np.arange(0), False, parents)
        kept.append(take(parents, rank(parents)[:keep]))
        if len(kept) > 1:
            parents = fittest([*kept[:-1], parents], self.size)
        ranking = rank(parents)
        outcome.history.append(float(parents.losses.min()))
        while proceed(len(outcome.history) - 1) and len(outcome.history) <= generations:
            if outcome.candidates + self.size > MAX_CANDIDATES:
                break
            survivors = ranking[:elites]
            for column, values in zip(spare, take(parents, survivors), strict=True):
                column[: len(survivors)] = values
            children = take(spare, slice(len(survivors), None))
            if not bear(parents, ranking, False, children):
                break
            parents, spare = spare, parents
            ranking = rank(parents)
            kept.append(take(parents, ranking[ranking >= len(survivors)][:keep]))
            outcome.history.append(min(outcome.history[-1], float(parents.losses.min())))
            if len(kept) > 200:
                kept = [fittest(kept, keep)]
        best = fittest(kept, keep)
        outcome.best = take(best, best.losses < np.inf)
        return outcome
