"""From a genome to a sentence: leftmost derivation, with no wraps."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from gefx.grammar import Tables

MAX_TERMINALS = 4096
RULE, FIRST, PAST = range(3)


class Derivation(NamedTuple):
    """Room for the result of one mapping."""

    sentence: np.ndarray  # (MAX_TERMINALS, 2) each terminal, and where its own codons start
    spans: np.ndarray  # (MAX_TERMINALS, 3) each rule that was expanded, and the codons that this took
    frames: np.ndarray  # (depth, 3) for each open rule: next symbol, last symbol, span


def new_derivation(max_depth: int) -> Derivation:
    """The first rule only leads to the author's start rule, so it does not count towards the depth."""
    shapes = (MAX_TERMINALS, 2), (MAX_TERMINALS, 3), (max_depth + 1, 3)
    return Derivation(*(np.zeros(shape, dtype=np.int32) for shape in shapes))


def choose(limits: np.ndarray, first: int, past: int, codon: int) -> int:
    """The choice whose share of the codon range holds `codon`. Counting beats a search that branches."""
    choice = first
    for other in range(first, past - 1):
        choice += limits[np.uint32(other)] <= codon
    return choice


def derive(tables: Tables, genome: np.ndarray, length: int, out: Derivation) -> tuple[int, int, int]:
    """Map the first `length` codons. Counts the terminals (none, if invalid), codons and spans.

    A rule with one choice takes no codon.
    """
    sentence, spans, frames = out
    terminals = used = opened = depth = 0
    symbol, position, end, span = -1, 0, 0, 0
    while True:
        if symbol >= 0:
            sentence[terminals, 0], sentence[terminals, 1] = symbol, used
            terminals += 1
            used += tables.draws[symbol]
        else:
            choice, past = tables.first_choice[~symbol], tables.first_choice[~symbol + 1]
            if depth == len(frames):
                return 0, min(used, length), 0
            frames[depth, 0], frames[depth, 1], frames[depth, 2] = position, end, span
            spans[opened, RULE], spans[opened, FIRST] = ~symbol, used
            depth, span, opened = depth + 1, opened, opened + 1
            if past - choice > 1:
                choice = choose(tables.limits, choice, past, genome[min(used, length - 1)])
                used += 1
            position, end = tables.first_symbol[choice], tables.first_symbol[choice + 1]
        if used > length or max(terminals, opened) == MAX_TERMINALS:
            return 0, min(used, length), 0
        while position == end:
            spans[span, PAST] = used
            depth -= 1
            if depth == 0:
                return terminals, used, opened
            position, end, span = frames[depth, 0], frames[depth, 1], frames[depth, 2]
        symbol = tables.symbols[position]
        position += 1
