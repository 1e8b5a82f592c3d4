"""One engine and one cache, serving every feature of a search."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from gefx.compute.candidates import Workspace
from gefx.compute.candidates.decoding import decode
from gefx.compute.threads import in_threads
from gefx.evolution.engine import Engine, Outcome, fittest
from gefx.registry import FitnessContext
from gefx.registry.contracts import Scorer
from gefx.search.monitor import Monitor
from gefx.search.plan import Plan
from gefx.search.problem import FITNESS_FOLDS, Problem
from gefx.search.sampling import in_few_lengths, with_companions
from gefx.syntax import Node

BATCH = 250  # formulas that are surveyed, or scored again, at a time
SAME_FEATURE = 1 - 1e-9  # a correlation above this is one feature written in two ways
_THREADED_SECONDS = 0.001


def _unit(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=-1, keepdims=True)
    return centred / (np.sqrt((centred * centred).sum(axis=-1, keepdims=True)) + 1e-300)


class Session:
    """`cases` are the problem's and any companions, sorted by length. Every row of values follows them."""

    def __init__(self, problem: Problem, plan: Plan, rng: np.random.Generator, monitor: Monitor) -> None:
        self.real, self.plan, self.rng, self.threads = problem, plan, rng, monitor.threads
        problem = with_companions(in_few_lengths(problem), plan.fitness, rng)
        self.order = np.argsort(problem.cases.lengths, kind="stable")
        problem = problem.take(self.order) if problem.cases.ragged else problem
        self.cases, self.labels, self.settings = problem.cases, problem.labels, plan.search.to_dict()
        rows = max(self.settings["population"], BATCH)
        self.workspace = Workspace(
            plan.term_grammar, self.cases, rows, problem.rate,
            np.flatnonzero(self.labels >= 0), monitor.threads, monitor.heartbeat,
        )  # fmt: skip
        self.engine = Engine(plan.term_grammar.tables, self.workspace, plan.search, rows)
        self.seeds = self.founders = self.engine.starting_with(plan.term_grammar.seed_codons, rng)
        self.candidates = 0
        self.terms: list[np.ndarray] = []  # the values of each term in use; none is used twice
        self.memo: dict[str, Any] = {}
        self._threaded = False
        self._survey = self._take_survey(plan.fitness.survey)

    def _take_survey(self, count: int) -> np.ndarray:
        """The values of about `count` random formulas, which then found the search."""
        rows = [np.empty((0, len(self.cases)))]

        def note(values: np.ndarray) -> np.ndarray:
            rows.append(values.copy())
            return np.zeros(len(values))

        if count:
            search = replace(
                self.plan.search, population=BATCH, generations=(count - 1) // BATCH, fresh=1, elitism=0
            )
            engine = Engine(self.engine.tables, self.workspace, search)
            self._remember(engine.evolve(lambda bred: self._score(bred, note, False), self.rng, keep=count))
        return np.concatenate(rows)

    def _remember(self, outcome: Outcome) -> None:
        self.candidates += outcome.candidates
        if self.settings["carry"]:
            self.seeds.losses[:] = -np.inf
            self.founders = fittest(
                [self.seeds, outcome.best], len(self.seeds.losses) + self.settings["carry"]
            )

    def _score(self, bred: int, scorer: Scorer, divisible: bool) -> np.ndarray:
        values, usable, sizes = self.workspace.evaluate(bred)
        started, losses = time.perf_counter(), np.full(bred, np.inf)
        values = values if usable.all() else values[usable]
        if divisible and self._threaded and len(values) > 1:
            pieces = np.array_split(values, min(len(values), self.threads))
            losses[usable] = np.concatenate(list(in_threads(scorer, pieces, self.threads)))
        elif len(values):
            losses[usable] = scorer(values)
        self._threaded |= divisible and self.threads > 1 and time.perf_counter() - started > _THREADED_SECONDS
        self.workspace.make_room()
        return losses + self.settings["size_penalty"] * (sizes - 1)

    def scorer(self, earlier: np.ndarray, growing: bool) -> Scorer:
        """The fitness, given the values of the features so far."""
        fold_rng, fitness_rng = self.rng.spawn(2)
        place = np.argsort(self.order)

        def folds() -> list[tuple[np.ndarray, np.ndarray]]:
            return [
                (place[train], place[test])
                for train, test in self.real.fitness_folds(FITNESS_FOLDS, fold_rng)
            ]

        task, classifier = self.real.task, self.plan.classifier
        context = FitnessContext(
            task, self.labels, earlier, classifier, fitness_rng, folds, self._survey, self.memo, growing
        )
        return self.plan.fitness.scorer(context)

    def evolve(
        self, scorer: Scorer, earlier: np.ndarray, winners: int, proceed: Callable[[int], bool]
    ) -> tuple[list[tuple[Node, np.ndarray]], list[float]]:
        """The best formulas that repeat none of `earlier`, with values; and each generation's best loss."""
        keep = max(self.settings["carry"], 50 * len(earlier), winners)
        outcome = self.engine.evolve(
            lambda bred: self._score(bred, scorer, self.plan.fitness.batch),
            self.rng,
            self.founders,
            keep,
            proceed,
        )
        self._remember(outcome)
        return list(islice(self._novel(outcome, earlier), winners)), outcome.history

    def _novel(self, outcome: Outcome, earlier: np.ndarray) -> Iterator[tuple[Node, np.ndarray]]:
        real = self.labels >= 0
        known = _unit(earlier[:, real])
        for row in range(len(outcome.best.losses)):
            self.engine.read(outcome.best, row)
            values = self.workspace.evaluate(1)[0][0].copy()
            if (
                np.ptp(values[real]) > 0
                and (np.abs((known * _unit(values[real])).sum(axis=1)) < SAME_FEATURE).all()
            ):
                yield decode(self.workspace, 0), values
