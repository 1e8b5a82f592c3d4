"""Sharing a study's trials among processes, any of which may be killed.

Optuna's journal has no heartbeat, and its database one works only inside `Study.optimize`, whose
results depend on the number of jobs. So each trial under way carries the time it was last seen alive.
"""

import threading
import time
from contextlib import suppress
from typing import Self

from optuna import Study, Trial
from optuna.exceptions import UpdateFinishedTrialError
from optuna.trial import FrozenTrial, TrialState

SECONDS_BETWEEN_BEATS = 4.0
SECONDS_UNTIL_DEAD = 20.0
SCORED = (TrialState.COMPLETE, TrialState.PRUNED)


class Claims:
    """The trials that this process is running. Those unfinished at the end go back into the queue."""

    def __init__(self, study: Study, n_trials: float) -> None:
        self.study, self.n_trials = study, n_trials
        self._held: list[Trial] = []
        self._done = threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> Self:
        self._heart.start()
        return self

    def __exit__(self, *details: object) -> None:
        self._done.set()
        self._heart.join()
        self.release()

    def release(self) -> None:
        """Put the unfinished trials back into the queue."""
        held, self._held = {trial.number for trial in self._held}, []
        for trial in self._trials(TrialState.RUNNING):
            if trial.number in held:
                self._requeue(trial)

    @property
    def scored(self) -> list[FrozenTrial]:
        return self._trials(*SCORED)

    def take(self) -> Trial | None:
        """A trial to run: one that was cut short, or a new one. None if the rest are under way or done."""
        for trial in self._trials(TrialState.RUNNING):
            seen = trial.user_attrs.get("seen") or trial.datetime_start.timestamp()  # type: ignore[union-attr]
            if time.time() - seen > SECONDS_UNTIL_DEAD and trial.number not in (
                each.number for each in self._held
            ):
                self._requeue(trial)
        if len(self._trials(TrialState.RUNNING, *SCORED)) >= self.n_trials:
            return None
        new = self.study.ask()
        self._held.append(new)
        if (
            sum(trial.number < new.number for trial in self._trials(TrialState.RUNNING, *SCORED))
            >= self.n_trials
        ):
            self.finish(new, TrialState.FAIL)  # another process took the last place in the same instant
            return None
        new.set_user_attr("seen", time.time())
        return new

    def finish(self, trial: Trial, state: TrialState, score: float | None = None) -> None:
        self.study.tell(trial, score, state, skip_if_finished=True)
        self._held.remove(trial)

    def _trials(self, *states: TrialState) -> list[FrozenTrial]:
        return self.study.get_trials(deepcopy=False, states=states)

    def _requeue(self, trial: FrozenTrial) -> None:
        # Of several processes that find the same dead trial, Optuna lets only one close it.
        with suppress(UpdateFinishedTrialError, ValueError):
            self.study.tell(trial.number, state=TrialState.FAIL)
            self.study.enqueue_trial(trial.params, {"retry_of": first_number(trial)})

    def _beat(self) -> None:
        while not self._done.wait(SECONDS_BETWEEN_BEATS):
            for trial in list(self._held):
                with suppress(UpdateFinishedTrialError):
                    trial.set_user_attr("seen", time.time())


def first_number(trial: Trial | FrozenTrial) -> int:
    """The number that a trial had before it was cut short and queued again."""
    return trial.user_attrs.get("retry_of", trial.number)
