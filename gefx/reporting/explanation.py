"""Why one case got its result."""

import textwrap
from dataclasses import asdict, dataclass
from html import escape
from typing import Any

import numpy as np

from gefx.model.words import joined
from gefx.reporting.reasons import Reason, deviations, reasons_for, supports
from gefx.reporting.subject import Subject

MOST_SHOWN = 5
_WIDTH = 100


@dataclass(frozen=True, repr=False)
class Explanation:
    """Print it to read it.

    case        the id; `label` is the data's own, if it has one
    prediction  "normal" or "fault", or a class; None where the model has no threshold
    score       higher is more normal; for a classifier, the probability of the prediction
    reasons     a `Reason` for each feature, the weightiest first
    nearest     the id of the nearest normal case, or case of the predicted class, in `compared_with`;
                `nearest_distance` is in standard deviations of the features
    """

    case: str
    label: Any
    prediction: Any
    score: float | None
    threshold: float | None
    runner_up: Any
    runner_up_score: float | None
    reasons: list[Reason]
    nearest: str | None
    nearest_distance: float | None
    compared_with: str

    def to_dict(self) -> dict[str, Any]:
        """Plain values, for JSON."""
        return asdict(self)

    @property
    def verdict(self) -> str:
        """The result, in a line."""
        name = f'Case "{self.case}"' + ("" if self.label is None else f' (labelled "{self.label}")')
        if self.runner_up is not None:
            return (
                f'{name} is predicted "{self.prediction}", with probability {self.score:.2f}. '
                f'The runner-up is "{self.runner_up}", with {self.runner_up_score:.2f}.'
            )
        if self.prediction is None:
            scored = "has no score" if self.score is None else f"scores {self.score:.4g}"
            return f"{name} {scored}. The model has no threshold."
        result, side = (
            ("is a fault", "below") if self.prediction == "fault" else ("looks normal", "not below")
        )
        return f"{name} {result}: its score, {self.score:.4g}, is {side} the threshold, {self.threshold:.4g}."

    @property
    def leading(self) -> list[Reason]:
        """The few reasons worth reading."""
        if self.runner_up is None:
            return [reason for reason in self.reasons if reason.out_of_range][:MOST_SHOWN] or self.reasons[:3]
        least = max(0.05 * (self.reasons[0].support or 0), 1e-9)
        favouring = [reason for reason in self.reasons if (reason.support or 0) >= least][:MOST_SHOWN]
        return favouring + [reason for reason in self.reasons[-1:] if (reason.support or 0) <= -least]

    @property
    def summary(self) -> str:
        """What the reasons add up to."""
        if self.runner_up is not None:
            return f'What favoured "{self.prediction}" over "{self.runner_up}":'
        outside = [reason.feature for reason in self.reasons if reason.out_of_range]
        if not outside:
            jointly = " It is their combination that is unusual." * (self.prediction == "fault")
            return f"Every feature is within its usual range.{jointly}"
        verb = "is out of its" if len(outside) == 1 else "are out of their"
        return f"{len(outside)} of {len(self.reasons)} features {verb} usual range: {joined(outside)}."

    @property
    def neighbour(self) -> str:
        """The nearest case, in a line."""
        kind = "normal case" if self.runner_up is None else f'case of "{self.prediction}"'
        if self.nearest_distance is None:
            return f"There is no other {kind} in {self.compared_with} to compare with."
        return (
            f'The nearest {kind} in {self.compared_with} is "{self.nearest}", '
            f"{deviations(self.nearest_distance)} away."
        )

    def evidence(self, reason: Reason) -> str:
        """A feature's value beside what is usual."""
        if reason.rival is None:
            return reason.standing
        return (
            f'{reason.number(reason.value)}, where "{self.prediction}" usually has '
            f'{reason.between(reason.usual)}, and "{self.runner_up}" has {reason.between(reason.rival)} '
            f"({reason.support:+.2f} to the lead)"
        )

    def __str__(self) -> str:
        lines = [self.verdict, self.summary]
        for reason in self.leading:
            formula = textwrap.shorten(reason.formula, 4 * _WIDTH, placeholder=" ...")
            parts = [reason.sentence, formula, self.evidence(reason)]
            body = [line for part in parts for line in textwrap.wrap(part, _WIDTH, subsequent_indent="  ")]
            lines += ["", f"{reason.feature:<5}" + "\n     ".join(body)]
        return "\n".join([*lines, "", self.neighbour])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"


def most_doubtful(subject: Subject) -> np.ndarray:
    """Rows, starting with the least normal case; for a classifier, with the narrowest lead."""
    if subject.model.classifier is None and subject.detects:
        return np.argsort(-np.square(subject.standardised).reshape(len(subject.ids), -1).sum(axis=1))
    if subject.detects:
        return np.argsort(subject.scores, kind="stable")
    return np.argsort(np.diff(np.sort(subject.scores)[:, -2:])[:, 0], kind="stable")


def explain_row(subject: Subject, row: int) -> Explanation:
    """The explanation of the case at this position."""
    model, examples = subject.model, subject.examples
    case = model.features(subject.cases.take(np.array([row])))[0]
    distances = np.sqrt(np.square(examples.features - case).reshape(len(examples.ids), -1).sum(axis=1))
    others = (distances > 1e-6) | (examples.ids != subject.ids[row])  # a case is not its own neighbour
    chosen, prediction, score, runner_up, second, rivals, support = 0, None, None, None, None, None, None
    if not subject.detects:
        chances, labels = model.score_features(case[None])[0], model.labels.tolist()
        chosen = int(chances.argmax())
        nearness = [distances[examples.codes == code].min(initial=np.inf) for code in range(len(labels))]
        rival = next(int(code) for code in np.lexsort((nearness, -chances)) if code != chosen)
        prediction, score = labels[chosen], float(chances[chosen])
        runner_up, second = labels[rival], float(chances[rival])
        rivals = examples.features[others & (examples.codes == rival)]
        support = supports(model, case, rivals, chosen, rival)
    elif model.classifier is not None:
        score = float(model.score_features(case[None])[0])
        prediction = None if model.threshold is None else "fault" if score < model.threshold else "normal"
    alike = examples.codes == chosen
    nearest = min(np.flatnonzero(alike & others), key=lambda place: distances[place], default=None)
    return Explanation(
        case=str(subject.ids[row]),
        label=None if subject.data.y is None else np.asarray(subject.data.y)[[row]].tolist()[0],
        prediction=prediction,
        score=score,
        threshold=model.threshold,
        runner_up=runner_up,
        runner_up_score=second,
        reasons=reasons_for(model, case, examples.features[alike], rivals, support),
        nearest=None if nearest is None else str(examples.ids[nearest]),
        nearest_distance=None if nearest is None else float(distances[nearest]),
        compared_with=examples.source,
    )


def explain(model: Any, data: Any, case: Any = None) -> Explanation:
    """Say why a case got its result: which features are out of range, or what favoured its class.

    `model` is a fitted estimator, a Model or a model file, and `data` a Dataset, a data file or series.
    `case` is an id, or a position from 0 where there are no ids. By default it is the least normal case,
    or the one that a classifier is least sure of.
    """
    subject = Subject.of(model, data)
    return explain_row(subject, int(most_doubtful(subject)[0]) if case is None else subject.row_of(case))
