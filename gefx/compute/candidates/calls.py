"""Calling one compiled primitive on many windows, without returning to Python."""

from typing import Any, NamedTuple

import numpy as np
from numba import carray

from gefx.compute.candidates.arithmetic import round_to
from gefx.compute.candidates.nodes import window_bounds
from gefx.compute.candidates.state import (
    FORM,
    FUNCTION,
    HOME,
    INPUTS,
    MIN_LENGTH,
    PARAMETERS,
    PATTERN,
    PERCENT,
    POINTS,
    POSITIONS,
    STEP,
)
from gefx.jit import kernel
from gefx.jit.pointers import call_for_vector, floats_at


class Sources(NamedTuple):
    """The nodes, and where the series that they read lie in memory. A series' HOME is its row here."""

    nodes: np.ndarray
    parameters: np.ndarray
    functions: np.ndarray
    ragged: bool
    addresses: np.ndarray  # (series, blocks)
    lengths: np.ndarray  # (series, blocks)
    columns: np.ndarray  # (blocks + 1,) the first case of each block
    donors: np.ndarray  # (donors, 2) the block of each case that may give a pattern, and its place there


def window_of(sources: Sources, node: int, side: int, block: int) -> np.ndarray:
    """One input of a node in one block, as (points, cases)."""
    nodes, column = sources.nodes, INPUTS + 3 * side
    home, cases = nodes[nodes[node, column], HOME], sources.columns[block + 1] - sources.columns[block]
    least = sources.functions[nodes[node, FUNCTION], MIN_LENGTH]
    first, past = window_bounds(
        sources.lengths[home, block], nodes[node, column + 1], nodes[node, column + 2], least, sources.ragged
    )
    return carray(floats_at(sources.addresses[home, block] + 8 * first * cases), (past - first, cases))


@kernel
def draw_patterns(sources: Sources, nodes: np.ndarray, out: np.ndarray) -> None:
    """Fill a row of `out` with each node's drawn pattern, rounded to about three digits of its range."""
    for job in range(len(nodes)):
        node = nodes[job]
        function, pattern = sources.functions[sources.nodes[node, FUNCTION]], out[job]
        code, points = int(sources.parameters[node, function[PATTERN]]), function[POINTS]
        if code < 0:
            continue
        donor, position = sources.donors[code // POSITIONS], code % POSITIONS
        window = window_of(sources, node, 0, donor[0])
        step = (
            sources.parameters[node, function[STEP]]
            if function[STEP] >= 0
            else (len(window) - 1) / (points - 1)
        )
        if sources.ragged:
            position = max(0, int(len(window) - step * (points - 1))) * position // PERCENT
        mean, squares, low, high = 0.0, 0.0, np.inf, -np.inf
        for point in range(points):
            pattern[point] = window[min(position + int(point * step + 0.5), len(window) - 1), donor[1]]
            mean, low, high = (
                mean + pattern[point] / points,
                min(low, pattern[point]),
                max(high, pattern[point]),
            )
        for point in range(points):
            squares += (pattern[point] - mean) ** 2 / points
        centre, unit = (mean if function[FORM] else 0.0), (np.sqrt(squares) if function[FORM] == 2 else 1.0)
        for point in range(points):
            if high > low:
                pattern[point] = round_to((pattern[point] - centre) / unit, (high - low) / unit / 3, 2)
            else:
                pattern[point] = 0.0 if function[FORM] else round_to(low, abs(low), 6)


@kernel
def call_many(
    address: int,
    example: Any,
    sources: Sources,
    nodes: np.ndarray,
    patterns: np.ndarray,
    blocks: tuple[int, int],
    rate: float,
    values: np.ndarray,
) -> bool:
    """Fill the cache for nodes that call one primitive. False if it gave the wrong number of values.

    All the calls take one block before any takes the next, so that it stays in the processor's cache.
    """
    numbers = np.zeros(5)
    for block in range(blocks[0], blocks[1]):
        for job in range(len(nodes)):
            node = nodes[job]
            count = sources.functions[sources.nodes[node, FUNCTION], PARAMETERS]
            for place in range(count):
                numbers[place] = sources.parameters[node, place]
            numbers[count] = rate
            given = numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]
            windows = window_of(sources, node, 0, block), window_of(sources, node, 1, block)
            result = call_for_vector(address, example, windows, patterns[job], given)
            target = values[sources.nodes[node, HOME], sources.columns[block] : sources.columns[block + 1]]
            if len(result) != len(target):
                return False
            for case in range(len(result)):
                target[case] = result[case]
    return True
