"""gefx extract"""

import itertools
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from gefx.cli.shared.options import DataArgument, FalseAlarmOption, JsonOption, TestLabelsOption, TestOption
from gefx.cli.shared.output import check_output, tell
from gefx.cli.shared.progress import progress_bar
from gefx.cli.shared.reading import Reading
from gefx.cli.shared.searching import Searching
from gefx.cli.shared.summary import show_summary
from gefx.data import Dataset, find_labels
from gefx.errors import DataError, SettingsError
from gefx.model import Features, Model, save_model
from gefx.registry import NORMAL_ONLY
from gefx.search import Interrupted, Problem, Progress, Settings, cross_validate, fit_model, make_problem
from gefx.search.monitor import Deadline
from gefx.search.problem import MIN_NORMAL

INTERRUPTED = 130  # as shells report Ctrl-C


def command(
    data: DataArgument,
    searching: Searching,
    reading: Reading,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="MODEL.json", help="Save the model.")
    ] = None,
    test: TestOption = None,
    test_labels: TestLabelsOption = None,
    cv: Annotated[
        int | None,
        typer.Option(metavar="K", min=2, help="Estimate quality by a whole search in each of K folds."),
    ] = None,
    false_alarm_rate: FalseAlarmOption = None,
    normal_only: Annotated[
        bool,
        typer.Option("--normal-only", help="Learn without faults: from the --normal cases, or else all."),
    ] = False,
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Shorten the searches to fit in about this time.")
    ] = None,
    runs: Annotated[
        int, typer.Option(metavar="N", min=1, help="Search N times, for the report's counts.")
    ] = 1,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a report.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Evolve features on DATA, fit a model to them, and print the formulas.

    With --normal the model is a detector, and the other labels are known faults. Without it, several labels
    make a classifier, and one label or none makes a detector that learns from normal cases alone.
    """
    inputs = [*reading.files(data, test, test_labels), *searching.files()]
    check_output(output, *inputs)
    check_output(report, *inputs, output)
    settings = searching.settings(false_alarm_rate=false_alarm_rate, time_limit=time_limit)
    training = reading.read(data)
    if len(training) < MIN_NORMAL and training.spans is None:
        raise DataError(
            f"{data} holds too few cases to learn from. To cut recordings into cases, give --window."
        )
    if training.y is None and not (normal_only or reading.label or searching.normal):
        tell("With no labels, every case counts as normal. If a column holds them, name it with --label.")
    testing = reading.read_test(test, training, test_labels)
    if normal_only or (training.y is None and testing is not None):
        training, settings = _without_faults(training, settings)
    problem = make_problem(training, settings.normal)
    _check_scoring(problem, testing, cv)

    results: dict[str, Any] = {}
    model, deadline = None, Deadline(settings.time_limit)
    try:
        with searching.cluster(), progress_bar() as update:

            def progress(stage: str, done: float) -> None:
                update(stage, done, 1)

            stages = 1 + (runs > 1) + bool(cv)
            model = fit_model(problem, _within(settings, deadline, 1 / stages), progress)
            _save(model, output)
            if runs > 1:
                _repeat(model, problem, _within(settings, deadline, 1 / (stages - 1)), runs, progress)
                _save(model, output)
            if cv:
                results["cv"] = cross_validate(training, _within(settings, deadline, 1), cv, progress)
    except KeyboardInterrupt as stop:
        if model is None and not isinstance(stop, Interrupted):
            tell("Interrupted before the first feature was finished. Nothing was written.")
            raise
        if model is None and isinstance(stop, Interrupted):
            model, output = stop.model, output and _beside_any_earlier(output)
            _save(model, output)
        results["interrupted"] = True
    assert model is not None

    if testing is not None and model.classifier is not None:
        scores = model.score(testing, settings.n_jobs)
        results["test"] = {"cases": len(testing)} | model.evaluate(scores, testing.y)
    show_summary(model, results, output, as_json)
    if results.get("interrupted"):
        raise typer.Exit(INTERRUPTED)
    if report is not None:
        from gefx.reporting.page import report as write_report

        write_report(model, training if testing is None else testing, report)
        tell(f"Wrote {report}")


def _without_faults(data: Dataset, settings: Settings) -> tuple[Dataset, Settings]:
    """The normal cases alone. They carry the normal label, by which test data is then judged."""
    if settings.normal in ("auto", None):
        return data, replace(settings, normal=None)
    if data.y is None:
        return replace(data, y=np.resize(settings.normal, len(data))), settings
    return data.take(find_labels(settings.normal, data.y)), settings


def _check_scoring(problem: Problem, test: Dataset | None, cv: int | None) -> None:
    """What would stop the scoring afterwards is refused before the search."""
    if cv and problem.task == NORMAL_ONLY:
        raise SettingsError("--cv needs faults or classes to score against, and there are only normal cases.")
    if test is not None:
        cases, nothing = problem.cases, np.empty(0)
        length = None if cases.ragged else int(cases.lengths[0])
        Features([], cases.channels, cases.named, length, problem.rate, nothing, nothing).cases(test)
        if not len(problem.names):
            raise SettingsError(
                "To score on the test data, say which of its labels is normal: --normal LABEL."
            )


def _within(settings: Settings, deadline: Deadline, share: float) -> Settings:
    """With that share of the time that is left."""
    if settings.time_limit is None:
        return settings
    return replace(settings, time_limit=max(deadline.share(share), 1e-3))


def _repeat(model: Model, problem: Problem, settings: Settings, runs: int, progress: Progress) -> None:
    """Search again from the next seeds, and keep only the formulas."""
    repeats, deadline = model.run.setdefault("repeats", []), Deadline(settings.time_limit)
    alike = replace(settings, features_only=True, false_alarm_rate=None, n_features=len(model.formulas))
    for run in range(1, runs):
        progress(f"run {run + 1} of {runs}", run / runs)
        again = replace(_within(alike, deadline, 1 / (runs - run)), seed=model.settings["seed"] + run)
        repeats.append([str(formula) for formula in fit_model(problem, again).formulas])


def _save(model: Model, path: Path | None) -> None:
    if path is not None:
        save_model(model, path)


def _beside_any_earlier(path: Path) -> Path:
    """An unfinished model must not take the place of a finished one."""
    others = (path.with_stem(f"{path.stem}.partial{copy or ''}") for copy in itertools.count())
    return next(each for each in itertools.chain([path], others) if not each.is_file())
