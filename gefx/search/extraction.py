"""One feature after another, each evolved in the knowledge of those before it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from gefx.compute import Formula, Program
from gefx.errors import DataError
from gefx.search.monitor import Deadline, Monitor
from gefx.search.plan import Plan
from gefx.search.problem import Problem
from gefx.search.sampling import sample_rows
from gefx.search.sums import added, best_weight
from gefx.syntax import Node, simplify, to_text

if TYPE_CHECKING:
    from gefx.search.session import Session

FINALISTS = 3  # for each further term of a sum


@dataclass
class Found:
    """A feature. `history` is its best loss in each generation, and `seconds` the plugins' time so far.

    `lesson` holds the values of all the features so far on the search's own cases, (cases, features),
    and what the fitness wants the classifier to say of those cases.
    """

    tree: Node
    history: list[float] = field(default_factory=list)
    candidates: int = 0
    seconds: Counter[str] = field(default_factory=Counter)
    lesson: tuple[np.ndarray, np.ndarray] | None = None


def _next_feature(
    session: Session, earlier: np.ndarray, count: int, deadline: Deadline, monitor: Monitor
) -> tuple[Found, np.ndarray] | None:
    """The best formula that is not yet a feature, and its values. A further term must pay for its size."""
    terms, penalty = session.plan.terms, session.settings["size_penalty"]

    def evolve(
        term: int, known: np.ndarray, winners: int
    ) -> tuple[list[tuple[Node, np.ndarray]], list[float]]:
        limit = Deadline(deadline.share(1 / (terms - term)))

        def proceed(generation: int) -> bool:
            done = (term + (generation + 1) / (session.settings["generations"] + 1)) / terms
            monitor.report(f"feature {len(earlier) + 1} of {count}", (len(earlier) + done) / count)
            return not limit.passed

        return session.evolve(
            session.scorer(known, True) if term else scorer,
            np.vstack([known, *session.terms]),
            winners,
            proceed,
        )

    scorer = session.scorer(earlier, False)
    winners, history = evolve(0, earlier, 1)
    if not winners:
        return None
    (tree, values), loss = winners[0], float(scorer(winners[0][1][None])[0])
    session.terms.append(values)
    for term in range(1, terms):
        winners, further = evolve(term, np.vstack([earlier, values]), FINALISTS)
        tries = [best_weight(values, other, scorer) for _, other in winners]
        history += [history[-1]] * len(further)
        if not tries or min(tries)[0] >= loss - penalty:
            break
        (loss, weight), (other_tree, other) = min(tries), winners[tries.index(min(tries))]
        tree, values = added(tree, weight, other_tree), values + weight * other
        session.terms.append(other)
        history[-1] = loss + penalty * (Formula(tree).size - 1)
    tree = simplify(tree) if session.plan.preset.simplifies else tree
    return Found(tree, history, session.candidates, session.workspace.seconds), values


def evolve_features(
    problem: Problem, rows: np.ndarray, plan: Plan, count: int, rng: np.random.Generator, monitor: Monitor
) -> Iterator[Found]:
    """The plan's kept formulas, then evolved ones, up to `count` in all; fewer if the grammar runs out.

    Only `rows` of the problem are looked at. The first features do not depend on `count`.
    """
    from gefx.search.session import Session

    yield from map(Found, plan.kept)
    if count <= len(plan.kept):
        return
    deadline = Deadline(monitor.seconds)
    monitor.report(f"feature {len(plan.kept) + 1} of {count}", len(plan.kept) / count)
    sample = sample_rows(problem, rows, plan.search.to_dict()["max_cases"], rng)
    session = Session(
        problem if len(sample) == len(problem.labels) else problem.take(sample), plan, rng, monitor
    )
    earlier = Program(plan.kept, problem.cases.channels, problem.rate)(session.cases).T
    for tree, values in zip(plan.kept, earlier, strict=True):
        if not np.isfinite(values).all():
            raise DataError(f"{to_text(tree)} is not finite for every case, so it cannot be kept.")
    while len(earlier) < count:
        share = Deadline(deadline.share(1 / (count - len(earlier))))
        if (result := _next_feature(session, earlier, count, share, monitor)) is None:
            break
        session.candidates, earlier = 0, np.vstack([earlier, result[1]])
        if "lesson" in session.memo:
            result[0].lesson = earlier.T, session.memo["lesson"]
        yield result[0]
    if not len(earlier):
        raise DataError(
            f'No formula of the grammar "{plan.grammar_name}" is valid, finite and varies among these cases. '
            "Are the cases all alike, or too short for its windows and primitives?"
        )
