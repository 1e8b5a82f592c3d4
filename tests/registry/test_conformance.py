import numpy as np
import pytest

import gefx
from gefx.errors import PluginError
from gefx.registry.conformance import assert_conforms, check

RNG = np.random.default_rng(0)


def sorting(x):
    x.sort()
    return x[0]


def reading_too_far(x):
    return x[2] * 0


@pytest.mark.parametrize(
    ("definition", "options", "failed"),
    [
        (lambda x: x.std(), {}, set()),
        (lambda x: x.mean(axis=1), {"batch": True}, {"shape"}),
        (lambda x: np.log(x).mean(), {}, {"finite", "short windows", "constant windows"}),
        (lambda x: RNG.random(), {}, {"deterministic", "cases apart"}),
        (lambda x: x[0] - x.mean(), {"batch": True}, {"cases apart"}),
        (lambda x, lag: x[lag], {"parameters": {"lag": [0, 1, 5]}, "min_length": 5}, {"short windows"}),
        (reading_too_far, {"compiled": True}, {"short windows"}),
        (lambda x: x.mean() / x.std(), {}, {"constant windows"}),
        (sorting, {}, {"input unchanged"}),
    ],
)
def test_each_flaw_of_a_primitive_fails_its_own_probe(definition, options, failed):
    gefx.primitive(definition, name="mine", **options)
    (report,) = check("mine")
    assert report.failures.keys() == failed
    assert bool(report.speed) != bool(failed)


def gap(values, context):
    return abs(values[context.labels == 0].mean() - values[context.labels > 0].mean())


@pytest.mark.parametrize(
    ("definition", "failed"),
    [
        (lambda values, context: -gap(values, context), set()),
        (gap, {"lower is better"}),
        (lambda values, context: RNG.random() - gap(values, context), {"deterministic"}),
        (lambda values, context: context.earlier.max(), {"finite"}),
        (lambda values, context: -gap(np.negative(values, out=values), context), {"input unchanged"}),
    ],
)
def test_each_flaw_of_a_fitness_fails_its_own_probe(definition, failed):
    gefx.fitness(definition, name="mine")
    assert check(definition)[0].failures.keys() == failed


def centre(features, is_normal, rng):
    return {"centre": features[is_normal].mean(axis=0)}


def away(state, features):
    return np.abs(features - state["centre"]).sum(axis=1)


@pytest.mark.parametrize(
    ("fit", "distance", "failed"),
    [
        (centre, away, set()),
        (centre, lambda state, features: features, {"shape"}),
        (lambda *given: centre(*given) | {"extra": object()}, away, {"can be saved"}),
        (centre, lambda state, features: -away(state, features), {"learns"}),
        (lambda *given: {"centre": centre(*given)["centre"] + RNG.random()}, away, {"deterministic"}),
        (centre, lambda state, features: away(state, features) / len(features), {"cases apart"}),
        (centre, lambda state, f: away(state, f) + 1e-9 / np.abs(f).min(axis=1), {"constant features"}),
    ],
)
def test_each_flaw_of_a_classifier_fails_its_own_probe(fit, distance, failed):
    gefx.classifier(type("Mine", (), {"fit_normal": staticmethod(fit), "distance": staticmethod(distance)}))
    assert check("mine")[0].failures.keys() == failed


def test_probabilities_must_add_up():
    @gefx.classifier
    class Mine:
        fit_classes = staticmethod(lambda features, labels, rng: {})
        probabilities = staticmethod(lambda state, features: np.ones((len(features), 3)))

    assert "add up to 1" in check(Mine)[0].failures["shape"]


def test_the_assertion_says_where_it_failed():
    gefx.primitive(lambda x, lag: x[lag], name="mine", parameters={"lag": [0, 1, 5]})
    with pytest.raises(AssertionError, match=r"mine, short windows.*IndexError.*2 point\(s\), with lag=5"):
        assert_conforms("mine")
    with pytest.raises(PluginError, match='mean "mine"'):
        assert_conforms("minee")
