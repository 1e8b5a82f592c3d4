"""Primitives that slide a short pattern along the window, and so do not mind where an event falls.

A pattern's points lie `step` apart. In a window too short for that they move closer together.
"""

import numpy as np

import gefx

POINTS = 9
STEPS = (1, 2, 3, 4, 6, 8, 11, 16, 23, 32, 45, 64)


def fitted_step(points: int, pattern: np.ndarray, step: int) -> int:
    if len(pattern) != POINTS:
        raise ValueError("its pattern must have 9 points")
    return min(step, (points - 1) // (POINTS - 1))


def positions(points: int, step: int) -> np.ndarray:
    """Where the pattern can start, in an order that goes on using the points just read."""
    starts, done = np.empty(points - step * (POINTS - 1), np.int64), 0
    for phase in range(max(1, step)):
        for start in range(phase, len(starts), max(1, step)):
            starts[done] = start
            done += 1
    return starts


@gefx.primitive(
    compiled=True,
    parameters={"pattern": gefx.Pattern(POINTS, "step"), "step": STEPS},
    phrase="distance from a pattern in {0}",
)
def match(x: np.ndarray, pattern: np.ndarray, step: int) -> np.ndarray:
    """The root-mean-square distance to the pattern, where it fits best."""
    points, cases = x.shape
    step, best = fitted_step(points, pattern, step), np.full(cases, np.inf)
    for t in positions(points, step):
        for c in range(cases):
            total = 0.0
            for k in range(POINTS):
                away = x[t + k * step, c] - pattern[k]
                total += away * away
            best[c] = total if total < best[c] else best[c]
    for c in range(cases):
        best[c] = np.sqrt(best[c] / POINTS)
    return best


@gefx.primitive(
    compiled=True,
    parameters={"pattern": gefx.Pattern(POINTS, "step", "shape"), "step": STEPS},
    phrase="distance from a shape in {0}",
)
def shape(x: np.ndarray, pattern: np.ndarray, step: int) -> np.ndarray:
    """As match, whatever the level and size: sqrt(1 - r) for the best correlation r with the pattern."""
    points, cases = x.shape
    step, best = fitted_step(points, pattern, step), np.full(cases, -np.inf)
    level = size = 0.0
    for k in range(POINTS):
        level += pattern[k] / POINTS
    for k in range(POINTS):
        size += (pattern[k] - level) * (pattern[k] - level)
    for t in positions(points, step):
        for c in range(cases):
            total = squares = product = 0.0
            for k in range(1, POINTS):
                rise = x[t + k * step, c] - x[t, c]
                total += rise
                squares += rise * rise
                product += rise * (pattern[k] - level)
            signed = product * abs(product) / (squares - total * total * (1 / POINTS) + 1e-300)
            best[c] = signed if signed > best[c] else best[c]
    for c in range(cases):
        best[c] = np.sqrt(abs(1 - np.sign(best[c]) * np.sqrt(abs(best[c]) / (size + 1e-300))))
    return best


@gefx.primitive(
    compiled=True,
    parameters={
        "pattern": gefx.Pattern(POINTS, "step", "centred"),
        "step": STEPS,
        "level": (0.0, 0.1, 0.25, 0.5, 1.0),
    },
    phrase="share of time that a pattern shows in {0}",
)
def share(x: np.ndarray, pattern: np.ndarray, step: int, level: float) -> np.ndarray:
    """The share of positions that hold more than `level` times the pattern."""
    points, cases = x.shape
    step, count = fitted_step(points, pattern, step), np.zeros(cases)
    least = 0.0
    for k in range(POINTS):
        least += level * pattern[k] * pattern[k]
    for t in positions(points, step):
        for c in range(cases):
            product = 0.0
            for k in range(1, POINTS):
                product += (x[t + k * step, c] - x[t, c]) * pattern[k]
            count[c] += 1.0 if product > least else 0.0
    for c in range(cases):
        count[c] /= points - step * (POINTS - 1)
    return count
