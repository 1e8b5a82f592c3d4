"""Each distinct call of a view or primitive becomes one node. For compiled code."""

import numpy as np

from gefx.compute.candidates.state import (
    CHOICES,
    CUT,
    FUNCTION,
    HOME,
    INPUTS,
    IS_VIEW,
    KEY,
    MIN_LENGTH,
    OVER,
    PARAMETERS,
    PATTERN,
    PERCENT,
    PLUS,
    POINTS,
    POSITIONS,
    SERIES,
    SHORTEST,
    STEP,
    TIMES,
    TYPICAL,
    Formulas,
)
from gefx.compute.windows import MIN_WINDOW, part_bounds
from gefx.grammar.instructions import CODONS


def mix(key: int, value: int) -> int:
    """Fold a value into a 64-bit hash."""
    mixed = (np.uint64(key) + np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(mixed ^ (mixed >> np.uint64(29)))  # type: ignore[return-value]


def mix_number(key: int, value: float) -> int:
    bits = np.float64(value).view(np.int64)
    return mix(mix(key, bits >> 32), bits)  # type: ignore[arg-type]


def pick(codon: int, count: int) -> int:
    """One of `count`, such that near codons pick near values."""
    return codon * count // CODONS


def window_bounds(points: int, start: int, stop: int, least: int, ragged: bool) -> tuple[int, int]:
    """A node's window, as a slice of a series of so many points."""
    if ragged:
        return part_bounds(points, start / PERCENT, stop / PERCENT, max(least, MIN_WINDOW))
    return start, stop


def draw_parameters(
    state: Formulas, function: int, given: int, points: int, codons: np.ndarray, at: int
) -> bool:
    """Fill in the parameters of the next free node from codons[at:]. False if no pattern fits."""
    functions, node = state.functions, state.node_count[0]
    pattern, step, spare = (
        functions[function, PATTERN],
        functions[function, STEP],
        functions[function, POINTS] - 1,
    )
    for place in range(given, functions[function, PARAMETERS]):
        first, count = functions[function, CHOICES + 2 * place], functions[function, CHOICES + 2 * place + 1]
        while place == step and count > 1 and state.choices[first + count - 1] * spare >= points:
            count -= 1
        if place != pattern:
            state.parameters[node, place] = state.choices[first + pick(codons[at], count)]
            at += 1
    if pattern >= given:
        room = points - spare * (int(state.parameters[node, step]) if step >= 0 else 1)
        if room < 1:
            return False
        position = pick(codons[at + 1], PERCENT if state.ragged else room) if step >= 0 else 0
        state.parameters[node, pattern] = pick(codons[at], state.donors) * POSITIONS + position
    return True


def call_node(state: Formulas, function: int, entry: int, given: int, codons: np.ndarray, at: int) -> int:
    """The node for a function of the stack from `entry` up, or -1 if it cannot take those series."""
    functions, stack, nodes, fresh = state.functions, state.stack, state.nodes, state.node_count[0]
    count, least = functions[function, SERIES], functions[function, MIN_LENGTH]
    if fresh == len(nodes):
        return -1
    key, shortest, typical = mix(function, stack[entry, 3]), 0, 0
    cut = nodes[stack[entry, 0], CUT]
    for side in range(count):
        source, start, stop = stack[entry + side, 0], stack[entry + side, 1], stack[entry + side, 2]
        short = usual = stop - start
        if state.ragged:
            first, past = window_bounds(nodes[source, SHORTEST], start, stop, least, True)
            short = past - first
            first, past = window_bounds(nodes[source, TYPICAL], start, stop, least, True)
            usual = past - first
        if side > 0:
            # Rounding gives equally long windows in every case only if they are cut alike.
            alike = start == stack[entry, 1] and stop == stack[entry, 2]
            alike = alike and nodes[source, CUT] == cut
            repeated = (
                stack[entry + side, 3] == stack[entry, 3]
                or stack[entry + side, 3] == stack[entry + side - 1, 3]
            )
            if usual != typical or repeated or (state.ragged and not alike):
                return -1
            key = mix(key, stack[entry + side, 3])
        shortest, typical = short, usual
    if shortest < least:
        return -1
    if functions[function, PARAMETERS]:
        for place in range(given):
            state.parameters[fresh, place] = state.numbers[entry + count + place]
        if not draw_parameters(state, function, given, typical, codons, at):
            return -1
        for place in range(functions[function, PARAMETERS]):
            key = mix_number(key, state.parameters[fresh, place])
    slot = key & (len(state.slots) - 1)
    while state.slots[slot]:
        if nodes[state.slots[slot] - 1, KEY] == key:
            return state.slots[slot] - 1
        slot = (slot + 1) & (len(state.slots) - 1)
    if functions[function, IS_VIEW]:
        times, plus, over = functions[function, TIMES], functions[function, PLUS], functions[function, OVER]
        shortest, typical = (times * shortest + plus) // over, (times * typical + plus) // over
        if shortest < 1:
            return -1
        if (times, plus, over, stack[entry, 1], stack[entry, 2]) != (1, 0, 1, 0, PERCENT):
            cut = mix(
                mix(mix(mix(mix(mix(cut, times), plus), over), least), stack[entry, 1]), stack[entry, 2]
            )
    nodes[fresh, FUNCTION], nodes[fresh, KEY], nodes[fresh, HOME] = function, key, -1
    nodes[fresh, SHORTEST], nodes[fresh, TYPICAL], nodes[fresh, CUT] = shortest, typical, cut
    for side in range(3):
        for column in range(3):
            nodes[fresh, INPUTS + 3 * side + column] = stack[entry + min(side, count - 1), column]
    state.slots[slot] = state.node_count[0] = fresh + 1
    return fresh
