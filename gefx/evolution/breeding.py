"""One generation, bred and mapped in compiled code."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gefx.evolution.mapping import Derivation, derive
from gefx.evolution.variation import (
    append,
    below,
    flip,
    mutate,
    random_span,
    randomise,
    tournament,
    two_points,
    uniform,
)
from gefx.jit import scratch_free_kernel
from gefx.jit.pointers import call_for_integer

if TYPE_CHECKING:
    from gefx.grammar import Tables

ATTEMPTS = 60  # at finding a child that is valid and new; a small grammar runs out of them


class Population(NamedTuple):
    genomes: np.ndarray  # (individuals, codons) int32
    lengths: np.ndarray
    used: np.ndarray  # how many codons the derivation took
    losses: np.ndarray


class Rates(NamedTuple):
    crossover: float
    mutation: float
    aligned: float
    nudge: float
    fresh: float
    tournament: int
    genome_length: int


def is_new(seen: np.ndarray, key: int) -> bool:
    """Add a non-zero key to an open-addressed set, whose size is a power of two."""
    slot = (key ^ (key >> 32)) & (len(seen) - 1)
    while seen[slot] != 0:
        if seen[slot] == key:
            return False
        slot = (slot + 1) & (len(seen) - 1)
    seen[slot] = key
    return True


def conceive(
    tables: Tables,
    parents: Population,
    ranking: np.ndarray,
    child: np.ndarray,
    rates: Rates,
    work: Derivation,
    state: np.ndarray,
) -> tuple[int, int, bool]:
    """Select, and cross at two points. Gives the child's length, its used codons, and if it was crossed."""
    one = ranking[tournament(rates.tournament, len(ranking), state)]
    mother, length, used = parents.genomes[one], parents.lengths[one], parents.used[one]
    if uniform(state) >= rates.crossover:
        return append(child, 0, mother[:length]), used, False
    other = ranking[tournament(rates.tournament, len(ranking), state)]
    father = parents.genomes[other]
    rule, cut, resume, first, past = -1, 0, 0, 0, 0
    if uniform(state) < rates.aligned:
        rule, cut, resume = random_span(tables, mother, length, -1, work, state)
        rule, first, past = random_span(tables, father, parents.lengths[other], rule, work, state)
    if rule < 0:
        cut, resume = two_points(used, state)
        first, past = two_points(parents.used[other], state)
    length = append(
        child, append(child, append(child, 0, mother[:cut]), father[first:past]), mother[resume:length]
    )
    return length, min(length, used + past - first - (resume - cut)), True


@scratch_free_kernel
def breed(
    tables: Tables,
    parents: Population,
    ranking: np.ndarray,
    copying: bool,
    children: Population,
    rates: Rates,
    seen: np.ndarray,
    work: Derivation,
    state: np.ndarray,
    reader: int,
    context: Any,
) -> int:
    """Fill `children` with individuals that are valid and were never seen. Gives how many it found.

    `ranking` lists the parents that may be selected, best first; with none, children are random. If
    `copying`, the children are those parents themselves. The function at `reader` is given (context,
    sentence, genome, row); it prepares that row for scoring and gives a key, or 0 for nonsense.
    """
    row = failures = 0
    for wanted in range(len(ranking) if copying else len(children.lengths)):
        child = children.genomes[row]
        random = not copying and (len(ranking) == 0 or uniform(state) < rates.fresh)
        length, used, changed = rates.genome_length, 0, True
        if copying:
            length = append(child, 0, parents.genomes[ranking[wanted], : parents.lengths[ranking[wanted]]])
        elif not random:
            length, used, changed = conceive(tables, parents, ranking, child, rates, work, state)
            changed |= mutate(child, used, rates.mutation, rates.nudge, state)
        failures += 1
        for _ in range(1 if copying else ATTEMPTS):
            if random:
                randomise(child, length, state)
            elif not changed:
                flip(child, below(state, used), rates.nudge, state)
            terminals, used, _ = derive(tables, child, length, work)
            key = (
                call_for_integer(reader, (context, work.sentence[:terminals], child, row)) if terminals else 0
            )
            if key != 0 and is_new(seen, key):
                children.lengths[row], children.used[row] = length, used
                row, failures = row + 1, 0
                break
            changed = False
        if failures > 20 and not copying:
            break
    return row
