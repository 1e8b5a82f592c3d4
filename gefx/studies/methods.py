"""The methods of a comparison, by name."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gefx.data import Dataset
from gefx.evolution import Search
from gefx.search import Problem, Settings, fit_model, make_problem
from gefx.studies import dtw, segments
from gefx.studies.fixed_features import FixedFeatures, catch22, primitives
from gefx.studies.scoring import Method, Outcome, Report, Task


def _problem(train: Dataset, task: Task) -> Problem:
    problem = make_problem(train, list(task.normal) or "auto")
    # A fold of ragged data may hold one length by chance, and must still score the others.
    return replace(problem, cases=replace(problem.cases, series=train.X))


def evolved(
    train: Dataset, test: Dataset, tasks: Sequence[Task], settings: Settings, report: Report
) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for task in tasks:
        model = fit_model(
            _problem(train, task),
            replace(settings, false_alarm_rate=None, features_only=False),
            lambda stage, done: report((len(outcomes) + done) / len(tasks)),
        )
        scores = model.score(test, settings.n_jobs)
        score = task.score(-scores if task.normal else model.decide(scores), test.y)
        size = np.mean([formula.size for formula in model.formulas])
        outcomes.append(Outcome(score, len(model.features.names), f"{size:.1f} primitives a formula"))
    return outcomes


def random_search(
    train: Dataset, test: Dataset, tasks: Sequence[Task], settings: Settings, report: Report
) -> list[Outcome]:
    """The same grammar, fitness, classifier and number of generations, with every child drawn at random."""
    assert isinstance(settings.search, Search | None)
    search = Search(fresh=1).over(settings.search or Search())
    return evolved(train, test, tasks, replace(settings, search=search), report)


_SEGMENTS = {"whole": segments.whole_series, "five": segments.five_segments, "change": segments.change_points}
METHODS: dict[str, Method] = {
    "gefx": evolved,
    "random": random_search,
    **{
        f"{describe.__name__}-{name}": FixedFeatures(describe, segment)
        for describe in (primitives, catch22)
        for name, segment in _SEGMENTS.items()
    },
    "dtw": dtw.nearest_by_dtw,
}


def warm_up(name: str, train: Dataset, task: Task, settings: Settings) -> None:
    """Import and compile what a method needs, so that its time is that of its work."""
    first = train.X[0][:, :20]
    if name == "dtw":
        dtw.distances(Dataset([first, first]), None, 1)
    elif isinstance(method := METHODS[name], FixedFeatures):
        import ruptures  # noqa: F401
        import sklearn.preprocessing  # noqa: F401

        method.describe([first[0]])
    else:
        brief = Search(population=100, generations=1)
        fit_model(_problem(train, task), replace(settings, n_features=1, search=brief, features_only=True))
