"""inspect, extract, transform, predict, evaluate and threshold, driven as a user would."""

import io
import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

import gefx
from gefx.cli import app
from gefx.cli.application import COMMANDS

QUICK = "--config quick.toml --jobs 1"
posix_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits")


def run(line, status=0):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def table(line):
    return pd.read_csv(io.StringIO(run(line).stdout))


def summary(line):
    return json.loads(run(f"{line} --json").stdout)


def in_a_process(line, before="", **streams):
    script = f"import os, resource, sys\n{before}\nfrom gefx.cli import main\nmain()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([sys.executable, "-c", script, *shlex.split(line)], text=True, **streams)


def pumps(seed):
    X = np.random.default_rng(seed).normal(size=(60, 40)).round(3)
    X[40:, 10:25] += 3
    frame = pd.DataFrame(X).add_prefix("t")
    frame.insert(0, "label", np.repeat(["healthy", "usé"], [40, 20]))
    frame.insert(0, "id", ["=1+1", *(f"p-{n}" for n in range(1, 60))])
    return frame


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    with chdir(folder):
        Path("quick.toml").write_text("n_features = 2\n[search]\npopulation = 30\ngenerations = 3\n")
        pumps(0).to_csv("train.csv", index=False)
        pumps(1).to_csv("test.csv", index=False)
        run(f"extract train.csv --normal healthy {QUICK} -o detector.json")
        run(f"extract train.csv {QUICK} -o classifier.json")
    return folder


@pytest.fixture(autouse=True)
def in_a_copy(fitted, tmp_path):
    with chdir(shutil.copytree(fitted, tmp_path / "work")):
        yield


def test_help_imports_nothing_heavy():
    hook = "import atexit; atexit.register(lambda: print({'numba', 'pandas', 'sklearn'} & set(sys.modules)))"
    lines = in_a_process("--help", hook).stdout.splitlines()
    assert lines[-1] == "set()"
    assert set(COMMANDS) <= {line.split()[0] for line in lines if line.strip()}


def test_inspect():
    facts = summary("inspect train.csv")
    assert (facts["cases"], facts["max_length"], facts["labels"]) == (60, 40, {"healthy": 40, "usé": 20})
    assert 'label from column "label"' in run("inspect train.csv").stdout


def test_extract_evaluate_and_predict_agree_with_an_outside_score():
    result = run(f"extract train.csv --normal healthy --test test.csv {QUICK} --json")
    assert "train.csv: 60 cases, 40 points, 2 labels" in result.stderr
    predicted = table("predict detector.json test.csv")
    auroc = roc_auc_score(pumps(1)["label"] == "healthy", predicted["score"])
    assert json.loads(result.stdout)["test"]["auroc"] == pytest.approx(auroc) and auroc > 0.9
    figures = summary("evaluate detector.json test.csv")
    assert figures["auroc"] == pytest.approx(auroc)
    assert figures["confusion"]["usé"]["fault"] == (predicted["prediction"][40:] == "fault").sum()
    assert "flatter" in run("evaluate detector.json train.csv").stderr


def test_test_labels_do_not_reach_the_model():
    pumps(1).assign(label=pumps(1)["label"][::-1].to_numpy()).to_csv("wrong.csv", index=False)
    run(f"extract train.csv --normal healthy --test wrong.csv {QUICK} -o again.json")
    assert Path("again.json").read_text() == Path("detector.json").read_text()


def test_a_classifier_gives_labels_as_spelled_and_ids_stay_text():
    pumps(1).drop(columns="label").to_csv("new.csv", sep=";", decimal=",", index=False, encoding="utf-16")
    predicted = table("predict classifier.json new.csv")
    assert list(predicted) == ["id", "prediction", "p_healthy", "p_usé"]
    assert predicted["id"][:2].tolist() == ["'=1+1", "p-1"]
    accuracy = (predicted["prediction"] == pumps(1)["label"]).mean()
    assert (
        summary("evaluate classifier.json test.csv")["accuracy"] == pytest.approx(accuracy) and accuracy > 0.9
    )


def test_transform_gives_the_formulas_values():
    run("transform detector.json test.csv -o f.csv")
    X, model = pumps(1).iloc[:, 2:].to_numpy(), gefx.load("detector.json")
    np.testing.assert_allclose(pd.read_csv("f.csv")[["f1", "f2"]], model.transform(X))
    np.testing.assert_allclose(table("transform detector.json test.csv --raw")["f1"], model.formulas_[0](X))


