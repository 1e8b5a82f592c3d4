import numpy as np
import pytest

import gefx
from gefx.compute.candidates import series, workspace
from gefx.search import Settings, make_plan, make_problem
from gefx.search.random_formulas import random_formulas

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(600, 2, 40)), np.arange(600) % 2


def drawn(count=300, **settings):
    problem = make_problem(gefx.Dataset(X, Y))
    return random_formulas(problem, make_plan(problem, Settings(**settings)), count, np.random.default_rng(0))


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_tight_caches_change_no_value(monkeypatch, preset):
    monkeypatch.setattr(workspace, "CACHE_BYTES", 0)
    monkeypatch.setattr(series, "VIEW_BYTES", 2 * X[:, 0].nbytes)
    for tree, values in drawn(900, preset=preset)[::9]:
        np.testing.assert_allclose(gefx.Formula(tree)(X), values, rtol=1e-9, atol=1e-9)


def test_the_paper_grammar_has_the_paper_s_odds_and_one_window():
    formulas = [gefx.Formula(tree) for tree, _ in drawn(2000, preset="paper")]
    assert np.mean([formula.size == 1 for formula in formulas]) == pytest.approx(2 / 3, abs=0.04)
    for formula in formulas:
        assert (
            len({node for node in gefx.syntax.walk(formula.tree) if isinstance(node, gefx.syntax.Slice)}) <= 1
        )


def test_a_plain_primitive_is_called_once_for_each_window_and_case():
    calls = []

    @gefx.primitive
    def first(x):
        calls.append(x.tobytes())
        return x[0]

    grammar = 'start: call | call "*" call\ncall: "first(x0[" INDEX ":])"\n'
    search = gefx.Search(population=50, generations=5)
    gefx.FeatureExtractor(2, grammar=grammar, fitness="residual", search=search, random_state=0).fit(
        X[:20], Y[:20]
    )
    assert len(calls) - len(set(calls)) <= 4 * 20  # only the winners are computed again
    assert len(calls) > 30 * 20


@pytest.mark.parametrize("compiled", [False, True])
def test_an_error_in_a_plugin_is_reported_and_not_taken_for_bad_fitness(compiled):
    @gefx.primitive(batch=True, compiled=compiled)
    def fussy(x):
        if len(x) == 7:
            raise ValueError("not seven")
        return x[0] + 1

    with pytest.raises(gefx.GefxError, match='"fussy" failed: ValueError: not seven'):
        gefx.FeatureExtractor(grammar='start: "fussy(x0[" INDEX ":])"\n', random_state=0).fit(X[:20], Y[:20])


def test_a_candidate_that_is_not_finite_loses():
    @gefx.primitive(batch=True)
    def telling(x):
        return np.where(x[0] > 0, np.inf, 0.0)

    extractor = gefx.FeatureExtractor(1, grammar='start: "telling(x0)" | "std(x1)"\n').fit(X, X[:, 0, 0] > 0)
    assert str(extractor.formulas_[0]) == "std(x1)"


def test_two_series_must_be_equally_long_in_every_case_and_not_just_the_median_one():
    cases = [RNG.normal(size=(2, length)) for length in (9, 40, 23, 57, 23, 23)]
    grammar = 'start: "correlation(smooth(part(x0, 0, 0.5), 4), spectrum(x1))"\n'
    with pytest.raises(gefx.GefxError, match="No formula"):
        gefx.FeatureExtractor(grammar=grammar).fit(cases, Y[:6])
