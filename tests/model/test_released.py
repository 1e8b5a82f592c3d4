"""Models saved by each release, with what they then gave. These files are never made again."""

import json
from pathlib import Path

import numpy as np
import pytest

import gefx

RELEASED = Path(__file__).with_name("released")
MODELS = sorted(path for path in RELEASED.glob("*/*") if path.name != "expected.json")


def inputs(kind, cases=24):
    """Series from a formula, since a random generator's stream may change between versions of NumPy."""
    case, time = np.arange(cases)[:, None], np.arange(48)
    X = (
        np.sin(time / 4 + case)
        + 0.4 * np.cos(time * time * 0.37 + case * case)
        + (case % 3) * (abs(time - 20) < 5)
    )
    if "ragged" in kind:
        return [np.stack([row, row[::-1] ** 2])[:, : 30 + number % 18] for number, row in enumerate(X)]
    return X


def outputs(estimator, X):
    methods = [
        name
        for name in ("transform", "decision_function", "predict_proba", "predict")
        if hasattr(estimator, name)
    ]
    return {name: getattr(estimator, name)(X).tolist() for name in methods}


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_model_opens_and_predicts_as_it_did(path):
    if "fcn" in path.stem:
        pytest.importorskip("torch")
    expected = json.loads(path.with_name("expected.json").read_text())[path.stem]
    found = outputs(gefx.load(path), inputs(path.stem, 28)[24:])
    for name, values in expected.items():
        if name == "predict":
            assert found[name] == values
        else:
            np.testing.assert_allclose(found[name], values, atol=1e-4 if "fcn" in path.stem else 1e-8)
