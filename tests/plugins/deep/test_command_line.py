import json
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

import gefx
from gefx.cli import app


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)))


@pytest.fixture
def files(tmp_path):
    """Training and test files of noise, three times as wide in class 1 as in class 0."""
    rng, labels = np.random.default_rng(0), np.arange(16) % 2
    for name in "train", "test":
        series = rng.normal(size=(16, 40)) * (1 + 2 * labels[:, None])
        np.savetxt(tmp_path / f"{name}.tsv", np.c_[labels, series], "%.4g", "\t")
    return tmp_path / "train.tsv", tmp_path / "test.tsv", tmp_path / "model.json"


@pytest.mark.parametrize("network", ["fcn", "resnet"])
def test_a_network_is_fitted_saved_and_applied(files, network, monkeypatch):
    safetensors = pytest.importorskip("safetensors.numpy")
    monkeypatch.setattr("gefx.plugins.deep.Schedule", lambda: gefx.plugins.deep.schedule.Schedule(20))
    train, test, model = files
    fitted = run("extract", train, "--preset", "windows", "--classifier", network, "--seed", 0, "-o", model)
    assert fitted.exit_code == 0, fitted.output
    assert json.loads(run("evaluate", model, test, "--json").stdout)["accuracy"] > 0.9
    assert len(run("predict", model, test).stdout.splitlines()) == 17
    assert run("transform", model, test).stdout.splitlines()[0].endswith("f7_w9")
    weights = safetensors.load(gefx.load(model).model_.state["weights"].tobytes())
    assert weights["head.weight"].shape == (2, 128)


def test_without_torch_only_the_networks_are_refused(files, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    train, _, model = files
    refused = run("extract", train, "--preset", "windows", "--classifier", "fcn", "-o", model)
    assert refused.exit_code == 2 and '"deep" extra' in refused.stderr
    assert run("extract", train, "--preset", "windows", "-o", model).exit_code == 0
