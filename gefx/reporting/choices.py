"""What the searches chose, beside what their grammar gives with no selection."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gefx.compute import Formula
from gefx.data import Cases
from gefx.errors import GefxWarning, ModelError, SettingsError
from gefx.model import Model
from gefx.model.extents import TIME, Extent, extent_of
from gefx.registry.checking import calls_in
from gefx.syntax import Binary, Call, Name, Node, Number, simplify, walk

KINDS = ("primitive", "operator", "view", "channel")
RANDOM_FORMULAS = 2_000
_PROBE_CASES = 10


@dataclass(frozen=True)
class Look:
    """A series that a primitive is given, and where it lies."""

    call: Call
    series: Node
    extent: Extent


def looks_of(tree: Node, points: int, rate: float | None) -> list[Look]:
    """Everything that a formula looks at in a case of so many points."""
    return [
        Look(call, series, extent_of(series, points, rate, function.min_length))
        for call, function in calls_in(tree)
        if function.kind == "primitive"
        for series in call.arguments[: function.channels]
    ]


def chosen_formulas(model: Model) -> list[Node]:
    """What this search and its repeats found. Formulas that the user supplied are no choice of theirs."""
    kept = len(model.settings.get("keep") or ())
    runs = [model.formulas, *([Formula(text) for text in run] for run in model.run.get("repeats", ()))]
    return [formula.tree for run in runs for formula in run[kept:]]


def unselected_formulas(model: Model, cases: Cases) -> list[Node]:
    """Random formulas of the model's grammar, valid on this data."""
    from gefx.search import Problem, Settings, make_plan
    from gefx.search.random_formulas import random_formulas

    if model.features.sliding:
        raise ModelError("Sliding features cover the whole series, and are not counted against a grammar.")
    cases = cases.take(np.unique(np.linspace(0, len(cases) - 1, _PROBE_CASES).astype(int)))
    problem = Problem(
        model.task, cases, np.zeros(len(cases), dtype=np.int64), model.labels, rate=model.features.rate
    )
    asked = {name: model.settings[name] for name in ("preset", "grammar", "packs", "search", "seed")}
    with warnings.catch_warnings(action="ignore", category=GefxWarning):  # the fit gave them already
        plan = make_plan(problem, Settings.from_dict(asked))
    trees = [tree for tree, _ in random_formulas(problem, plan, RANDOM_FORMULAS, np.random.default_rng(0))]
    return [simplify(tree) for tree in trees] if plan.preset.simplifies else trees


def _uses(tree: Node, kind: str) -> list[str]:
    if kind == "channel":
        return [node.name for node in walk(tree) if isinstance(node, Name)]
    if kind == "operator":  # a weight is part of its term
        operations = (node for node in walk(tree) if isinstance(node, Binary))
        return [
            node.operator for node in operations if node.operator != "*" or not isinstance(node.left, Number)
        ]
    calls = [call for call, function in calls_in(tree) if function.kind == "primitive"]
    if kind == "primitive":
        return [call.name for call in calls]
    return [name for call in calls for name in [view.name for view, _ in calls_in(call)[1:]] or ["(none)"]]


def shares(trees: Sequence[Node], kind: str) -> dict[str, float]:
    """Each primitive's, operator's, view's or channel's share of all uses, the largest first."""
    if kind not in KINDS:
        raise SettingsError(f"kind must be one of {', '.join(KINDS)}; got {kind!r}.")
    counts = Counter(name for tree in trees for name in _uses(tree, kind))
    return {name: count / counts.total() for name, count in counts.most_common()}


def coverage(trees: Sequence[Node], points: int, rate: float | None) -> np.ndarray:
    """For each point in time, the share of windows that hold it. Each formula counts once, however long."""
    steps, counted = np.zeros(points + 1), 0
    for tree in trees:
        extents = [look.extent for look in looks_of(tree, points, rate) if look.extent.axis == TIME]
        counted += bool(extents)
        for extent in extents:
            steps[min(round(extent.start), points)] += 1 / len(extents)
            steps[min(round(extent.stop), points)] -= 1 / len(extents)
    return steps.cumsum()[:-1].clip(0) / max(counted, 1)