def test_a_model_fitted_to_arrays_tells_labels_from_readings():
    frame = pumps(0)
    X, y = frame.iloc[:, 2:].to_numpy(), (frame["label"] == "usé").to_numpy().astype(int)
    search = gefx.Search(population=30, generations=3)
    gefx.Classifier(n_features=2, search=search, random_state=0).fit(X, y).save("arrays.json")
    np.savetxt("with.tsv", np.column_stack([y, X]), delimiter="\t")
    np.savetxt("without.tsv", X, delimiter="\t")
    assert table("predict arrays.json with.tsv").equals(table("predict arrays.json without.tsv"))


def test_threshold_moves_without_a_search():
    before = summary("threshold detector.json")
    after = summary("threshold detector.json --false-alarm-rate 0.4")
    assert after["threshold"] > before["threshold"]
    assert summary("evaluate detector.json test.csv")["false_alarms"] > 0.15
    assert "Warning: 40 normal cases" in run("threshold detector.json --false-alarm-rate 0.001").stderr


def test_options_override_the_config_and_reach_the_search():
    keep = "mean(x[10:25])"
    line = (
        f"extract train.csv --normal healthy {QUICK} -n 3 --keep '{keep}' --cv 3 --runs 3 --seed 4 -o m.json"
    )
    facts = summary(f"{line} --time-limit 600 --report r.html")
    assert keep in Path("r.html").read_text(encoding="utf-8")
    assert (len(facts["formulas"]), facts["formulas"][0], facts["seed"]) == (3, keep, 4)
    assert len(facts["cv"]["folds"]) == 3 and facts["cv"]["better_than_chance"]
    assert [len(each) for each in json.loads(Path("m.json").read_text())["run"]["repeats"]] == [3, 3]


def test_learning_without_faults():
    pumps(0)[:40].drop(columns="label").to_csv("bare.csv", index=False)
    rest = f"--normal healthy --test test.csv {QUICK}"
    bare, filtered = summary(f"extract bare.csv {rest}"), summary(f"extract train.csv --normal-only {rest}")
    assert (bare["task"], bare["formulas"], bare["test"]) == (
        "normal-only",
        filtered["formulas"],
        filtered["test"],
    )
    run(f"extract bare.csv {QUICK} -o bare.json")
    assert "--normal LABEL" in run("evaluate bare.json test.csv", 2).stderr
    assert summary("evaluate bare.json test.csv --normal healthy")["auroc"] == bare["test"]["auroc"]


def test_recordings_get_a_score_per_window_or_a_verdict():
    rng = np.random.default_rng(0)
    times = pd.date_range("2024-05-01", periods=400, freq="10ms")
    for folder in ("old", "new"):
        for number, label in enumerate(["ok"] * 4 + ["worn"] * 2):
            Path(folder, label).mkdir(parents=True, exist_ok=True)
            values = rng.normal(size=400) * (5 if label == "worn" else 1)
            pd.DataFrame({"time": times, "acc": values}).to_csv(
                f"{folder}/{label}/r{number}.csv", index=False
            )
    run(f"extract old --normal ok --window 0.5s --stride 25 {QUICK} -o log.json")
    windows = table("predict log.json new/worn/r5.csv")
    assert windows.iloc[1, :3].tolist() == ["r5@25", "r5", "2024-05-01T00:00:00.250"]
    verdicts = table("predict log.json new --per-recording")
    assert verdicts["prediction"].tolist() == ["normal"] * 4 + ["fault"] * 2
    assert set(verdicts["windows"]) == {15}
    slower = pd.DataFrame({"time": np.arange(400) / 50, "acc": values})
    slower.to_csv("slower.csv", index=False)
    assert "sampled at 100 Hz; this is at 50 Hz" in run("predict log.json slower.csv", 2).stderr


