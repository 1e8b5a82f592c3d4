"""gefx tune"""

import os
import tomllib
from dataclasses import asdict, fields
from pathlib import Path
from typing import Annotated, Any

import tomlkit
import typer

from gefx.cli.extract import INTERRUPTED
from gefx.cli.shared.options import DataArgument, JsonOption
from gefx.cli.shared.output import check_output, show, show_json, show_table, tell
from gefx.cli.shared.progress import progress_bar
from gefx.cli.shared.reading import Reading
from gefx.cli.shared.searching import Searching
from gefx.errors import SettingsError
from gefx.evolution import Search
from gefx.files import write_text
from gefx.registry import MULTI_CLASS
from gefx.search import Settings, make_problem
from gefx.studies.claims import first_number
from gefx.studies.trials import early_score
from gefx.studies.tuning import Options, Tuning, tune

MOST_ROWS = 40
_OF_THIS_RUN = ("seed", "n_jobs")


def command(
    data: DataArgument,
    searching: Searching,
    reading: Reading,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.toml", help="For gefx extract --config.")
    ] = None,
    trials: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="In the whole study. Default: 30, or as time allows."),
    ] = None,
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="End in about this time.")
    ] = None,
    study: Annotated[
        str | None, typer.Option(metavar="FILE|URL", help="Keep the study, to resume or share it.")
    ] = None,
    study_name: Annotated[str, typer.Option(metavar="NAME", help="Its name there.")] = Options.study_name,
    space: Annotated[Path | None, typer.Option(metavar="FILE.toml", help="Edits to what is tuned.")] = None,
    cv: Annotated[int, typer.Option(metavar="K", min=2, help="Folds that score a trial.")] = Options.cv,
    max_candidates: Annotated[
        int | None, typer.Option(metavar="N", min=2, help="For each feature. Default: as the defaults do.")
    ] = None,
    batch_size: Annotated[
        int, typer.Option(metavar="N", min=1, help="Trials at a time; raise it to fill many cores.")
    ] = Options.batch_size,
    as_json: JsonOption = False,
) -> None:
    """Search for better settings for gefx extract on DATA.

    Each trial is scored on folds that its search never saw. The best is then measured again beside the
    defaults, on fresh folds and seeds, and replaces them only if it wins by more than the noise.
    """
    journal = None if study is None or "://" in study else study
    inputs = [*reading.files(data), *searching.files(), space]
    check_output(output, *inputs, journal)
    check_output(journal, *inputs)
    settings = searching.settings()
    edits = None if space is None else _read_space(space)
    options = Options(trials, edits, cv, time_limit, max_candidates, batch_size, study, study_name)
    problem = make_problem(reading.read(data), settings.normal)
    with searching.cluster(), progress_bar() as update:
        tuning = tune(problem, settings, options, lambda stage, done: update(stage, done, 1))
    config = _config(tuning.space.settings_at(tuning.space.defaults | tuning.changes), output)
    summary = _summary(tuning, "accuracy" if problem.task == MULTI_CLASS else "auroc") | {"config": config}
    # An unfinished tuning must not replace what a finished one wrote.
    written = output is not None and not (tuning.interrupted and output.is_file())
    if output is not None and written:
        write_text(output, tomlkit.dumps(config))
    if as_json:
        show_json(summary)
    else:
        _show(summary, tuning)
        if not written:
            show(f"\n{tomlkit.dumps(config).strip()}")
    if written:
        tell(f"Wrote {output}. Use it with: gefx extract {data} --config {output}")
    if tuning.interrupted:
        tell("Interrupted." + f" {output} was left as it was." * (output is not None and not written))
        raise typer.Exit(INTERRUPTED)


def _read_space(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SettingsError(f"Cannot read the space in {path}: {error}.") from error


def _config(settings: Settings, output: Path | None) -> dict[str, Any]:
    """The preset, and every other setting that differs from the usual."""
    config = {"preset": settings.preset} | {
        field.name: value.to_dict() if isinstance(value, Search) else value
        for field in fields(Settings)
        if field.name not in _OF_THIS_RUN and (value := getattr(settings, field.name)) != field.default
    }
    if str(config.get("grammar")).endswith(".lark") and output is not None:
        config["grammar"] = os.path.relpath(settings.grammar, output.parent)  # as --config looks for it
    return config


def _summary(tuning: Tuning, metric: str) -> dict[str, Any]:
    verdict = tuning.verdict
    return {
        "metric": metric,
        "trials": [
            {
                "number": first_number(trial),
                "pruned": trial.state.name == "PRUNED",
                "score": early_score(trial) if trial.state.name == "PRUNED" else trial.value,
                "values": tuning.space.defaults | trial.user_attrs["values"],
            }
            for trial in tuning.trials
        ],
        "best_trial": first_number(tuning.challenger) if tuning.challenger else 0,
        "importances": tuning.importances,
        "remeasured": verdict and asdict(verdict) | {"gain": verdict.gain},
        "defaults_stay": not tuning.changes,
        "interrupted": tuning.interrupted,
    }


def _show(summary: dict[str, Any], tuning: Tuning) -> None:
    metric = "AUROC" if summary["metric"] == "auroc" else "accuracy"
    trials, names = summary["trials"], list(tuning.space.dimensions)
    best_first = sorted(trials, key=lambda trial: (trial["number"] > 0, trial["pruned"], -trial["score"]))
    rows = [
        (
            trial["number"] or "defaults",
            "pruned" if trial["pruned"] else f"{trial['score']:.3f}",
            *(
                f"{value:.3g}" if isinstance(value, float) else value
                for value in map(trial["values"].get, names)
            ),
        )
        for trial in sorted(best_first[:MOST_ROWS], key=lambda trial: trial["number"])
    ]
    if rows:
        show_table([("trial", metric, *names), *rows], right=range(1, len(names) + 2))
    shown = f"; the best {MOST_ROWS} are shown" * (len(trials) > MOST_ROWS)
    show(f"\n{len(trials)} trial(s), {sum(trial['pruned'] for trial in trials)} pruned{shown}.")
    if shares := [f"{name} {share:.0%}" for name, share in tuning.importances.items() if share >= 0.05]:
        show(f"What mattered, roughly: {', '.join(shares)}.")
    best, verdict = f"Trial {summary['best_trial']}", tuning.verdict
    if len(trials) < 2:
        show("That is too few to compare, so the defaults stay. Allow more trials, or more time.")
    elif tuning.challenger is None:
        show("No trial outscored the defaults, so they stay.")
    elif verdict is None:
        show(f"{best} led, but there was no time to measure it again, so the defaults stay.")
    else:
        show(
            f"{best} led. On fresh folds and seeds its {metric} is {verdict.tuned:.3f}, against "
            f"{verdict.defaults:.3f}: a gain of {verdict.gain:+.3f}, with noise of {verdict.noise:.3f}."
        )
        show(
            "It replaces the defaults." if tuning.changes else "That is no clear gain, so the defaults stay."
        )
