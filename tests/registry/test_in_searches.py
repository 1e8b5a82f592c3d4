"""Users' plugins and formulas at work in a search."""

import os
import subprocess
import sys
import time
from collections import Counter

import numpy as np
import pytest

import gefx
from gefx.errors import PluginError
from gefx.search import Settings, fit_model

SMALL = gefx.Search(population=40, generations=3)
RNG = np.random.default_rng(0)
Y = np.arange(40) % 2
X = RNG.normal(size=(40, 30))
SCRIPT = """
import numpy as np
from sklearn.model_selection import cross_validate
import gefx
from gefx.search.parallel import run_all

@gefx.primitive
def first(x):
    return x[0]

X = np.random.default_rng(0).normal(size=(30, 20))
values = run_all(lambda X: gefx.Formula("first(x)")(X), [(X,), (X,)], 2, prefer="processes")
assert all((found == X[:, 0]).all() for found in values)
estimator = gefx.Classifier(n_features=1, keep=["first(x)"], random_state=0)
scores = cross_validate(estimator, X, X[:, 0] > 0, cv=2, n_jobs=2, error_score="raise")["test_score"]
assert min(scores) > 0.7
"""


def hidden_in_the_digits():
    """Only a primitive that knows the secret can tell these classes apart."""
    return (np.round(X * 100) + 0.5 * Y[:, None]) / 100


def digits(x):
    return np.abs(x * 100 - np.round(x * 100)).sum(axis=0)


def fit(X=X, progress=None, **options):
    usual = {"n_features": 1, "fitness": "residual", "search": SMALL, "seed": 0, "features_only": True}
    settings = Settings(**usual | options)
    return fit_model(gefx.Dataset(X, Y), settings, progress)


def test_a_registered_primitive_joins_the_default_search_but_not_the_papers():
    gefx.primitive(digits)
    larger = gefx.Search(population=200, generations=3)
    assert "digits" in fit(hidden_in_the_digits(), search=larger).formulas[0].primitives
    assert "digits" not in fit(hidden_in_the_digits(), search=larger, preset="paper").seconds


def test_a_pack_joins_only_when_named():
    assert not [name for name in fit().seconds if name.startswith("c22_")]
    assert [name for name in fit(packs=["catch22"]).seconds if name.startswith("c22_")]


def test_a_plain_primitive_is_called_once_for_each_window_and_case():
    calls = Counter()
    gefx.primitive(lambda x: calls.update([x.tobytes()]) or x.std(), name="counted")
    grammar = 'start: a | a "*" a | a "-" a\na: ("counted" | "mean") "(x" WINDOW ")"'
    assert (
        fit(grammar=grammar, n_features=2, search=gefx.Search(population=100, generations=8)).run[
            "candidates"
        ]
        > 500
    )
    again = sum(calls.values()) - len(calls)  # only the winners are computed once more, for the model
    assert len(calls) > 50 * len(X)
    assert again <= 4 * len(X)


def test_a_slow_primitive_keeps_progress_moving_and_is_named():
    gefx.primitive(lambda x: time.sleep(0.02) or x[0], name="slow", batch=True)
    stages = []
    model = fit(
        progress=lambda stage, done: stages.append(stage),
        grammar='start: ("slow" | "mean") "(x" WINDOW ")"',
        search=gefx.Search(population=60, generations=0),
    )
    assert sum("slow" in stage for stage in stages) >= 3  # within a single generation
    assert next(iter(model.seconds)) == "slow"


def refusing(x):
    if len(x) < 10:
        raise ValueError("too short")
    return x[0].copy()


@pytest.mark.parametrize("form", [{}, {"compiled": True}])
def test_an_error_in_a_primitive_stops_the_search(form):
    gefx.primitive(refusing, **form)
    with pytest.raises(PluginError, match='"refusing" failed: ValueError: too short'):
        fit(grammar='start: "refusing(x" WINDOW ")"')


def test_a_formula_can_be_kept_or_seed_the_search():
    shifted = X + 10 * Y[:, None] * (np.arange(30) == 7)
    formula, grammar = "max(x[6:9]) - 0.1 * mean(x[20:])", 'start: "std(x[15:]" WINDOW ")"'
    kept = fit(shifted, grammar=grammar, keep=[formula], n_features=2).formulas
    assert str(kept[0]) == formula
    assert kept[1].primitives == ["std"]
    assert "max" in fit(shifted, grammar=grammar, start_from=[formula]).formulas[0].primitives


def test_a_decorator_in_main_survives_worker_processes(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    environment = os.environ | {"LOKY_MAX_CPU_COUNT": "2"}
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