def test_ctrl_c_keeps_finished_features_and_the_earlier_file(monkeypatch):
    @contextmanager
    def impatient():
        def update(stage, done, total):
            if "feature 2" in stage:
                raise KeyboardInterrupt

        yield update

    monkeypatch.setattr("gefx.cli.extract.progress_bar", impatient)
    earlier = Path("detector.json").read_bytes()
    result = run(f"extract train.csv --normal healthy {QUICK} -o detector.json", 130)
    assert Path("detector.json").read_bytes() == earlier
    assert "detector.partial.json" in result.stderr and "none yet" in result.stdout
    assert list(table("transform detector.partial.json test.csv")) == ["id", "f1"]
    assert list(table("predict detector.partial.json test.csv")) == ["id", "score"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("extract trian.csv", 'Did you mean "train.csv"'),
        ("extract empty.csv", "is empty"),
        ("extract binary.csv", "is not text"),
        ("extract cut.csv", "cut short"),
        ("extract train.csv --normal helthy", '"healthy", "usé"'),
        ("extract train.csv -n many", "n_features"),
        ("extract train.csv --config train.csv", "not TOML"),
        ("extract train.csv --config typo.toml", 'typo.toml: There is no setting "presett"'),
        ("extract train.csv --test short.csv", 'needs series of 40 points; case "=1+1" has 30'),
        ("extract train.csv --normal-only --cv 3", "--cv needs faults"),
        ("extract train.csv -o ./train.csv", "would destroy train.csv"),
        ("extract train.csv -o link.csv", "would destroy train.csv"),
        ("extract train.csv -o m.json --report m.json", "would destroy m.json"),
        ("extract train.csv -o nowhere/m.json", "Cannot write nowhere/m.json"),
        ("extract train.csv -o .", "is a folder"),
        ("predict detector.json test.csv -o detector.json", "would destroy detector.json"),
        ("transform detector.json test.csv -o test.csv", "would destroy test.csv"),
        ("predict detector.json short.csv -o train.csv", "needs series of 40 points"),
        ("predict test.csv detector.json", "not a gefx model"),
        ("predict detector.json test.csv --per-recording", "--window"),
        ("threshold classifier.json --false-alarm-rate 0.1", "is a classifier"),
        ("threshold detector.json --false-alarm-rate 5", "rate"),
    ],
)
def test_a_mistake_gets_one_message_and_harms_no_file(line, message):
    Path("empty.csv").touch()
    Path("binary.csv").write_bytes(np.random.default_rng(0).bytes(5000))
    Path("cut.csv").write_bytes(Path("train.csv").read_bytes()[:-100])
    Path("typo.toml").write_text('presett = "paper"')
    os.link("train.csv", "link.csv")
    pumps(1).iloc[:, :32].to_csv("short.csv", index=False)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(line, 2)
    assert result.stdout == ""
    assert result.stderr.count("Error: ") == 1 and message in result.stderr.splitlines()[-1]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@posix_only
@pytest.mark.parametrize(
    ("before", "status"),
    [
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))", 2),
        ("os.fsync = lambda file: os.kill(os.getpid(), 9)", -9),
    ],
    ids=["full disk", "killed"],
)
def test_a_failed_write_leaves_the_earlier_file(before, status):
    Path("out.csv").write_text("earlier")
    result = in_a_process(
        "predict detector.json test.csv -o out.csv", f"sys.dont_write_bytecode = True\n{before}"
    )
    assert (result.returncode, Path("out.csv").read_text()) == (status, "earlier")
    assert "Traceback" not in result.stderr


@posix_only
def test_a_full_stdout_gets_one_message():
    with Path("/dev/full").open("w") as full:
        result = in_a_process("predict detector.json test.csv", stdout=full)
    assert (result.returncode, result.stderr) == (
        2,
        "Error: Cannot write the output: No space left on device.\n",
    )


@pytest.mark.parametrize(
    ("name", "cases"),
    [
        ("uea/JapaneseVowels/JapaneseVowels_{}.ts", 370),
        ("ucr/PickupGestureWiimoteZ/PickupGestureWiimoteZ_{}.tsv.gz", 50),
        ("ucr/DodgerLoopGame/DodgerLoopGame_{}.tsv.gz", 138),
        ("formats/long_robot_failures.csv", 88),
    ],
)
def test_real_data_with_channels_unequal_lengths_and_gaps(shared, name, cases):
    train, test = (shlex.quote(str(shared / "data" / name.format(split))) for split in ("TRAIN", "TEST"))
    classes = len(summary(f"extract {train} {QUICK} -n 4 -o real.json")["labels"])
    assert len(table(f"predict real.json {test}")) == cases
    assert summary(f"evaluate real.json {test}")["accuracy"] > 1.2 / classes
