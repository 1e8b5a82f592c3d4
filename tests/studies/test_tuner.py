import time

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

import gefx
from gefx.errors import DataError, GefxError, PluginError, SettingsError
from gefx.search import make_problem
from gefx.studies import referee
from gefx.studies.referee import Verdict
from gefx.studies.tuning import Options, tune

SEARCH = gefx.Search(population=30, generations=3)


def detector(**parameters):
    return gefx.Detector(
        **{"n_features": 1, "normal": "ok", "preset": "paper", "search": SEARCH, "random_state": 0}
        | parameters
    )


def history(tuner):
    return [(trial.state, trial.params, trial.value) for trial in tuner.study_.trials]


@pytest.fixture
def fits(monkeypatch):
    """The (problem, settings) of every fit that a tuner makes."""
    seen, fit_model = [], referee.fit_model
    monkeypatch.setattr(referee, "fit_model", lambda *given: seen.append(given) or fit_model(*given))
    return seen


def test_the_defaults_go_first_and_no_trial_costs_more(bumps, fits):
    tuner = gefx.Tuner(detector(), 16).fit(*bumps())
    trials = tuner.study_.trials
    assert len(trials) == 16
    assert (trials[0].params["population"], trials[0].params["generations"], fits[0][1].search) == (
        30,
        3,
        SEARCH,
    )
    assert any(trial.params["population"] * (trial.params["generations"] + 1) > 120 for trial in trials)
    assert max(each.search.population * (each.search.generations + 1) for _, each in fits) == 120
    pruned = sum(trial.state.name == "PRUNED" for trial in trials)
    assert 0 < pruned < 15
    assert len(fits) == 4 * 16 - 2 * pruned + 16 * (tuner.verdict_ is not None)
    assert sum(tuner.importances_.values()) == pytest.approx(1)


def test_a_clear_gain_is_taken_and_is_measured_on_fresh_folds_and_seeds(bumps, fits):
    @gefx.fitness
    def blind(values, context):
        return abs(np.corrcoef(values, context.labels)[0, 1])

    X, y = bumps(height=3)
    space = {"fitness": ["blind", "paper"]}
    tuner = gefx.Tuner(detector(fitness="blind"), 6, space=space).fit(X, y)
    assert tuner.best_params_["fitness"] == tuner.best_estimator_.model_.settings["fitness"] == "paper"
    assert tuner.verdict_.gain > max(0.1, tuner.verdict_.noise)
    assert tuner.score(*bumps(seed=1, height=3)) > 0.8
    assert (tuner.predict(X) == tuner.best_estimator_.predict(X)).all()
    for mark in (lambda fit: fit[1].seed, lambda fit: fit[0].cases.series.tobytes()):
        in_trials, afterwards = set(map(mark, fits[:-16])), set(map(mark, fits[-16:]))
        assert (len(in_trials), len(afterwards), in_trials & afterwards) == (4, 8, set())


def test_on_noise_the_best_trial_looks_good_and_the_defaults_stay(bumps):
    tuners = [
        gefx.Tuner(detector(), 8, refit=False, random_state=seed).fit(*bumps(seed=seed, height=0))
        for seed in range(6)
    ]
    assert sum(tuner.study_.best_trial.number > 0 for tuner in tuners) >= 4
    assert sum(bool(tuner.best_params_) for tuner in tuners) <= 1


def test_the_noise_is_the_corrected_standard_error():
    verdict = Verdict.of([0.5] * 4, [0.6, 0.4, 0.7, 0.5], held_out=0.25)
    assert (verdict.gain, verdict.noise) == pytest.approx((0.05, np.sqrt(0.05 / 3 * (1 / 4 + 0.25))))
    assert not verdict.beats_noise
    assert not Verdict.of([1.0] * 4, [1.0] * 4, held_out=0.25).beats_noise


