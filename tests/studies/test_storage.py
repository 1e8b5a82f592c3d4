import subprocess
import sys
import time

import numpy as np
import pytest

import gefx
from gefx.errors import SettingsError
from gefx.studies import claims
from gefx.studies.claims import SCORED, Claims, first_number
from gefx.studies.storage import open_study

# Tunes in another process. Given "die", it ends without any cleaning up in its second batch; given
# "wait", it stays there until the study has been joined.
WORKER = """
import os, sys, time
import numpy as np
import gefx
from gefx.studies import tuning

data, study, what = sys.argv[1:]
run_batch = tuning.run_batch

def paused(claims, batch, *more):
    if len(claims.scored) == 4:
        if what == "die":
            os._exit(9)
        print("waiting", flush=True)
        while len(claims.scored) == 4:
            time.sleep(0.05)
    run_batch(claims, batch, *more)

tuning.run_batch = paused
estimator = gefx.Detector(1, "ok", "paper", search=gefx.Search(population=30, generations=3))
gefx.Tuner(estimator, 12, study=study, refit=False).fit(*np.load(data).values())
"""


def tuner(study, n_trials, **parameters):
    estimator = gefx.Detector(
        1, "ok", "paper", search=gefx.Search(population=30, generations=3), **parameters
    )
    return gefx.Tuner(estimator, n_trials, study=study, refit=False)


def scored(study):
    trials = sorted(study.get_trials(states=SCORED), key=first_number)
    return [(trial.params, trial.value) for trial in trials]


def distinct(study):
    return len({str(params) for params, _ in scored(study)})


@pytest.fixture
def worker(bumps, tmp_path):
    np.savez(tmp_path / "data.npz", *bumps())
    return [sys.executable, "-c", WORKER, tmp_path / "data.npz", tmp_path / "study"]


@pytest.mark.parametrize("place", ["{}/study.log", "sqlite:///{}/study.db"])
def test_a_study_goes_on_as_if_it_had_never_stopped(bumps, tmp_path, place):
    study = place.format(tmp_path)
    tuner(study, 4).fit(*bumps())
    resumed = tuner(study, 8).fit(*bumps())
    assert scored(resumed.study_) == scored(tuner(None, 8, random_state=0).fit(*bumps()).study_)
    assert len(tuner(study, 8).fit(*bumps()).study_.trials) == distinct(resumed.study_) == 8


def test_a_killed_study_loses_and_repeats_nothing(bumps, tmp_path, worker, monkeypatch):
    assert subprocess.run([*worker, "die"], check=False).returncode == 9
    left = open_study(tmp_path / "study", "gefx", {})
    finished, cut_short = (
        scored(left),
        [trial.params for trial in left.trials if trial.state.name == "RUNNING"],
    )
    assert len(finished) == len(cut_short) == 4
    monkeypatch.setattr(claims, "SECONDS_UNTIL_DEAD", 1)
    study = tuner(tmp_path / "study", 12).fit(*bumps()).study_
    assert len(scored(study)) == distinct(study) == 12
    assert scored(study)[:4] == finished
    assert [params for params, _ in scored(study)[4:8]] == cut_short


def test_two_processes_share_a_study(bumps, tmp_path, worker):
    with subprocess.Popen([*worker, "wait"], stdout=subprocess.PIPE, text=True) as other:
        try:
            assert other.stdout.readline() == "waiting\n"
            study = tuner(tmp_path / "study", 12).fit(*bumps()).study_
            assert other.wait(60) == 0
        finally:
            other.kill()
    assert len(study.trials) == len(scored(study)) == distinct(study) == 12


def test_a_slow_trial_is_not_taken_for_dead(monkeypatch):
    monkeypatch.setattr(claims, "SECONDS_BETWEEN_BEATS", 0.05)
    monkeypatch.setattr(claims, "SECONDS_UNTIL_DEAD", 0.8)
    study = open_study(None, "gefx", {})
    with Claims(study, 1) as newcomer:
        with Claims(study, 1) as owner:
            owner.take()
            time.sleep(1)
            assert newcomer.take() is None
        assert first_number(newcomer.take()) == 0


def test_a_study_of_other_data_or_settings_is_refused(bumps, tmp_path):
    (X, y), study = bumps(), tmp_path / "study"
    tuner(study, 1).fit(X, y)
    nudged = X.copy()
    nudged[-1, -1] += 1e-9
    for data in (nudged, y), (X, y[::-1]), (X, y, np.arange(48) // 2):
        with pytest.raises(SettingsError, match="on other data"):
            tuner(study, 2).fit(*data)
    with pytest.raises(SettingsError, match="with classifier 1nn, not knn"):
        tuner(study, 2, classifier="knn").fit(X, y)
    assert len(tuner(study, 2).set_params(study_name="other").fit(nudged, y).study_.trials) == 2


def test_a_place_that_holds_no_study_is_refused_and_left_alone(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("one line")
    with pytest.raises(SettingsError, match="not a study's journal"):
        open_study(notes, "gefx", {})
    assert notes.read_text() == "one line"
    with pytest.raises(SettingsError, match="Cannot keep a study"):
        open_study(tmp_path / "absent" / "study", "gefx", {})
    with pytest.raises(SettingsError, match="Cannot open the study's database"):
        open_study(f"sqlite:///{tmp_path}/absent/study.db", "gefx", {})
