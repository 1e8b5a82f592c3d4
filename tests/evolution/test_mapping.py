import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gefx.evolution.mapping import derive, new_derivation
from gefx.grammar.instructions import CODONS
from gefx.grammar.tables import make_tables
from gefx.jit import kernel

DRAWS = [0, 0, 1, 2]
compiled_derive = kernel(derive)


@st.composite
def grammars(draw):
    count = draw(st.integers(1, 4))
    choice = st.tuples(
        st.integers(1, 5), st.lists(st.integers(-count, len(DRAWS) - 1), min_size=1, max_size=4)
    )
    return [draw(st.lists(choice, min_size=1, max_size=4)) for _ in range(count)]


def reference(rules, genome, max_depth):
    """The obvious recursive mapper. None where the codons or the depth run out."""
    sentence, used = [], 0

    def expand(symbol, depth):
        nonlocal used
        if symbol >= 0:
            sentence.append([symbol, used])
            used += DRAWS[symbol]
            return used <= len(genome)
        choices, picked = rules[~symbol], 0
        if depth > max_depth or (len(choices) > 1 and used >= len(genome)):
            return False
        if len(choices) > 1:
            limits = np.cumsum([weight for weight, _ in choices])
            picked = int(np.argmax(genome[used] < np.round(limits / limits[-1] * CODONS)))
            used += 1
        return all(expand(inner, depth + 1) for inner in choices[picked][1])

    return (sentence, used) if expand(~0, 0) else None


@given(grammars(), st.lists(st.integers(0, CODONS - 1), min_size=1, max_size=30), st.integers(1, 4))
def test_the_mapper_agrees_with_a_recursive_one(rules, genome, max_depth):
    work = new_derivation(max_depth)
    terminals, used, _ = compiled_derive(
        make_tables(rules, DRAWS), np.array(genome, np.int32), len(genome), work
    )
    assert ((work.sentence[:terminals].tolist(), used) if terminals else None) == reference(
        rules, genome, max_depth
    )


def test_choices_follow_their_weights():
    tables, work = make_tables([[(2, [0]), (1, [1])]], DRAWS), new_derivation(3)
    chosen = []
    for codon in np.random.default_rng(0).integers(CODONS, size=(6000, 1), dtype=np.int32):
        compiled_derive(tables, codon, 1, work)
        chosen.append(work.sentence[0, 0])
    assert abs(np.mean(chosen) - 1 / 3) < 0.02


def test_a_genome_that_runs_out_does_not_wrap():
    tables = make_tables([[(1, [0]), (1, [~0, ~0])]], DRAWS)
    genome = np.array([CODONS - 1, 0, 0], np.int32)
    assert compiled_derive(tables, genome, 3, new_derivation(9))[0] == 2
    assert compiled_derive(tables, genome, 2, new_derivation(9))[0] == 0
