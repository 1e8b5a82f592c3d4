import numpy as np
import pytest

import gefx
from gefx.compute import Program
from gefx.grammar import built_in_grammars
from gefx.search import Settings, make_plan, make_problem
from gefx.search.random_formulas import random_formulas
from gefx.syntax import parse, simplify, to_text

RNG = np.random.default_rng(0)
LAYOUTS = {
    "plain": RNG.normal(size=(4, 70)).cumsum(axis=1),
    "multichannel": RNG.normal(size=(4, 3, 61)),
    "ragged": [RNG.normal(size=(3, points)) for points in (57, 40, 83, 57)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", built_in_grammars())
def test_derivations_print_parse_back_and_give_the_values_that_the_search_saw(name, layout):
    problem = make_problem(gefx.Dataset(LAYOUTS[layout], rate=100.0))
    plan = make_plan(problem, Settings(grammar=name, preset="paper" if name == "paper" else "default"))
    drawn = random_formulas(problem, plan, 700, np.random.default_rng(1))
    assert len(drawn) == 700
    trees = [gefx.Formula(to_text(tree)).tree for tree, _ in drawn]
    assert trees == [tree for tree, _ in drawn]
    simple = [parse(to_text(simplify(tree))) for tree in trees]
    values = Program(trees + simple, problem.cases.channels, problem.rate)(problem.cases).T
    seen = np.array([row for _, row in drawn])
    np.testing.assert_allclose(values[:700], seen, rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(values[700:], seen, rtol=1e-6, atol=1e-6)
