"""One whole tuning: the trials, and then the best of them against the defaults."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

from optuna import Study
from optuna.exceptions import UpdateFinishedTrialError
from optuna.trial import FrozenTrial, TrialState

from gefx.errors import SettingsError
from gefx.files import PathLike
from gefx.search import Problem, Progress, Settings, make_plan
from gefx.studies.claims import SCORED, Claims, first_number
from gefx.studies.referee import REPEATS, OutOfTime, Referee, Verdict
from gefx.studies.space import Space, Values
from gefx.studies.storage import describe_setup, open_study, quiet_optuna
from gefx.studies.trials import draw, importances, run_batch

USUAL_TRIALS = 30
_SECONDS_BETWEEN_LOOKS = 0.5
_COST_OF_A_FULL_FIT = 2.0  # against the mean fit of a trial, which stays below the bound


@dataclass(frozen=True)
class Options:
    """How to tune. `Tuner` says what each means."""

    n_trials: int | None = None
    space: Mapping[str, Any] | None = None
    cv: int = 4
    time_limit: float | None = None
    max_candidates: int | None = None
    batch_size: int = 4
    study: PathLike | None = None
    study_name: str = "gefx"

    def __post_init__(self) -> None:
        for name, count in (
            ("n_trials", 1 if self.n_trials is None else self.n_trials),
            ("batch_size", self.batch_size),
        ):
            if not isinstance(count, Integral) or count < 1:
                raise SettingsError(f"{name} must be a whole number from 1; got {count!r}.")
        if self.time_limit is not None and not (isinstance(self.time_limit, Real) and self.time_limit > 0):
            raise SettingsError(f"time_limit must be a positive number of seconds; got {self.time_limit!r}.")


@dataclass
class Tuning:
    """`challenger` is the best trial, if it outscored the defaults; `verdict`, if it was measured again."""

    study: Study
    space: Space
    challenger: FrozenTrial | None
    importances: dict[str, float]
    verdict: Verdict | None = None
    interrupted: bool = False

    @property
    def changes(self) -> Values:
        """What the answer changes: nothing, unless the challenger won by more than the noise."""
        won = self.challenger is not None and self.verdict is not None and self.verdict.beats_noise
        return self.challenger.user_attrs["values"] if self.challenger and won else {}

    @property
    def trials(self) -> list[FrozenTrial]:
        """Those that were scored or pruned."""
        return sorted(self.study.get_trials(states=SCORED), key=first_number)


def _challenger(study: Study) -> FrozenTrial | None:
    """Of equals the earliest wins, and the defaults are the earliest of all."""
    finished = sorted(study.get_trials(states=[TrialState.COMPLETE]), key=first_number)
    best = max(finished, key=lambda trial: round(trial.values[0], 9), default=None)
    return best if best is not None and first_number(best) > 0 else None


class _Run:
    def __init__(self, problem: Problem, space: Space, options: Options, progress: Progress | None) -> None:
        self.space, self.options, self.progress = space, options, progress
        self.started, self.limit = time.monotonic(), options.time_limit or math.inf
        self.n_trials = options.n_trials or (USUAL_TRIALS if self.limit == math.inf else math.inf)
        self.referee = Referee(problem, space, options.cv, self._watch)
        self.folds = self.referee.folds(0)
        self.final_fits = 2 * REPEATS * len(self.folds)
        self.study = open_study(options.study, options.study_name, describe_setup(problem, space, options.cv))
        self.fits_of_trials: int | None = None  # set once the trials are over

    def _watch(self) -> None:
        """Report progress, and stop the trials while there is still time to measure the best one again."""
        referee, elapsed = self.referee, time.monotonic() - self.started
        if self.fits_of_trials is None:
            scored = len(self.study.get_trials(deepcopy=False, states=SCORED))
            stage, done = f"{scored} trials done", max(scored / self.n_trials, elapsed / self.limit)
            needed = _COST_OF_A_FULL_FIT * self.final_fits * referee.seconds / max(1, referee.fits)
            elapsed += min(needed, self.limit / 2) if scored else 0
        else:
            stage, done = (
                "measuring the best trial again",
                (referee.fits - self.fits_of_trials) / self.final_fits,
            )
        if self.progress is not None:
            self.progress(stage, done)
        if elapsed > self.limit:
            raise OutOfTime

    def trials(self) -> None:
        with Claims(self.study, self.n_trials) as claims, suppress(OutOfTime):
            while len(claims.scored) < self.n_trials:
                self._watch()
                batch: list[Any] = []
                while len(batch) < self.options.batch_size and (trial := claims.take()):
                    batch.append((trial, draw(trial, self.space)))
                if not batch:  # the rest are with other processes, which will finish them or be found dead
                    time.sleep(_SECONDS_BETWEEN_LOOKS)
                    continue
                try:
                    run_batch(claims, batch, self.referee, self.folds)
                except (
                    UpdateFinishedTrialError
                ):  # this process was asleep for so long that it was taken for dead
                    claims.release()


def tune(problem: Problem, settings: Settings, options: Options, progress: Progress | None = None) -> Tuning:
    """Ctrl-C ends the trials; the best so far is still measured again, unless a second one ends that too."""
    space = Space(
        problem,
        replace(settings, seed=make_plan(problem, settings).seed),
        options.space,
        options.max_candidates,
    )
    with quiet_optuna():
        run, interrupted = _Run(problem, space, options, progress), False
        try:
            run.trials()
        except KeyboardInterrupt:
            interrupted = True
        tuning = Tuning(run.study, space, _challenger(run.study), importances(run.study), None, interrupted)
    if tuning.challenger is not None:
        run.fits_of_trials = run.referee.fits
        try:
            tuning.verdict = run.referee.verdict(tuning.challenger.user_attrs["values"])
        except OutOfTime:
            pass
        except KeyboardInterrupt:
            tuning.interrupted = True
    return tuning
