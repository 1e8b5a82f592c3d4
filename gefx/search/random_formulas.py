"""What a grammar gives with no selection at all."""

from dataclasses import replace

import numpy as np

from gefx.search.plan import Plan
from gefx.search.problem import Problem
from gefx.search.sampling import sample_rows
from gefx.syntax import Node

_BATCH = 250


def random_formulas(
    problem: Problem, plan: Plan, count: int, rng: np.random.Generator
) -> list[tuple[Node, np.ndarray]]:
    """Up to `count` random formulas that are valid and vary, each with the values that a search would see.

    They are distinct within a batch only, so their odds are close to the grammar's. The values are for
    the problem's cases in order, if the search would take them all.
    """
    from gefx.compute.candidates import Workspace
    from gefx.compute.candidates.decoding import decode
    from gefx.evolution.engine import Engine

    rows = sample_rows(problem, np.arange(len(problem.labels)), plan.search.to_dict()["max_cases"], rng)
    order = np.argsort(problem.cases.lengths[rows], kind="stable")
    workspace = Workspace(plan.grammar, problem.cases.take(rows[order]), _BATCH, problem.rate)
    engine = Engine(
        plan.grammar.tables,
        workspace,
        replace(plan.search, population=max(2, min(count, _BATCH)), generations=0),
    )
    found: list[tuple[Node, np.ndarray]] = []

    def collect(bred: int) -> np.ndarray:
        values, usable, _ = workspace.evaluate(bred)
        found.extend(
            (decode(workspace, row), values[row, np.argsort(order)])
            for row in np.flatnonzero(usable).tolist()
        )
        workspace.make_room()
        return np.zeros(bred)

    for _ in range(4 + 4 * count // _BATCH):
        if len(found) < count:
            engine.evolve(collect, rng)
    return found[:count]
