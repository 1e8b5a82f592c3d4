"""What each feature says about one case."""

import math
from dataclasses import dataclass

import numpy as np

from gefx.model import Model
from gefx.model.words import Wording, describe, windows_of
from gefx.reporting.subject import USUAL
from gefx.syntax import Name, Slice

_ORDERS = 32
_FEWEST_EXAMPLES = 3


def deviations(size: float) -> str:
    """A distance in words."""
    return (
        f"{size:{'.2g' if size < 1 or size >= 1e6 else '.1f' if size < 10 else ',.0f'}} standard deviations"
    )


@dataclass(frozen=True)
class Reason:
    """One feature of one case. Values are in the formula's own units.

    usual      the middle 95% of normal cases; for a classifier, of the predicted class
    deviation  the distance from their mean, in standard deviations, with its sign
    rival      for a classifier, the usual range of the runner-up
    support    for a classifier, its share of the change in the lead over the runner-up, from cases of the
               runner-up to this one, in probability; negative if it spoke for the runner-up
    """

    feature: str
    formula: str
    sentence: str
    windows: list[str]
    value: float
    usual: tuple[float, float]
    out_of_range: bool
    deviation: float
    rival: tuple[float, float] | None = None
    support: float | None = None

    def number(self, value: float) -> str:
        """With digits enough to see the width of the usual range."""
        width, size = self.usual[1] - self.usual[0], min(abs(value), max(map(abs, self.usual)))
        digits = min(3 + max(0, math.floor(math.log10(size / width))), 12) if size and width else 4
        return f"{float(f'{value:.{digits}g}'):.{max(digits, 6)}g}"

    def between(self, ends: tuple[float, float]) -> str:
        """A range in words."""
        return " to ".join(dict.fromkeys(map(self.number, ends)))

    @property
    def standing(self) -> str:
        """Such as: 0.69, below the usual 3.71 to 3.95 (51 standard deviations from the mean)."""
        side = "within" if not self.out_of_range else "above" if self.value > self.usual[1] else "below"
        text = f"{self.number(self.value)}, {side} the usual {self.between(self.usual)}"
        return f"{text} ({deviations(abs(self.deviation))} from the mean)" if self.out_of_range else text


def _usual(examples: np.ndarray) -> np.ndarray:
    """(low, high, mean, spread) of standardised features. With too few examples, those of all training."""
    if len(examples) < _FEWEST_EXAMPLES:
        return np.multiply.outer([-2.0, 2.0, 0.0, 1.0], np.ones(examples.shape[1:]))
    spread = examples.std(axis=0)
    return np.array(
        [*np.percentile(examples, USUAL, axis=0), examples.mean(axis=0), np.where(spread > 1e-9, spread, 1)]
    )


def supports(model: Model, case: np.ndarray, rivals: np.ndarray, chosen: int, runner_up: int) -> np.ndarray:
    """Sampled Shapley values: rival cases are turned into this one a feature at a time, in random orders.

    Each feature is credited with the rise in the chosen class's lead that its turn brings.
    """
    rng, count = np.random.default_rng(0), len(case)
    rivals = rivals if len(rivals) else np.zeros_like(case)[None]
    total = np.zeros(count)
    starts = rivals[np.resize(rng.permutation(len(rivals)), _ORDERS // 2)].repeat(2, axis=0)
    turns = np.array([rng.permutation(count) for _ in range(_ORDERS // 2)]).repeat(2, axis=0)
    turns[1::2] = count - 1 - turns[1::2]  # each order is also run backwards, which steadies the mean
    for batch in np.array_split(np.arange(_ORDERS), min(_ORDERS, count * case.size // 20_000 + 1)):
        turned = turns[batch, None, :] < np.arange(count + 1)[:, None]
        blends = np.where(turned.reshape(turned.shape + (1,) * (case.ndim - 1)), case, starts[batch, None])
        chances = model.score_features(blends.reshape(-1, *case.shape)).reshape(len(batch), count + 1, -1)
        rises = np.diff(chances[..., chosen] - chances[..., runner_up], axis=1)
        total += np.take_along_axis(rises, turns[batch], axis=1).sum(axis=0)
    return total / _ORDERS


def reasons_for(
    model: Model,
    case: np.ndarray,
    alike: np.ndarray,
    rivals: np.ndarray | None = None,
    support: np.ndarray | None = None,
) -> list[Reason]:
    """From standardised features, weightiest first. One that slides is judged in its most telling window."""
    features, usual = model.features, _usual(alike)
    rival = None if rivals is None else _usual(rivals)
    found = []
    for place, formula in enumerate(model.formulas):
        at: tuple[int, ...] = (place,)
        sentence, windows = describe(formula, features), windows_of(formula, features)
        if features.sliding:
            *_, mean, spread = (usual if rival is None else rival)[:, place]
            at = place, int(np.abs((case[place] - mean) / spread).argmax())
            first, length = at[1] * features.sliding[1], features.sliding[0]
            where = Wording(features.length, features.rate).window(Slice(Name("x"), first, first + length))
            sentence, windows = f"{sentence}; here {where}", [f"{each} {where}" for each in windows]

        def raw(value: float, place: int = place) -> float:
            return float(value * features.scale[place] + features.centre[place])

        low, high, mean, spread = (each[at] for each in usual)
        found.append(
            Reason(
                feature=f"f{place + 1}",
                formula=str(formula),
                sentence=sentence,
                windows=windows,
                value=raw(case[at]),
                usual=(raw(low), raw(high)),
                out_of_range=not low - 1e-9 <= case[at] <= high + 1e-9,
                deviation=float((case[at] - mean) / spread),
                rival=None if rival is None else (raw(rival[0, *at]), raw(rival[1, *at])),
                support=None if support is None else float(support[place]),
            )
        )
    if support is not None:
        return sorted(found, key=lambda reason: -(reason.support or 0))
    return sorted(found, key=lambda reason: (not reason.out_of_range, -abs(reason.deviation)))
