"""What a tuner may vary, and how a point of that space becomes settings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

from optuna import Trial

from gefx.errors import SettingsError, suggest
from gefx.evolution import Search
from gefx.search import Problem, Settings, make_plan
from gefx.search.sliding import EVOLVED, window_size

Values = dict[str, Any]
PLUGINS = ("grammar", "fitness", "classifier")
WINDOWS = {"window_length": "length", "window_stride": "stride"}


@dataclass(frozen=True)
class Range:
    """Every number from `low` to `high`; with `whole`, every whole number."""

    low: float
    high: float
    log: bool = False
    whole: bool = False

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def draw(self, trial: Trial, name: str) -> float:
        if self.whole:
            return trial.suggest_int(name, int(self.low), int(self.high), log=self.log)
        value = trial.suggest_float(name, self.low, self.high, log=self.log)
        return min(max(float(f"{value:.3g}"), self.low), self.high)  # more digits would only clutter the file


class Choices(list[Any]):
    """One of a few values."""

    def draw(self, trial: Trial, name: str) -> Any:
        return trial.suggest_categorical(name, self)


def _usual_ranges(defaults: Values, points: int, evolves: bool) -> dict[str, Range]:
    """Ranges around the defaults, so that they suit any preset."""
    ends: dict[str, tuple[float, float, bool]] = {}
    if evolves:
        population, generations = defaults["population"], defaults["generations"]
        ends |= {
            "population": (max(10, population // 4), min(4 * population, 20_000), True),
            "generations": (max(1, generations // 4), min(4 * generations, 10_000), True),
            "crossover": (0, 1, False),
            "mutation": (0.002, 0.3, True),
            "tournament": (2, 12, True),
            "elitism": (0, population // 5, False),
            "genome_length": (32, 400, True),
            "size_penalty": (0, max(0.03, 4 * defaults["size_penalty"]), False),
        }
    if "window_length" in defaults:
        ends["window_length"] = (4, points // 2, True)
        ends["window_stride"] = (max(1, defaults["window_stride"] // 2), points // 4, True)
    return {
        name: Range(min(low, value), max(high, value), log and value > 0, isinstance(value, int))
        for name, (low, high, log) in ends.items()
        for value in [defaults[name]]
    }


def _dimension(name: str, given: Any, default: Any) -> Range | Choices:
    if isinstance(given, list) and all(
        isinstance(choice, str if name in PLUGINS else Real) for choice in given
    ):
        return Choices(given)
    ends = (
        dict(zip(("low", "high"), given, strict=True))
        if isinstance(given, tuple) and len(given) == 2
        else given
    )
    if name not in PLUGINS and isinstance(ends, Mapping) and ends.keys() - {"log"} == {"low", "high"}:
        low, high, log = ends["low"], ends["high"], bool(ends.get("log"))
        if isinstance(low, Real) and isinstance(high, Real) and low <= high and not (log and low <= 0):
            return Range(ends["low"], ends["high"], log, isinstance(default, int))
    wanted = "names" if name in PLUGINS else "numbers, or a range with low <= high (and low > 0 if it is log)"
    raise SettingsError(f'In the space, "{name}" must be a list of {wanted}; got {given!r}.')


class Space:
    """The usual ranges, with the user's `edits` over them. An empty list takes a setting out."""

    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        edits: Mapping[str, Any] | None,
        max_candidates: int | None,
    ) -> None:
        plan = make_plan(problem, settings)
        self.settings, self._search = settings, plan.search.to_dict()
        known = self._search | {name: plan.record()[name] for name in PLUGINS}
        windows = dict(settings.windows or {})
        if plan.preset.slides:
            size = window_size(problem.cases, windows.get("length"), windows.get("stride"))
            known |= dict(zip(WINDOWS, size, strict=True))
        evolves = not plan.preset.slides or windows.get("statistics") in (EVOLVED, [EVOLVED], (EVOLVED,))
        dimensions: Values = dict(_usual_ranges(known, int(problem.cases.lengths[0]), evolves))
        if not isinstance(edits, Mapping | None):
            raise SettingsError(f'space must be like {{"population": (50, 400)}}; got {edits!r}.')
        for name, given in (edits or {}).items():
            if name not in known:
                raise SettingsError(f'There is no setting "{name}" to tune.{suggest(str(name), known)}')
            dimensions[name] = _dimension(name, [] if given is None else given, known[name])
        self.dimensions = {name: dimension for name, dimension in dimensions.items() if dimension}
        if not self.dimensions:
            raise SettingsError("The space is empty, so there is nothing to tune.")
        self.defaults, self._known = {name: known[name] for name in self.dimensions}, known
        if max_candidates is not None and not (isinstance(max_candidates, Integral) and max_candidates >= 2):
            raise SettingsError(f"max_candidates must be a whole number from 2; got {max_candidates!r}.")
        self.max_candidates = int(max_candidates or known["population"] * (known["generations"] + 1))
        self._check(problem)

    def _check(self, problem: Problem) -> None:
        """Refuse now what would stop a trial later."""
        for name, dimension in self.dimensions.items():
            for value in (dimension.low, dimension.high) if isinstance(dimension, Range) else dimension:
                settings = self.settings_at({name: value})
                if name in PLUGINS:
                    make_plan(problem, settings)
                elif name in WINDOWS:
                    window_size(problem.cases, **{WINDOWS[name]: value})

    def bounded(self, values: Values) -> Values:
        """The values, cut down so that a search scores no more candidates than allowed."""
        drawn = self._known | values
        population = min(drawn["population"], self.max_candidates)
        limits = {"population": population, "generations": self.max_candidates // population - 1}
        if "elitism" in values:
            limits["elitism"] = population // 2
        if "window_stride" in drawn:
            limits["window_stride"] = drawn["window_length"]  # a longer stride would pass over points
        return values | {name: limit for name, limit in limits.items() if drawn[name] > limit}

    def parameters_at(self, values: Values) -> Values:
        """The estimator's parameters that these values change."""
        changes = {name: values[name] for name in PLUGINS if name in values}
        if search := {name: value for name, value in values.items() if name in self._search}:
            assert isinstance(self.settings.search, Search | None)
            changes["search"] = Search(**search).over(self.settings.search or Search())
        if WINDOWS.keys() & values.keys():
            size = {key: (self._known | values)[name] for name, key in WINDOWS.items()}
            changes["windows"] = dict(self.settings.windows or {}) | size
        return changes

    def settings_at(self, values: Values) -> Settings:
        return replace(self.settings, **self.parameters_at(values))