def test_no_fold_splits_a_group(bumps, fits):
    gefx.Tuner(detector(), 3, refit=False).fit(*bumps(), groups=np.arange(48) // 4)
    for problem, _ in fits:
        assert sorted(np.bincount(problem.groups, minlength=12)) == [0] * 3 + [4] * 9


def test_two_jobs_give_the_same_study_with_a_plugin_of_the_users(bumps):
    @gefx.primitive
    def ripple(x):
        return np.abs(np.diff(x)).max()

    one, two = (
        gefx.Tuner(detector(keep="ripple(x)", n_features=2), 12, n_jobs=jobs).fit(*bumps()) for jobs in (1, 2)
    )
    assert history(one) == history(two)
    assert (one.verdict_, one.best_estimator_.formulas_) == (two.verdict_, two.best_estimator_.formulas_)


def test_the_space_can_be_edited(bumps):
    space = {
        "population": (10, 12),
        "mutation": {"low": 0.1, "high": 0.2, "log": True},
        "tournament": [2, 7],
        "elitism": None,
    }
    first, *others = gefx.Tuner(detector(), 6, space=space, refit=False).fit(*bumps()).study_.trials
    assert first.user_attrs["values"] == {}
    for values in (trial.user_attrs["values"] for trial in others):
        assert values["population"] in (10, 11, 12)
        assert 0.1 <= values["mutation"] <= 0.2
        assert values["tournament"] in (2, 7)
        assert "elitism" not in values


def test_it_chooses_a_window_that_suits_the_data():
    """The classes differ only in whether two spikes, 12 points apart, have the same sign."""
    rng, y = np.random.default_rng(0), np.resize([0, 1], 60)
    X, sign = rng.normal(scale=0.01, size=(60, 50)), rng.choice([-1, 1], 60)
    X[:, 20], X[:, 32] = sign, sign * (2 * y - 1)
    estimator = gefx.Classifier(
        preset="windows", classifier="1nn", windows={"statistics": "span"}, random_state=0
    )
    tuner = gefx.Tuner(estimator, 12).fit(X, y)
    assert set(tuner.study_.best_params) == {"window_length", "window_stride"}
    assert tuner.best_params_["windows"]["length"] > 12
    assert tuner.verdict_.defaults < 0.7 < 0.95 < tuner.verdict_.tuned


def test_a_time_limit_ends_a_study_of_no_set_length(bumps):
    detector().fit(*bumps())
    started = time.monotonic()
    tuner = gefx.Tuner(detector(), time_limit=2, refit=False).fit(*bumps())
    assert time.monotonic() - started < 20
    assert {trial.state.name for trial in tuner.study_.trials} & {"COMPLETE", "RUNNING"} == {"COMPLETE"}


def test_ctrl_c_ends_the_trials_and_the_best_is_still_measured(bumps):
    def progress(stage, done):
        if stage == "8 trials done":
            raise KeyboardInterrupt

    problem = make_problem(gefx.Dataset(*bumps(height=0)), "ok")
    tuning = tune(problem, detector().settings(), Options(30), progress)
    assert (tuning.interrupted, len(tuning.trials)) == (True, 8)
    assert (tuning.verdict is None) == (tuning.challenger is None)


def test_it_is_an_estimator_to_scikit_learn(bumps):
    tuner = gefx.Tuner(gefx.Classifier(n_features=1, preset="paper", search=SEARCH, random_state=0), 2, cv=2)
    assert cross_val_score(tuner, *bumps(height=5), cv=2).min() > 0.8
    assert not hasattr(tuner, "score_samples")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"space": {"populaton": (10, 20)}}, 'Did you mean "population"'),
        ({"space": {"population": (20, 10)}}, "low <= high"),
        ({"space": {"population": 20}}, "must be a list"),
        ({"space": {"crossover": (0, 2)}}, "from 0 to 1"),
        ({"space": {"mutation": {"low": 0, "high": 1, "log": True}}}, "if it is log"),
        ({"space": {"fitness": ["nothing"]}}, 'No fitness "nothing"'),
        ({"n_trials": 0}, "n_trials"),
        ({"cv": 1}, "at least 2"),
        ({"time_limit": -1}, "time_limit"),
        ({"max_candidates": 1}, "max_candidates"),
    ],
)
def test_bad_options_are_refused_before_any_fit(bumps, fits, options, message):
    with pytest.raises(GefxError, match=message):
        gefx.Tuner(detector(), **options).fit(*bumps())
    assert not fits


def test_what_cannot_be_tuned_says_why(bumps):
    X, y = bumps()
    with pytest.raises(DataError, match="only normal cases"):
        gefx.Tuner(detector(normal=None)).fit(X)
    with pytest.raises(SettingsError, match="cannot guess"):
        gefx.Tuner(gefx.Detector()).fit(X, y)
    with pytest.raises(SettingsError, match="needs a FeatureExtractor"):
        gefx.Tuner(gefx.WindowFeatures(8, 4)).fit(X, y)


def test_a_failing_plugin_is_reported_and_not_taken_for_a_poor_trial(bumps):
    @gefx.fitness
    def broken(values, context):
        raise KeyError("oops")

    with pytest.raises(PluginError, match="broken"):
        gefx.Tuner(detector(), 4, space={"fitness": ["broken"]}).fit(*bumps())
