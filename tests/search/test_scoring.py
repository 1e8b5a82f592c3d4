import numpy as np
import pytest

import gefx
from gefx.errors import DataError, SettingsError
from gefx.search import Settings
from gefx.search.scoring import score_formulas

FORMULAS = ["mean(x[:10])", "mean(x[10:20])", "mean(x[20:])"]


def simulate(seed):
    """Fault b shows in the first ten points, fault c in the next ten, and nothing in the rest."""
    labels = np.tile(["a", "b", "c"], 40)
    X = np.random.default_rng(seed).normal(size=(120, 30))
    X[labels == "b", :10] += 5
    X[labels == "c", 10:20] += 5
    return gefx.Dataset(X, labels)


def test_each_formula_alone_and_all_together():
    data = simulate(0)
    result = score_formulas(FORMULAS, data, Settings(normal="a", seed=0), simulate(1))
    for part in "cv", "test":
        alone = [entry[part]["auroc"] for entry in result["formulas"]]
        assert alone == pytest.approx([0.75, 0.75, 0.5], abs=0.12)
        assert result["together"][part]["auroc"] > 0.99
    assert not result["formulas"][2]["cv"]["better_than_chance"]
    assert result["formulas"][0]["values"]["b"]["median"] == pytest.approx(
        np.median(data.X[1::3, :10].mean(1))
    )


def test_without_labels_there_are_only_values():
    (entry,) = score_formulas("max(x)", gefx.Dataset(simulate(0).X))["formulas"]
    assert entry.keys() == {"formula", "values"}


def test_a_constant_formula_scores_as_chance():
    (entry,) = score_formulas("0 * max(x)", simulate(0), Settings(normal="a", seed=0))["formulas"]
    assert entry["cv"]["auroc"] == 0.5


def test_what_cannot_be_scored():
    with pytest.raises(DataError, match="not finite for case 0"):
        score_formulas("1e300 * max(x) * 1e300", simulate(0))
    with pytest.raises(SettingsError):
        score_formulas([], simulate(0))
