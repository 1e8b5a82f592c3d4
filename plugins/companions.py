"""Made-up cases for a search to compute on, beside the real ones. Each is (channels, time)."""

from collections.abc import Sequence

import numpy as np

from gefx.jit import kernel

COUNT = 400
KNOTS = 5
WARP = 0.02  # the usual shift of a knot, as a share of the length
GENTLE = 0.5  # a warp changes a case by at most this share of what cases of one class differ by
ALSO_WARPED = 0.3  # the share of mixed and spliced cases


@kernel
def _blend(
    one: np.ndarray,
    other: np.ndarray,
    shifts: np.ndarray,
    before: float,
    after: float,
    cut: float,
) -> np.ndarray:
    """`one`, bent in time by `shifts` at evenly spaced knots, with a share of `other` mixed in.

    That share passes from `before` to `after` around the fraction `cut` of the length.
    """
    (channels, points), last = one.shape, one.shape[1] - 1
    made = np.empty((channels, points))
    for t in range(points):
        time = t / (points - 1)
        knot = min(int(time * (KNOTS - 1)), KNOTS - 2)
        bent = time + shifts[knot] + (shifts[knot + 1] - shifts[knot]) * (time * (KNOTS - 1) - knot)
        place = min(max(bent, 0.0), 1.0) * last
        left, there = min(int(place), last - 1), int(time * (other.shape[1] - 1) + 0.5)
        share = before + (after - before) * min(max((time - cut) * 12 + 0.5, 0.0), 1.0)
        for channel in range(channels):
            own = one[channel, left] + (one[channel, left + 1] - one[channel, left]) * (place - left)
            made[channel, t] = own + share * (other[channel, there] - own)
    return made


def _warp(cases: Sequence[np.ndarray], labels: np.ndarray, rng: np.random.Generator) -> float:
    """WARP, or less where that would change a case more than cases of one class differ, as with spectra."""
    by_warp: list[np.ndarray] = []
    by_swap: list[np.ndarray] = []
    for row in rng.integers(len(cases), size=30):
        case, other = cases[row], cases[rng.choice(np.flatnonzero(labels == labels[row]))]
        for changes, shifts, share in (
            (by_warp, rng.normal(0, WARP, KNOTS), 0.0),
            (by_swap, np.zeros(KNOTS), 1.0),
        ):
            changes.append(np.abs(_blend(case, other, shifts, share, share, 0.5) - case).mean(axis=1))
    ratios = np.median(by_swap, axis=0) / (np.median(by_warp, axis=0) + 1e-300)
    return WARP * min(1.0, GENTLE * float(np.median(ratios)))


def blends(
    cases: Sequence[np.ndarray], labels: np.ndarray, rng: np.random.Generator, most: int
) -> list[np.ndarray]:
    """Cases among and between the real ones: warped in time, mixed with another, or spliced to another."""
    count = min(most, COUNT)
    ones, others = rng.integers(len(cases), size=(2, count))
    warped, mixed, spliced = np.arange(count) % 3 == np.arange(3)[:, None]
    shifts = (
        rng.normal(0, _warp(cases, labels, rng), (count, KNOTS))
        * (warped | (rng.random(count) < ALSO_WARPED))[:, None]
    )
    shares, leads = mixed * rng.uniform(0, 0.5, count), rng.random(count) < 0.5
    columns = shifts, shares + (spliced & leads), shares + (spliced & ~leads)
    rows = zip(ones, others, *columns, rng.uniform(0.1, 0.9, count), strict=True)
    return [_blend(cases[one], cases[other], *rest) for one, other, *rest in rows]


def _disturb(case: np.ndarray, kind: int, rng: np.random.Generator) -> None:
    """Add, in place, one of the faults that any sensor can show, at about the size of the signal's spread."""
    series = case[rng.integers(len(case))]
    width = max(1, int(len(series) * rng.uniform(0.05, 0.5)))
    stretch, size = series[rng.integers(len(series) - width + 1) :][:width], series.std() * rng.normal()
    if kind == 0:
        stretch[0] += 3 * size
    elif kind == 1:
        stretch += size
    elif kind == 2:
        stretch += rng.normal(0, 0.3, width) * size
    else:
        series += (series - series.mean()) * rng.normal(0, 0.3) + 0.2 * size


def disturbances(
    cases: Sequence[np.ndarray], labels: np.ndarray, rng: np.random.Generator, most: int
) -> list[np.ndarray]:
    """Blends, a quarter of them with a spike, a step, a burst of noise, or another gain and level."""
    made = blends(cases, labels, rng, most)
    for number, case in enumerate(made[::4]):
        _disturb(case, number % 4, rng)
    return made
