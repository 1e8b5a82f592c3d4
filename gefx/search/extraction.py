"""One feature after another, each evolved in the knowledge of those before it."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from gefx.compute import Program
from gefx.compute.threads import in_threads
from gefx.errors import DataError
from gefx.registry import NORMAL_ONLY, FitnessContext
from gefx.search.monitor import Deadline, Monitor
from gefx.search.plan import Plan
from gefx.search.problem import Problem
from gefx.search.sampling import sample_rows, with_decoys
from gefx.syntax import Node, simplify, to_text

FITNESS_FOLDS = 3
_THREADED_SECONDS = 0.002


@dataclass
class Found:
    """A feature. `history` is the best loss in each generation, and `seconds` the plugins' time so far."""

    tree: Node
    history: list[float] = field(default_factory=list)
    candidates: int = 0
    seconds: Counter[str] = field(default_factory=Counter)


class _Search:
    def __init__(self, problem: Problem, plan: Plan, rng: np.random.Generator, monitor: Monitor) -> None:
        from gefx.compute.candidates import Workspace
        from gefx.evolution.engine import Engine

        problem = with_decoys(problem, plan.fitness, rng)
        if problem.cases.ragged:
            problem = problem.take(np.argsort(problem.cases.lengths, kind="stable"))
        self.problem, self.plan, self.rng, self.monitor = problem, plan, rng, monitor
        self.settings = plan.search.to_dict()
        donors = np.flatnonzero(problem.labels == 0) if problem.task == NORMAL_ONLY else None
        self.workspace = Workspace(
            plan.grammar,
            problem.cases,
            self.settings["population"],
            problem.rate,
            donors,
            monitor.threads,
            monitor.heartbeat,
        )
        self.engine = Engine(plan.grammar.tables, self.workspace, plan.search)
        self.seeds = self.founders = self.engine.starting_with(plan.grammar.seed_codons, rng)
        self.trees = list(plan.kept)
        self.earlier = Program(plan.kept, problem.cases.channels, problem.rate)(problem.cases).T
        for tree, values in zip(plan.kept, self.earlier, strict=True):
            if not np.isfinite(values).all():
                raise DataError(f"{to_text(tree)} is not finite for every case, so it cannot be kept.")
        self._threaded = False

    def next_feature(self, count: int, deadline: Deadline) -> Found | None:
        """The best formula that is not yet a feature, if there is one."""
        from gefx.compute.candidates.decoding import decode
        from gefx.evolution.engine import fittest

        problem, workspace, number = self.problem, self.workspace, len(self.trees)
        fold_rng, fitness_rng = self.rng.spawn(2)
        context = FitnessContext(
            problem.task, problem.labels, self.earlier, self.plan.classifier, fitness_rng,
            lambda: problem.fitness_folds(FITNESS_FOLDS, fold_rng),
        )  # fmt: skip
        scorer = self.plan.fitness.scorer(context)

        def score(rows: int) -> np.ndarray:
            values, usable, sizes = workspace.evaluate(rows)
            started, losses = time.perf_counter(), np.full(rows, np.inf)
            values = values if usable.all() else values[usable]
            if self._threaded and len(values) > 1:
                pieces = np.array_split(values, min(len(values), 2 * self.monitor.threads))
                losses[usable] = np.concatenate(list(in_threads(scorer, pieces, self.monitor.threads)))
            elif len(values):
                losses[usable] = scorer(values)
            slow = time.perf_counter() - started > _THREADED_SECONDS
            self._threaded |= slow and self.monitor.threads > 1 and self.plan.fitness.batch
            workspace.make_room()
            return losses + self.settings["size_penalty"] * (sizes - 1)

        def proceed(generation: int) -> bool:
            done = (number + (generation + 1) / (self.settings["generations"] + 1)) / count
            self.monitor.report(f"feature {number + 1} of {count}", done)
            return not deadline.passed

        self.monitor.report(f"feature {number + 1} of {count}", number / count)
        outcome = self.engine.evolve(
            score, self.rng, self.founders, max(self.settings["carry"], number + 1), proceed
        )
        if self.settings["carry"]:
            self.founders = fittest(
                [self.seeds, outcome.best], len(self.seeds.losses) + self.settings["carry"]
            )
        for row in range(len(outcome.best.losses)):
            self.engine.read(outcome.best, row)
            values = workspace.evaluate(1)[0]
            if not (self.earlier == values).all(axis=1).any():
                self.earlier = np.vstack([self.earlier, values])
                tree = decode(workspace, 0)
                self.trees.append(simplify(tree) if self.plan.preset.simplifies else tree)
                return Found(self.trees[-1], outcome.history, outcome.candidates, workspace.seconds)
        return None


def evolve_features(
    problem: Problem, rows: np.ndarray, plan: Plan, count: int, rng: np.random.Generator, monitor: Monitor
) -> Iterator[Found]:
    """The plan's kept formulas, then evolved ones, up to `count` in all; fewer if the grammar runs out.

    Only `rows` of the problem are looked at. The first features do not depend on `count`.
    """
    yield from map(Found, plan.kept)
    if count <= len(plan.kept):
        return
    deadline = Deadline(monitor.seconds)
    sample = sample_rows(problem, rows, plan.search.to_dict()["max_cases"], rng)
    search = _Search(
        problem if len(sample) == len(problem.labels) else problem.take(sample), plan, rng, monitor
    )
    for number in range(len(plan.kept), count):
        if (found := search.next_feature(count, Deadline(deadline.share(1 / (count - number))))) is not None:
            yield found
        elif number:
            return
        else:
            raise DataError(
                f'No formula of the grammar "{plan.grammar_name}" is valid, finite and varies among these cases. '
                "Are the cases all alike, or too short for its windows and primitives?"
            )
