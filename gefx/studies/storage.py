"""Where a study lives: in memory, in a journal file, or in a database."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from optuna.pruners import SuccessiveHalvingPruner
from optuna.storages import BaseStorage, JournalStorage, RDBStorage
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock

from gefx.data import label_key
from gefx.errors import SettingsError
from gefx.files import PathLike
from gefx.grammar import load_grammar
from gefx.registry import MULTI_CLASS, users_own
from gefx.search import Problem, make_plan
from gefx.studies.space import Space

_JOURNAL_START = b'{"op_code"'
_SECONDS_TO_BREAK_A_LOCK = 10


def _fingerprint(problem: Problem) -> str:
    """A digest of all that a trial's score depends on in the data, whatever file it came from."""
    digest = hashlib.sha256(repr((problem.cases.channels, problem.rate)).encode())
    for array in (*problem.cases.series, problem.labels, problem.groups, problem.spans):
        if array is not None:
            digest.update(repr(array.shape).encode())
            digest.update(np.ascontiguousarray(array, dtype=np.float64).data)
    return digest.hexdigest()


def describe_setup(problem: Problem, space: Space, n_folds: int) -> dict[str, str]:
    """What must be the same for two trials' scores to be comparable."""
    plan = make_plan(problem, space.settings)
    rules = load_grammar(space.settings.grammar or plan.preset.grammar).rules
    text = repr({name: [(str(way), way.weight) for way in ways] for name, ways in rules.items()})
    facts = {
        "normal": [] if problem.task == MULTI_CLASS else [label_key(label) for label in problem.names],
        "data": _fingerprint(problem),
        **{name: value for name, value in plan.record().items() if name != "normal"},
        "grammar text": hashlib.sha256(text.encode()).hexdigest()[:12],
        "plugins": [plugin.name for plugin in users_own()],
        "space": space.dimensions,
        "max_candidates": space.max_candidates,
        "cv": n_folds,
    }
    return {name: str(value) for name, value in facts.items()}


def open_study(place: PathLike | None, name: str, setup: Mapping[str, str]) -> optuna.Study:
    """Create the study, or resume it if it was made with the same `setup`."""
    study = optuna.create_study(
        storage=None if place is None else _storage(os.fspath(place)),
        study_name=name,
        direction="maximize",
        pruner=SuccessiveHalvingPruner(min_resource=1, reduction_factor=2),
        load_if_exists=True,
    )
    if not study.trials and "setup" not in study.user_attrs:
        study.set_user_attr("setup", dict(setup))
    recorded: dict[str, Any] = study.user_attrs.get("setup", {})
    for key, value in setup.items():
        if recorded.get(key) != value:
            found = "on other data" if key == "data" else f"with {key} {recorded.get(key)}, not {value}"
            raise SettingsError(
                f'The study "{name}" there was made {found}, so its trials cannot be compared with new ones. '
                "Name another file, or give this study another name."
            )
    return study


def _storage(place: str) -> BaseStorage:
    if "://" in place:
        return _database(place)
    try:
        with Path(place).open("a+b") as stream:
            stream.seek(0)
            if _JOURNAL_START.startswith(stream.read(len(_JOURNAL_START))):
                lock = JournalFileOpenLock(place, grace_period=_SECONDS_TO_BREAK_A_LOCK)
                return JournalStorage(JournalFileBackend(place, lock))
    except OSError as error:
        raise SettingsError(f"Cannot keep a study in {place}: {error.strerror or error}.") from error
    except (ValueError, KeyError) as error:
        raise SettingsError(f"The study in {place} is damaged ({error}). Name a new file.") from error
    raise SettingsError(
        f"{place} is not a study's journal, and was left alone. Name a new file, "
        f"or for an SQLite database write sqlite:///{place}"
    )


def _database(url: str) -> BaseStorage:
    from sqlalchemy.exc import SQLAlchemyError

    try:
        return RDBStorage(url)
    except (SQLAlchemyError, ImportError, ValueError) as error:
        # The URL may hold a password, so the message gives the driver's words alone.
        cause = str(error.__cause__ or error).splitlines()[0]
        raise SettingsError(f"Cannot open the study's database: {cause}") from None


@contextmanager
def quiet_optuna() -> Iterator[None]:
    """Optuna logs every trial to stderr unless told not to."""
    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(level)
