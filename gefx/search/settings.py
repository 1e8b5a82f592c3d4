"""Everything that a user can ask of a fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from gefx.compute import Formula
from gefx.compute.threads import thread_count
from gefx.errors import SettingsError, suggest
from gefx.evolution import Search
from gefx.model.threshold import check_rate

MAX_FEATURES = 200


def _listed(name: str, value: Any, kinds: Any) -> tuple[Any, ...]:
    items = () if value is None else tuple(value) if isinstance(value, list | tuple) else (value,)
    if not all(isinstance(item, kinds) for item in items):
        raise SettingsError(f"{name} must be text, or a list of texts; got {value!r}.")
    return items


@dataclass(frozen=True)
class Settings:
    """None leaves a choice to the preset. The estimators' docstrings say what each means.

    `false_alarm_rate=None` spares the work of calibrating, and `features_only` that of the classifier too.
    """

    n_features: int | str | None = None
    normal: Any = "auto"
    preset: str = "default"
    grammar: Any = None
    fitness: str | None = None
    classifier: Any = None
    search: Search | Mapping[str, Any] | None = None
    seed: int | None = None
    n_jobs: int | None = None
    false_alarm_rate: float | None = 0.05
    packs: Sequence[str] = ()
    keep: Sequence[str | Formula] = ()
    start_from: Sequence[str | Formula] = ()
    time_limit: float | None = None
    windows: Mapping[str, Any] | None = None
    features_only: bool = False

    def __post_init__(self) -> None:
        count, limit = self.n_features, self.time_limit
        counted = (
            isinstance(count, Integral) and not isinstance(count, bool) and 1 <= int(count) <= MAX_FEATURES
        )
        if not (counted or count is None or count == "auto"):
            raise SettingsError(
                f'n_features must be a whole number from 1 to {MAX_FEATURES}, or "auto"; got {count!r}.'
            )
        if self.seed is not None and not (isinstance(self.seed, Integral) and self.seed >= 0):
            raise SettingsError(f"The seed must be a whole number from 0; got {self.seed!r}.")
        if limit is not None and not (isinstance(limit, Real) and limit > 0):
            raise SettingsError(f"time_limit must be a positive number of seconds; got {limit!r}.")
        if not isinstance(self.search, Search | Mapping | None):
            raise SettingsError(f"search must be a gefx.Search; got {self.search!r}.")
        if not isinstance(self.windows, Mapping | None):
            raise SettingsError(f'windows must be like {{"length": 20, "stride": 10}}; got {self.windows!r}.')
        if self.false_alarm_rate is not None:
            check_rate(self.false_alarm_rate)
        thread_count(self.n_jobs)
        object.__setattr__(self, "packs", _listed("packs", self.packs, str))
        for name in "keep", "start_from":
            object.__setattr__(self, name, _listed(name, getattr(self, name), str | Formula))
        if isinstance(self.search, Mapping):
            object.__setattr__(self, "search", Search.from_dict(dict(self.search)))

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Settings":
        """As the constructor, with a clear message for a mistyped name."""
        known = [field.name for field in fields(cls)]
        for name in values.keys() - set(known):
            raise SettingsError(f'There is no setting "{name}".{suggest(name, known)}')
        return cls(**values)
