"""Random numbers, selection, crossover and mutation, for compiled code."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gefx.evolution.mapping import FIRST, PAST, RULE, Derivation, derive

if TYPE_CHECKING:
    from gefx.grammar import Tables

CODON_BITS = 30


def random_bits(state: np.ndarray) -> int:
    """CODON_BITS random bits, by SplitMix64. `state` is one uint64, so a search owns its own stream."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = state[0]
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(mixed >> np.uint64(64 - CODON_BITS))  # type: ignore[return-value]


def below(state: np.ndarray, count: int) -> int:
    return (random_bits(state) * count) >> CODON_BITS


def uniform(state: np.ndarray) -> float:
    return (random_bits(state) + 0.5) / (1 << CODON_BITS)


def randomise(genome: np.ndarray, length: int, state: np.ndarray) -> None:
    for position in range(length):
        genome[position] = random_bits(state)


def tournament(size: int, entrants: int, state: np.ndarray) -> int:
    """The winner among `entrants` individuals that are sorted, best first."""
    winner = entrants
    for _ in range(size):
        winner = min(winner, below(state, entrants))
    return winner


def two_points(used: int, state: np.ndarray) -> tuple[int, int]:
    first, second = below(state, used + 1), below(state, used + 1)
    return min(first, second), max(first, second)


def random_span(
    tables: Tables, genome: np.ndarray, length: int, rule: int, work: Derivation, state: np.ndarray
) -> tuple[int, int, int]:
    """(rule, first codon, past the last) of a random derivation of `rule`, or of any inner rule for -1."""
    found, matches = (-1, 0, 0), 0
    for span in range(1, derive(tables, genome, length, work)[2]):
        if rule < 0 or work.spans[span, RULE] == rule:
            matches += 1
            if below(state, matches) == 0:
                found = (
                    int(work.spans[span, RULE]),
                    int(work.spans[span, FIRST]),
                    int(work.spans[span, PAST]),
                )
    return found


def append(child: np.ndarray, length: int, codons: np.ndarray) -> int:
    """Copy as many codons as there is room for. Gives the new length."""
    room = child[length:]
    count = min(len(codons), len(room))
    for position in range(count):
        room[position] = codons[position]
    return length + count


def flip(genome: np.ndarray, position: int, nudge: float, state: np.ndarray) -> None:
    """Redraw a codon; or, with chance `nudge`, move it by up to a sixteenth of its range."""
    if nudge > 0 and uniform(state) < nudge:
        step = (random_bits(state) - (1 << (CODON_BITS - 1))) >> (3 + below(state, 3))
        genome[position] = min(max(genome[position] + step, 0), (1 << CODON_BITS) - 1)
    else:
        genome[position] = random_bits(state)


def mutate(genome: np.ndarray, used: int, chance: float, nudge: float, state: np.ndarray) -> bool:
    """Flip each used codon with this chance, by jumping from one flip to the next. Says if any flipped."""
    position, flipped = -1.0, False
    while chance > 0:
        position += 1 + np.floor(np.log(uniform(state)) / np.log1p(-chance))
        if position >= used:
            break
        flip(genome, int(position), nudge, state)
        flipped = True
    return flipped
