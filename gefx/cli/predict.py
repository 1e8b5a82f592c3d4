"""gefx predict"""

from typing import Annotated, Any

import numpy as np
import typer

from gefx.cli.shared.models import batches, naming_columns, open_model
from gefx.cli.shared.options import CsvOption, DataArgument, JobsOption, ModelArgument, PluginOption
from gefx.cli.shared.output import check_output, csv_output, tell
from gefx.cli.shared.reading import Reading
from gefx.data.labels import encode
from gefx.errors import SettingsError
from gefx.model import Model
from gefx.registry import MULTI_CLASS


def command(
    model_path: ModelArgument,
    data: DataArgument,
    reading: Reading,
    output: CsvOption = None,
    per_recording: Annotated[
        bool, typer.Option("--per-recording", help="A verdict for each recording, from its windows.")
    ] = False,
    fault_share: Annotated[
        float, typer.Option(metavar="S", help="The share of faulty windows that makes a recording a fault.")
    ] = 0.5,
    jobs: JobsOption = -1,
    plugin: PluginOption = None,
) -> None:
    """Write MODEL's prediction for each case of DATA as CSV.

    A detector gives normal or fault, and a score that is higher for more normal cases. A classifier gives
    the label, and each label's probability.
    """
    check_output(output, *reading.files(data), model_path, *(plugin or ()))
    if not 0 <= fault_share <= 1:
        raise SettingsError(f"--fault-share must be from 0 to 1; got {fault_share}.")
    model = open_model(model_path, plugin)
    if model.classifier and model.task != MULTI_CLASS and model.threshold is None and not per_recording:
        tell("Warning: This model has no threshold yet, so it gives scores only.")
    with csv_output(output) as write:
        for part, cases in batches(model, reading, data):
            scores = model.score(cases, jobs)
            if not per_recording:
                write(naming_columns(part) | _results(model, scores))
            elif part.recordings is None:
                raise SettingsError("--per-recording is for recordings that are cut with --window.")
            else:
                write(_verdicts(model, scores, part.recordings, fault_share))


def _results(model: Model, scores: np.ndarray) -> dict[str, Any]:
    if model.task == MULTI_CLASS:
        chances = {f"p_{label}": column for label, column in zip(model.labels, scores.T, strict=True)}
        return {"prediction": model.decide(scores)} | chances
    if model.threshold is None:
        return {"score": scores}
    return {"prediction": _in_words(model.decide(scores) < 0), "score": scores}


def _verdicts(model: Model, scores: np.ndarray, recordings: np.ndarray, fault_share: float) -> dict[str, Any]:
    names, owners = encode(recordings)
    windows = np.bincount(owners)

    def means(values: np.ndarray) -> np.ndarray:
        return np.bincount(owners, values) / windows

    columns = {"recording": names, "windows": windows}
    if model.task == MULTI_CLASS:
        return columns | _results(model, np.column_stack([means(column) for column in scores.T]))
    shares = means(model.decide(scores) < 0)
    faulty = (shares >= fault_share) & (shares > 0)
    return columns | {"prediction": _in_words(faulty), "score": means(scores), "fault_share": shares}


def _in_words(is_fault: np.ndarray) -> np.ndarray:
    return np.where(is_fault, "fault", "normal")
