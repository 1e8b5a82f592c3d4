"""A model and some data: what explanations and plots are made from, each part worked out once."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gefx.data import Dataset, label_key, read, stratified_sample
from gefx.data.labels import encode
from gefx.data.names import listing
from gefx.errors import DataError, SettingsError, suggest
from gefx.model import Model
from gefx.model.reference import MAX_EXAMPLES
from gefx.registry import MULTI_CLASS
from gefx.reporting.choices import unselected_formulas
from gefx.reporting.models import as_model
from gefx.syntax import Node

MOST_GROUPS = 12
USUAL = (2.5, 97.5)  # percentiles


@dataclass(frozen=True)
class Group:
    """Cases that are drawn together. `place` sets their colour."""

    name: str
    rows: np.ndarray
    place: int
    normal: bool = False


@dataclass(frozen=True)
class Examples:
    """Cases to compare with: ids, label codes (0 is normal for a detector) and standardised features."""

    ids: np.ndarray
    codes: np.ndarray
    features: np.ndarray
    source: str


def per_formula(values: np.ndarray) -> np.ndarray:
    """(cases, formulas): sliding features are averaged over their windows."""
    return values if values.ndim == 2 else values.mean(axis=2)


class Subject:
    def __init__(self, model: Model, data: Dataset) -> None:
        self.model, self.data, self.features = model, data, model.features
        self.cases = model.features.cases(data)
        self.detects = model.task != MULTI_CLASS
        self.remembers = model.reference is not None and len(model.reference.ids) > 0
        if data.y is not None and np.shape(data.y) != (len(self.cases),):
            raise DataError(
                f"There are {len(self.cases)} cases, but the labels have shape {np.shape(data.y)}."
            )

    @classmethod
    def of(cls, model: Any, data: Any, y: Any = None) -> "Subject":
        """`data` is a Dataset, the path of a data file, or series in any form that estimators take."""
        if isinstance(data, Subject):
            return data
        model = as_model(model)
        if isinstance(data, str | os.PathLike):
            data = read(data, layout={"length": model.features.length} | model.layout)
        elif not isinstance(data, Dataset):
            data = Dataset(data, ids=np.asarray(data.index) if hasattr(data, "iloc") else None)
        return cls(model, data if y is None else replace(data, y=np.asarray(y)))

    @cached_property
    def raw(self) -> np.ndarray:
        return self.features.raw(self.cases)

    @cached_property
    def standardised(self) -> np.ndarray:
        return self.features.standardise(self.raw)

    @cached_property
    def scores(self) -> np.ndarray:
        return self.model.score_features(self.standardised)

    @cached_property
    def ids(self) -> np.ndarray:
        """As text. Cases without ids go by their position from 0."""
        return np.asarray(np.arange(len(self.cases)) if self.cases.ids is None else self.cases.ids).astype(
            str
        )

    @cached_property
    def codes(self) -> np.ndarray | None:
        """As `Model.codes`; None if the data's labels are missing or mean nothing to the model."""
        if self.data.y is None or not len(self.model.labels):
            return None
        codes = self.model.codes(self.data.y)
        return codes if self.detects or (codes >= 0).any() else None

    @cached_property
    def decisions(self) -> np.ndarray | None:
        """The predictions, as codes; None if the model makes none."""
        if self.model.classifier is None or (self.detects and self.model.threshold is None):
            return None
        return (
            (self.model.decide(self.scores) < 0).astype(int) if self.detects else self.scores.argmax(axis=1)
        )

    @cached_property
    def trained_on(self) -> float | None:
        """The share of the cases that the model was trained on, if it can tell."""
        return self.model.reference.share_trained_on(self.cases) if self.model.reference else None

    @cached_property
    def all_groups(self) -> list[Group]:
        """By label, with a detector's normal labels together and first; without labels, by prediction."""
        rows = np.arange(len(self.cases))
        if self.data.y is not None:
            normal = self.codes == 0 if self.detects and self.codes is not None else rows < 0
            names, codes = encode(self.data.y)
            found = [(str(name), rows[(codes == code) & ~normal]) for code, name in enumerate(names)]
            found = [("normal", rows[normal])] * self.detects + [each for each in found if len(each[1])]
        elif self.decisions is not None:
            outcomes = (
                ["looks normal", "alarm"] if self.detects else [f"predicted {n}" for n in self.model.labels]
            )
            found = [(name, rows[self.decisions == code]) for code, name in enumerate(outcomes)]
        else:
            return [Group("all cases", rows, 0)]
        groups = [Group(*each, place, self.detects and not place) for place, each in enumerate(found)]
        return [group for group in groups if len(group.rows)]

    @cached_property
    def groups(self) -> list[Group]:
        """As many as can be told apart in a plot: normal, and the largest."""
        if len(self.all_groups) <= MOST_GROUPS:
            return self.all_groups
        kept = sorted(self.all_groups, key=lambda group: (not group.normal, -len(group.rows)))[:MOST_GROUPS]
        return [
            replace(group, place=place) for place, group in enumerate(sorted(kept, key=lambda g: g.place))
        ]

    @cached_property
    def examples(self) -> Examples:
        """The training cases that the model remembers; if it has none, a sample of this data."""
        if (known := self.model.reference) is not None and self.remembers:
            return Examples(known.ids, known.labels, known.features, "the training data")
        codes = self.decisions if self.codes is None else self.codes
        codes = np.zeros(len(self.cases), dtype=int) if codes is None else codes
        rows = stratified_sample(codes + 1, MAX_EXAMPLES, np.random.default_rng(0))
        return Examples(self.ids[rows], codes[rows], self.standardised[rows], "this data")

    @cached_property
    def points(self) -> int:
        """The length of a typical case."""
        return int(np.median(self.cases.lengths))

    @cached_property
    def unselected(self) -> list[Node]:
        """Random formulas of the model's grammar."""
        return unselected_formulas(self.model, self.cases)

    def row_of(self, case: Any) -> int:
        """The position of the case with this id."""
        rows = np.flatnonzero(self.ids == str(case))
        if not len(rows):
            key = label_key(case)
            rows = np.flatnonzero([label_key(each) == key for each in self.ids.tolist()])
        if len(rows) > 1:
            raise DataError(f'{len(rows)} cases have the id "{case}". Give each an id of its own.')
        if len(rows):
            return int(rows[0])
        if self.cases.ids is None:
            raise DataError(
                f'No case "{case}". The cases have no ids, so they go by 0 to {len(self.ids) - 1}.'
            )
        raise DataError(
            f'No case "{case}".{suggest(str(case), self.ids[:5000])} The ids are {listing(self.ids, 5)}.'
        )


def feature_place(model: Model, feature: int | str) -> int:
    """The position of a feature that is given by name, such as "f1", or by position from 0."""
    names = [f"f{number + 1}" for number in range(len(model.formulas))]
    if feature not in (*names, *range(len(names))):
        raise SettingsError(f'No feature {feature!r}. Give "f1" to "{names[-1]}", or 0 to {len(names) - 1}.')
    return names.index(feature) if isinstance(feature, str) else int(feature)
