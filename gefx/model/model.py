"""Features, a classifier and a threshold."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from gefx.compute import Formula
from gefx.data import label_key
from gefx.data.labels import encode
from gefx.errors import DataError, GefxWarning, ModelError
from gefx.model.features import Features, flatten
from gefx.model.metrics import quality
from gefx.model.reference import Reference
from gefx.model.threshold import Calibration, check_rate
from gefx.registry import MULTI_CLASS, ClassifierPlugin
from gefx.registry.contracts import State


def classifier_input(classifier: ClassifierPlugin, features: np.ndarray) -> np.ndarray:
    return features if classifier.sequences else flatten(features)


@dataclass(eq=False, repr=False)
class Model:
    """All that a fit produces.

    labels    the classes in order; in the one-class tasks, the labels that count as normal
    settings  the options and the seed that made it
    layout    how its training file was read
    run       the record of the search: `candidates`, `history`, `added` and the like
    seconds   time spent in each primitive and view. It is not saved, so that one seed gives one file
    """

    task: str
    features: Features
    labels: np.ndarray
    classifier: ClassifierPlugin | None = None
    state: State = field(default_factory=dict)
    calibration: Calibration | None = None
    false_alarm_rate: float | None = None
    reference: Reference | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    layout: dict[str, Any] = field(default_factory=dict)
    run: dict[str, Any] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"Model({self.task}, {[str(formula) for formula in self.formulas]})"

    @property
    def formulas(self) -> list[Formula]:
        return self.features.formulas

    def transform(self, X: Any, n_jobs: int | None = None) -> np.ndarray:
        """Standardised features, (cases, columns)."""
        return flatten(self.features(X, n_jobs))

    def score(self, X: Any, n_jobs: int | None = None) -> np.ndarray:
        """Probabilities (cases, classes); or a one-class score (cases,), where higher is more normal."""
        return self.score_features(self.features(X, n_jobs))

    def score_features(self, features: np.ndarray) -> np.ndarray:
        """As `score`, from standardised features. A one-class score is a distance from normal, negated."""
        if self.classifier is None:
            raise ModelError("This model holds features only, so it can transform but not score or predict.")
        scores = self.classifier.score(self.task, self.state, classifier_input(self.classifier, features))
        return scores if self.task == MULTI_CLASS else -scores

    @cached_property
    def threshold(self) -> float | None:
        """A case whose score is below this is a fault."""
        if self.calibration is None or self.false_alarm_rate is None:
            return None
        return -self.calibration.at(self.false_alarm_rate)[0]

    @property
    def supported_rate(self) -> float | None:
        """The false-alarm rate that the threshold gives. With few normal cases it is above the one asked."""
        if self.calibration is None or self.false_alarm_rate is None:
            return None
        return self.calibration.at(self.false_alarm_rate)[1]

    def need_threshold(self) -> float:
        """The threshold, or an error that says why there is none."""
        if self.threshold is None:
            raise ModelError(
                "This model has no threshold yet: its search was interrupted, "
                "or was given no false-alarm rate. "
                "It can transform and score; to predict, fit it again."
            )
        return self.threshold

    def with_false_alarm_rate(self, rate: float) -> "Model":
        """The same model with its threshold moved. Nothing is searched again."""
        if self.task == MULTI_CLASS:
            raise ModelError("A multi-class model has no false-alarm rate.")
        model = replace(self, false_alarm_rate=check_rate(rate))
        model.need_threshold()
        if model.calibration and (supported := model.calibration.at(rate)[1]) > rate + 1e-9:
            warnings.warn(
                f"{model.calibration.count} normal cases cannot support a false-alarm rate of "
                f"{rate * 100:.3g}%. "
                f"The threshold is the strictest that they can: expect {supported:.1%}.",
                GefxWarning,
                stacklevel=2,
            )
        return model

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """From scores to labels; or to +1 for normal and -1 for a fault."""
        if self.task == MULTI_CLASS:
            return self.labels[scores.argmax(axis=1)]
        return np.where(scores >= self.need_threshold(), 1, -1)

    def predict(self, X: Any, n_jobs: int | None = None) -> np.ndarray:
        return self.decide(self.score(X, n_jobs))

    def codes(self, y: Any) -> np.ndarray:
        """Each label's place in `labels`, or -1; in the one-class tasks, 0 for normal and 1 for a fault."""
        if y is None:
            raise DataError("This data has no labels to score against.")
        if not len(self.labels):
            raise DataError(
                "This model was fitted without a normal label, so say which is normal: --normal LABEL."
            )
        known = {label_key(label): place for place, label in enumerate(self.labels.tolist())}
        found, places = encode(y)
        codes = np.array([known.get(label_key(label), -1) for label in found])[places]
        return codes if self.task == MULTI_CLASS else (codes < 0).astype(np.int64)

    def evaluate(self, scores: np.ndarray, y: Any) -> dict[str, float]:
        """Accuracy; or whichever of auroc, false_alarms and faults_caught can be measured."""
        codes = self.codes(y)
        if self.task == MULTI_CLASS:
            if (codes < 0).all():
                raise DataError(
                    f"None of this data's labels is one of the model's: {self.labels.tolist()[:12]}."
                )
            return quality(self.task, scores, codes)
        figures = quality(self.task, -scores, codes) if 0 < codes.sum() < len(codes) else {}
        if self.threshold is not None:
            for name, rows in ("false_alarms", codes == 0), ("faults_caught", codes == 1):
                if rows.any():
                    figures[name] = float((scores[rows] < self.threshold).mean())
        return figures
