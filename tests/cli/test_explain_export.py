import csv
import io
import json
import runpy

import numpy as np
import pytest
from typer.testing import CliRunner

from gefx.cli import app


def run(line, code=0):
    result = CliRunner().invoke(app, line.split())
    assert result.exit_code == code, result.output
    return result


@pytest.fixture
def X(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X = np.random.default_rng(0).normal(size=(60, 30))
    X[::3, 10:15] += 6
    rows = [[f"p-{row}", "healthy" if row % 3 else "worn", *case] for row, case in enumerate(X)]
    with (tmp_path / "pumps.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([["id", "label", *(f"t{t}" for t in range(30))], *rows])
    (tmp_path / "tiny.toml").write_text("[search]\npopulation = 30\ngenerations = 3\n")
    run("extract pumps.csv --normal healthy -n 2 --config tiny.toml --runs 3 -o m.json --report first.html")
    return X


def test_explain_agrees_with_predict(X, tmp_path):
    row = list(csv.DictReader(io.StringIO(run("predict m.json pumps.csv").stdout)))[3]
    found = json.loads(run("explain m.json pumps.csv --case p-3 --json").stdout)
    assert (found["case"], found["prediction"]) == (row["id"], row["prediction"]) == ("p-3", "fault")
    assert found["score"] == pytest.approx(float(row["score"]))
    assert 'Case "p-3" (labelled "worn") is a fault' in run("explain m.json pumps.csv --case p-3").stdout
    assert "least normal" in run("explain m.json pumps.csv").stderr
    assert 'No case "p-99"' in run("explain m.json pumps.csv --case p-99", 2).stderr
    assert "6 formulas from 3 searches" in (tmp_path / "first.html").read_text(encoding="utf-8")


def test_a_report_with_a_normal_label_given(X, tmp_path):
    run("extract pumps.csv --normal-only -n 1 --config tiny.toml -o only.json")
    assert run("explain only.json pumps.csv --normal healthy -o r.html").stdout == ""
    assert "ROC curve" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_export_agrees_with_predict_and_no_input_is_overwritten(X):
    run("export m.json -o model.py")
    rows = csv.DictReader(io.StringIO(run("predict m.json pumps.csv").stdout))
    assert runpy.run_path("model.py")["score"](X) == pytest.approx([float(row["score"]) for row in rows])
    assert "would destroy" in run("export m.json -o m.json", 2).stderr
    assert "would destroy" in run("explain m.json pumps.csv -o pumps.csv", 2).stderr
