import json
import tomllib
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from gefx.cli import app
from gefx.studies import tuning

QUICK = ["data.npz", "--normal", "0", "--config", "quick.toml", "-j", "1"]
BLIND = """
import numpy as np
import gefx

@gefx.fitness
def blind(values, context):
    return abs(np.corrcoef(values, context.labels)[0, 1])
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = np.random.default_rng(0).normal(size=(48, 60)), np.resize([0, 1], 48)
    X[y == 1, 20:25] += 3
    np.savez("data.npz", X=X, y=y)
    Path("quick.toml").write_text(
        "preset = 'paper'\nn_features = 1\n[search]\npopulation = 30\ngenerations = 3\n"
    )


def run(*arguments, exit_code=0):
    result = CliRunner().invoke(app, list(arguments))
    assert result.exit_code == exit_code, result.output
    return result


def test_extract_runs_with_what_tune_chose():
    Path("blind.py").write_text(BLIND)
    Path("space.toml").write_text('fitness = ["paper"]\npopulation = { low = 20, high = 25 }\n')
    options = ["--plugin", "blind.py", "--fitness", "blind", "--space", "space.toml", "--trials", "4"]
    summary = json.loads(run("tune", *QUICK, *options, "-o", "best.toml", "--json").stdout)
    assert not summary["defaults_stay"]
    assert summary["remeasured"]["gain"] > summary["remeasured"]["noise"]
    assert summary["config"] == tomllib.loads(Path("best.toml").read_text())
    run("extract", "data.npz", "--config", "best.toml", "-o", "model.json")
    used = json.loads(Path("model.json").read_text())["settings"]
    assert (used["normal"], used["n_features"]) == ("0", 1)
    assert summary["trials"][summary["best_trial"]]["values"].items() <= (used | used["search"]).items()


def test_tune_shows_its_history_and_the_settings():
    printed = run("tune", *QUICK, "--trials", "10").stdout
    for part in "defaults ", "10 trial(s)", "[search]":
        assert part in printed


def test_the_file_finds_a_grammar_from_another_folder():
    Path("out").mkdir()
    Path("mine.lark").write_text((files("gefx.grammars") / "paper.lark").read_text())
    run("tune", *QUICK, "--grammar", "mine.lark", "--trials", "1", "-o", "out/best.toml")
    assert Path(tomllib.loads(Path("out/best.toml").read_text())["grammar"]) == Path("../mine.lark")
    run("extract", "data.npz", "--config", "out/best.toml")


def test_an_interrupted_tune_leaves_an_earlier_file(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(tuning, "run_batch", interrupt)
    Path("best.toml").write_text("earlier")
    assert "left as it was" in run("tune", *QUICK, "-o", "best.toml", exit_code=130).stderr
    assert Path("best.toml").read_text() == "earlier"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--study", "data.npz"], "would destroy"),
        (["--study", "same", "-o", "same"], "would destroy"),
        (["--space", "absent.toml"], "Cannot read"),
        (["--time-limit", "0"], "positive"),
    ],
)
def test_tune_refuses_mistakes(options, message):
    assert message in run("tune", *QUICK, *options, exit_code=2).stderr


def test_compare_prints_a_table_or_json():
    options = [*QUICK, "--skip", "dtw,catch22", "--skip", "primitives-change"]
    summary = json.loads(run("compare", *options, "--json").stdout)
    assert (summary["metric"], summary["folds"]) == ("auroc", 4)
    assert [(row["method"], row["features"]) for row in summary["methods"]] == [
        ("gefx", 1), ("random", 1), ("primitives-whole", 17), ("primitives-five", 85),
    ]  # fmt: skip
    assert f"{summary['methods'][2]['score']:.3f}" in run("compare", *options).stdout
    assert "Scored on 48 test cases" in run("compare", *options, "--test", "data.npz").stdout
