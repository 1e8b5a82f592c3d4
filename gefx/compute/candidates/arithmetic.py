"""Programs over cached primitive values: which calls are missing, and the values of whole formulas."""

import numpy as np

from gefx.compute.candidates.state import FUNCTION, HOME, MAX_STACK, Formulas
from gefx.grammar.instructions import ADD, BLEND, MULTIPLY, SUBTRACT, USE_CONSTANT
from gefx.jit import kernel

SCRATCH_ROWS = 2 * MAX_STACK  # the first rows of the cache hold intermediate results


@kernel
def find_misses(
    state: Formulas, first: int, past: int, free: int, spreads: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int]:
    """Give a cache row, from `free` up, to each call of programs first..past that has none, while rows last.

    Gives those nodes grouped by function, where each function's group ends, and the first program that
    did not fit.
    """
    nodes, count = state.nodes, 0
    misses = np.empty(min(len(spreads) - free, (past - first) * state.programs.shape[1]), np.int64)
    ends = np.zeros(len(state.functions), np.int64)
    while first < past and free + count + state.counts[first, 1] <= len(spreads):
        for step in range(state.counts[first, 0]):
            node = state.programs[first, step]
            if node >= 0 and nodes[node, HOME] < 0:
                nodes[node, HOME], spreads[free + count], misses[count] = free + count, -1.0, node
                ends[nodes[node, FUNCTION]] += 1
                count += 1
        first += 1
    total = 0
    for function in range(len(ends)):
        total, ends[function] = total + ends[function], total
    grouped = np.empty(count, np.int64)
    for miss in range(count):
        function = nodes[misses[miss], FUNCTION]
        grouped[ends[function]] = misses[miss]
        ends[function] += 1
    return grouped, ends, first


def round_to(value: float, scale: float, digits: int) -> float:
    """`value` with the decimals that give `scale` so many significant digits."""
    if not 1e-290 < scale < 1e290:
        return value
    decimals = digits - 1 - np.floor(np.log10(scale))
    power = 10.0 ** abs(decimals)
    return (np.rint(value * power) / power if decimals >= 0 else np.rint(value / power) * power) + 0.0


def spread_of(values: np.ndarray, spreads: np.ndarray, row: int) -> float:
    """The standard deviation of a row of the cache, remembered."""
    if spreads[row] < 0:
        total = squares = 0.0
        for case in range(values.shape[1]):
            away = values[row, case] - values[row, 0]
            total, squares = total + away, squares + away * away
        spreads[row] = np.sqrt(max(0.0, squares - total * total / values.shape[1]) / values.shape[1])
    return spreads[row]


def combine(operation: int, weight: float, values: np.ndarray, left: int, right: int, out: int) -> None:
    cases = range(values.shape[1])
    if operation == MULTIPLY:
        for case in cases:
            values[out, case] = values[left, case] * values[right, case]
    elif operation in (ADD, SUBTRACT, BLEND):
        for case in cases:
            values[out, case] = values[left, case] + weight * values[right, case]
    else:
        for case in cases:
            values[out, case] = values[left, case] / np.sqrt(1 + values[right, case] * values[right, case])


@kernel
def run_programs(
    state: Formulas,
    first: int,
    past: int,
    values: np.ndarray,
    spreads: np.ndarray,
    out: np.ndarray,
    usable: np.ndarray,
) -> None:
    """Fill out[first:past], and mark as usable the rows that are finite and vary. The others become zeros.

    Each drawn weight in a program is replaced by the constant that it stands for.
    """
    rows = np.empty(MAX_STACK, np.int64)
    for program in range(first, past):
        depth = 0
        for step in range(state.counts[program, 0]):
            code = state.programs[program, step]
            if code >= 0:
                rows[depth] = state.nodes[code, HOME]
            elif code == -USE_CONSTANT:
                rows[depth], spreads[2 * depth] = 2 * depth, 0.0
                for case in range(values.shape[1]):
                    values[2 * depth, case] = state.operands[program, step]
            else:
                depth -= 2
                left, right = rows[depth], rows[depth + 1]
                result = 2 * depth + (left == 2 * depth)  # never in place, which would not vectorise
                weight, spreads[result] = (-1.0 if code == -SUBTRACT else 1.0), -1.0
                if code == -BLEND:
                    spreads[result] = spread_of(values, spreads, left)  # later terms refer to the first
                    weight = (
                        state.operands[program, step] * spreads[result] / spread_of(values, spreads, right)
                    )
                    weight = state.operands[program, step] = round_to(weight, abs(weight), 2)
                combine(-code, weight, values, left, right, result)
                rows[depth] = result
            depth += 1
        source, target = values[rows[0]], out[program]
        varies = broken = False
        for case in range(len(source)):
            target[case] = source[case]
            varies |= source[case] != source[0]
            broken |= not abs(source[case]) < 1e150  # beyond that, a square overflows
        usable[program] = varies and not broken
        if broken:
            for case in range(len(source)):
                target[case] = 0.0
