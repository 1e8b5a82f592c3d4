"""Running a study's trials, a batch at a time so that the number of jobs changes nothing."""

import warnings

import numpy as np
import optuna
from optuna import Study, Trial
from optuna.exceptions import ExperimentalWarning
from optuna.samplers import BaseSampler, PartialFixedSampler, TPESampler
from optuna.trial import FrozenTrial, TrialState

from gefx.studies.claims import SCORED, Claims, first_number
from gefx.studies.referee import Fold, Referee
from gefx.studies.space import Space, Values

LEAST_TO_RANK = 8  # fewer trials say nothing of what mattered


def _sampler(trial: Trial, space: Space) -> BaseSampler:
    """Seeded by the trial's number, so that neither a resumed study nor a second process repeats a draw."""
    seed = np.random.SeedSequence([space.settings.seed or 0, trial.number]).generate_state(1)[0]
    sampler = TPESampler(seed=int(seed))
    if first_number(trial) > 0:
        return sampler
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ExperimentalWarning)
        return PartialFixedSampler(space.defaults, sampler)


def draw(trial: Trial, space: Space) -> Values:
    """The values that a trial changes. The first trial is the defaults, and changes none."""
    trial.study.sampler = _sampler(trial, space)
    if first_number(trial) > 0:
        values = space.bounded(
            {name: dimension.draw(trial, name) for name, dimension in space.dimensions.items()}
        )
    else:
        values = {}
        for name, dimension in space.dimensions.items():  # recorded only so that the sampler learns from them
            if space.defaults[name] in dimension:
                dimension.draw(trial, name)
    trial.set_user_attr("values", values)
    return values


def run_batch(claims: Claims, batch: list[tuple[Trial, Values]], referee: Referee, folds: list[Fold]) -> None:
    """Score on half of the folds, prune what is in the worse half of all trials so far, finish the rest."""
    half = len(folds) // 2
    survivors = []
    for scores, (trial, values) in zip(
        referee.scores([values for _, values in batch], folds[:half]), batch, strict=True
    ):
        trial.report(float(np.mean(scores)), step=1)
        if trial.should_prune() and first_number(trial) > 0:
            claims.finish(trial, TrialState.PRUNED)
        else:
            survivors.append((trial, values, scores))
    later = referee.scores([values for _, values, _ in survivors], folds[half:])
    for scores, (trial, _, earlier) in zip(later, survivors, strict=True):
        claims.finish(trial, TrialState.COMPLETE, float(np.mean(earlier + scores)))


def early_score(trial: FrozenTrial) -> float:
    """The mean over the folds that every trial is scored on, pruned or not."""
    return trial.intermediate_values[1]


def importances(study: Study) -> dict[str, float]:
    """Each setting's share in the differences among trials, largest first; empty where it cannot be told."""
    trials = [trial for trial in study.get_trials(states=SCORED) if first_number(trial) > 0]
    if len(trials) < LEAST_TO_RANK or len(set(map(early_score, trials))) < 3:
        return {}
    # Optuna would leave out the pruned trials, which are the ones that show what does harm.
    everyone = optuna.create_study(direction="maximize")
    everyone.add_trials(
        optuna.create_trial(params=trial.params, distributions=trial.distributions, value=early_score(trial))
        for trial in trials
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return {
            name: float(share) for name, share in optuna.importance.get_param_importances(everyone).items()
        }
