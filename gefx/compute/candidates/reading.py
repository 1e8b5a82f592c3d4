"""From a sentence of instructions to a postfix program over nodes, with no text in between."""

import numpy as np

from gefx.compute.candidates.nodes import call_node, mix, mix_number, pick
from gefx.compute.candidates.state import GRAIN, IS_VIEW, KEY, MAX_PROGRAM, PERCENT, SERIES, TYPICAL, Formulas
from gefx.compute.windows import MIN_WINDOW, part_bounds
from gefx.grammar.instructions import (
    APPLY,
    BLEND,
    CODONS,
    DRAW_WINDOW,
    MAX_SHARED,
    PUSH_CHANNEL,
    PUSH_CONSTANT,
    PUSH_INDEX,
    RECALL,
    REPEAT_WINDOW,
    STORE,
    TAKE_PART,
    USE_CONSTANT,
)
from gefx.jit import scratch_free_kernel

WEIGHTS = 5  # sizes that a weight may have, each with either sign: a quarter to four times the other's spread


def set_series(state: Formulas, entry: int, node: int, start: int, stop: int) -> None:
    stack = state.stack
    stack[entry, 0], stack[entry, 1], stack[entry, 2] = node, start, stop
    stack[entry, 3] = mix(mix(state.nodes[node, KEY], start), stop)


def set_whole(state: Formulas, entry: int, node: int) -> None:
    set_series(state, entry, node, 0, PERCENT if state.ragged else state.nodes[node, TYPICAL])


def copy_entry(state: Formulas, source: int, target: int) -> None:
    for column in range(4):
        state.stack[target, column] = state.stack[source, column]
    state.numbers[target] = state.numbers[source]


def drawn_window(extent: int, ragged: bool, width_codon: int, place_codon: int) -> tuple[int, int]:
    """A window whose width is log-uniform. About one in eight is the whole series."""
    grain = GRAIN if ragged else 1
    units = extent // grain
    least = 1.0 if ragged else max(MIN_WINDOW, units**0.3)
    width = min(units, int(least * (units / least) ** (1.14 * width_codon / CODONS) + 0.5))
    start = pick(place_codon, units - width + 1)
    return start * grain, (start + width) * grain


def bound(number: float, otherwise: int, extent: int, fraction: bool, ragged: bool) -> int:
    """A bound on the stack: NaN if it was left out, -1 - codon if it is drawn, else as it was written."""
    grain = GRAIN if ragged else 1
    if np.isnan(number):
        return otherwise
    if number < 0:
        return pick(int(-1 - number), extent // grain + 1) * grain
    return part_bounds(extent, 0.0, number, 0)[1] if fraction else min(int(number), extent)


def drawn_weight(codon: int) -> float:
    """Near codons give near weights, and the middle of the range, where the sign changes, the smallest."""
    choice = pick(codon, 2 * WEIGHTS) - WEIGHTS
    size = choice if choice >= 0 else -1 - choice
    return np.copysign(0.25 * 2.0**size, choice + 0.5)


@scratch_free_kernel
def read_sentence(state: Formulas, sentence: np.ndarray, codons: np.ndarray, row: int) -> int:
    """Write the program of `row`. Gives a key that only the same formula has, or 0 if it is invalid."""
    stack, numbers = state.stack, state.numbers
    top = MAX_SHARED  # the next free entry
    key = steps = calls = start = stop = 0
    for word in range(len(sentence)):
        terminal, at = sentence[word, 0], sentence[word, 1]
        operation, a = state.instructions[terminal, 0], state.instructions[terminal, 1]
        if top == len(stack) or steps == MAX_PROGRAM:
            return 0
        if operation == APPLY:
            given = state.instructions[terminal, 2]
            top -= state.functions[a, SERIES] + given
            node = call_node(state, a, top, given, codons, at)
            if node < 0:
                return 0
            if state.functions[a, IS_VIEW]:
                set_whole(state, top, node)
            else:
                state.programs[row, steps] = node
                key, steps, calls = mix(key, state.nodes[node, KEY]), steps + 1, calls + 1
            top += 1
        elif operation == RECALL:
            copy_entry(state, a, top)
            top += 1
        elif operation >= USE_CONSTANT:
            state.programs[row, steps] = -operation
            key = mix(key, operation)
            if operation in (USE_CONSTANT, BLEND):
                state.operands[row, steps] = (
                    drawn_weight(codons[at]) if operation == BLEND else numbers[top - 1]
                )
                key = mix_number(key, state.operands[row, steps])
            top -= operation != USE_CONSTANT
            steps += 1
        elif operation == PUSH_CHANNEL:
            set_whole(state, top, a if a >= 0 else pick(codons[at], state.channels))
            top += 1
        elif operation in (PUSH_CONSTANT, PUSH_INDEX):
            numbers[top] = state.constants[a] if operation == PUSH_CONSTANT else -1.0 - codons[at]
            top += 1
        elif operation == STORE:
            top -= 1
            copy_entry(state, top, a)
        else:
            if operation not in (DRAW_WINDOW, REPEAT_WINDOW):
                top -= 2
            offset, extent = stack[top - 1, 1], stack[top - 1, 2] - stack[top - 1, 1]
            if operation == DRAW_WINDOW:
                start, stop = drawn_window(extent, state.ragged, codons[at], codons[at + 1])
            elif operation != REPEAT_WINDOW:
                one = bound(numbers[top], 0, extent, operation == TAKE_PART, state.ragged)
                other = bound(numbers[top + 1], extent, extent, operation == TAKE_PART, state.ragged)
                start, stop = min(one, other), max(one, other)
            if stop - start < (1 if state.ragged else MIN_WINDOW) or stop > extent:
                return 0
            set_series(state, top - 1, stack[top - 1, 0], offset + start, offset + stop)
    state.counts[row, 0], state.counts[row, 1] = steps, calls
    return (key | 1) if calls else 0
