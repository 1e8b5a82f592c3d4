"""The engine on a problem with no time series in it: spelling out a row of 16 digits."""

import numba
import numpy as np
import pytest

from gefx import GefxError, Search
from gefx.evolution.engine import Engine
from gefx.evolution.variation import mutate, tournament
from gefx.grammar.tables import make_tables
from gefx.jit import kernel
from gefx.search import PRESETS

PAPER = PRESETS["paper"].methods["one-class"].search


@kernel
def read_digits(rows, sentence, genome, row):
    key = 1
    for place in range(len(sentence)):
        rows[row, place] = sentence[place, 0]
        key = key * 4 + sentence[place, 0]
    return key


class Digits:
    def __init__(self, length=16, **settings):
        self.context, self.scored = np.zeros((100, length), np.int64), []
        self.address = read_digits.address(
            numba.int64, numba.int64[:, ::1], numba.int32[:, ::1], numba.int32[::1], numba.int64
        )
        tables = make_tables([[(1, [~1] * length)], [(1, [digit]) for digit in range(4)]], [0] * 4)
        self.engine = Engine(tables, self, Search(population=100, **settings).over(PAPER))

    def score(self, count):
        self.scored += map(tuple, self.context[:count].tolist())
        return (self.context[:count] != 3).sum(axis=1).astype(float)

    def run(self, seed=0, **options):
        return self.engine.evolve(self.score, np.random.default_rng(seed), **options)


@pytest.mark.parametrize("settings", [{}, {"aligned": 1, "nudge": 0.5, "mutation": 0.05}])
def test_evolution_finds_what_random_search_cannot(settings):
    assert Digits(**settings).run().history[-1] == 0
    assert Digits(fresh=1).run().history[-1] > 1


def test_no_sentence_is_scored_twice_and_the_budget_is_spent():
    digits = Digits()
    outcome = digits.run()
    assert len(set(digits.scored)) == len(digits.scored) == outcome.candidates == 100 + 40 * 99


def test_the_best_individual_is_the_best_that_was_scored():
    digits = Digits(generations=4, elitism=0)
    outcome = digits.run(keep=5)
    digits.engine.read(outcome.best, 0)
    losses = sorted(16 - sentence.count(3) for sentence in digits.scored)
    assert outcome.best.losses.tolist() == losses[:5]
    assert (digits.context[0] != 3).sum() == losses[0]


def test_a_small_grammar_is_exhausted_and_the_search_ends():
    assert Digits(length=2).run().candidates == 16


def test_the_seed_decides_the_search():
    runs = [Digits(generations=3) for _ in range(3)]
    for digits, seed in zip(runs, (1, 1, 2), strict=True):
        digits.run(seed)
    assert runs[0].scored == runs[1].scored != runs[2].scored


def test_founders_carry_their_progress():
    digits = Digits()
    founders = digits.run(keep=10).best
    assert digits.run(1, founders=founders, proceed=lambda generation: False).history == [0]


def test_mutation_flips_only_used_codons_at_its_rate():
    state, genomes = np.ones(1, np.uint64), np.full((2000, 60), -1, np.int32)
    compiled = kernel(mutate)
    for genome in genomes:
        compiled(genome, 50, 0.1, 0.0, state)
    assert (genomes[:, 50:] == -1).all()
    np.testing.assert_allclose((genomes[:, :50] >= 0).mean(axis=0), 0.1, atol=0.025)


def test_a_tournament_picks_the_best_of_its_entrants():
    state, compiled = np.ones(1, np.uint64), kernel(tournament)
    assert np.mean([compiled(5, 600, state) for _ in range(4000)]) == pytest.approx(600 / 6, rel=0.05)


@pytest.mark.parametrize(
    "settings", [{"population": 1}, {"mutation": 2}, {"generations": 1.5}, {"elitism": True}]
)
def test_a_bad_hyperparameter_is_named(settings):
    with pytest.raises(GefxError, match=next(iter(settings))):
        Search(**settings)
