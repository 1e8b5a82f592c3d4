"""What gefx asks of a fitness function, and the decorator that registers one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gefx.errors import PluginError
from gefx.registry.contracts import (
    MULTI_CLASS,
    ONE_CLASS,
    TASKS,
    ClassifierPlugin,
    Folds,
    Plugin,
    Scorer,
)
from gefx.registry.decorators import registering
from gefx.registry.signatures import identity


@dataclass(frozen=True)
class FitnessContext:
    """What a fitness function knows while one feature is evolved.

    labels   codes from 0; in the one-class tasks 0 is normal. A companion has -1
    earlier  the values of the features found so far, (features, cases)
    survey   the values of the random formulas that the fitness asked for, (formulas, cases)
    memo     kept from one feature to the next. A "lesson" left here, (cases, outputs), goes to the classifier
    growing  the last of `earlier` is an unfinished sum, and the candidates are terms to add to it
    """

    task: str
    labels: np.ndarray
    earlier: np.ndarray
    classifier: ClassifierPlugin
    rng: np.random.Generator
    make_folds: Callable[[], Folds]
    survey: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    memo: dict[str, Any] = field(default_factory=dict)
    growing: bool = False

    @cached_property
    def folds(self) -> Folds:
        """(train, test) rows that split no group. In the one-class tasks, only normal cases train."""
        return self.make_folds()


@dataclass(eq=False, kw_only=True)
class FitnessPlugin(Plugin):
    """A loss for candidate features: lower is better."""

    tasks: tuple[str, ...]
    batch: bool
    companions: Callable[..., Sequence[np.ndarray]] | None
    survey: int

    def scorer(self, context: FitnessContext) -> Scorer:
        """A function from finite values (candidates, cases) to a loss for each candidate."""
        with self.blamed():
            prepared: Any = self.definition(context) if self.batch else None

        def score(values: np.ndarray) -> np.ndarray:
            with self.blamed(), np.errstate(all="ignore"):
                losses = (
                    prepared(values)
                    if self.batch
                    else [float(self.definition(row, context)) for row in values]
                )
                return np.array(losses, dtype=np.float64).reshape(len(values))

        return score


def fitness(
    definition: Any = None,
    /,
    *,
    name: str | None = None,
    tasks: Sequence[str] = (ONE_CLASS, MULTI_CLASS),
    batch: bool = False,
    companions: Callable[..., Any] | None = None,
    survey: int = 0,
) -> Any:
    """Register `f(values, context) -> loss`, where `values` has one number for each case. Lower is better.

    batch: `f(context)` is called once for each feature, and returns a function from (candidates, cases)
        to (candidates,) that several threads may call.
    companions: `companions(cases, labels, rng, most)` makes up at most `most` unlabelled cases for the
        search to compute on as well. Both are lists of (channels, time) arrays.
    survey: how many random formulas to compute first, for `context.survey`.
    """
    if not set(tasks) <= set(TASKS):
        raise PluginError(f"The tasks of a fitness are a list of some of {TASKS}; got {tasks!r}.")
    return registering(
        definition,
        lambda target: FitnessPlugin(
            **identity("fitness", target, name),
            tasks=tuple(tasks),
            batch=batch,
            companions=companions,
            survey=survey,
        ),
    )
