"""gefx explain"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from gefx.cli.shared.models import open_model
from gefx.cli.shared.options import DataArgument, JsonOption, ModelArgument, PluginOption
from gefx.cli.shared.output import check_output, show, show_json, tell
from gefx.cli.shared.reading import Reading, require_labels
from gefx.data import find_labels
from gefx.errors import SettingsError
from gefx.registry import MULTI_CLASS
from gefx.reporting.explanation import explain


def command(
    model_path: ModelArgument,
    data: DataArgument,
    reading: Reading,
    case: Annotated[
        str | None, typer.Option(metavar="ID", help="The case to explain, as gefx predict names it.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="REPORT.html", help="Write a report.")
    ] = None,
    normal: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="The normal label, as for gefx evaluate.")
    ] = None,
    as_json: JsonOption = False,
    plugin: PluginOption = None,
) -> None:
    """Say why a case of DATA got its result from MODEL, or write a report on all of DATA.

    With neither --case nor -o, it explains the least normal case, or the one that a classifier is least
    sure of. Data that comes with a test split is reported on that, unless --case is given.
    """
    check_output(output, *reading.files(data), model_path, *(plugin or ()))
    model = open_model(model_path, plugin)
    dataset = reading.read(data, model.layout)
    if dataset.test is not None and output is not None and case is None:
        dataset = dataset.test
        tell("Reporting on the test split.")
    if normal:
        if model.task == MULTI_CLASS:
            raise SettingsError("--normal is for a detector, and this model is a classifier.")
        labels = np.asarray(require_labels(dataset, data).y)
        model = replace(model, labels=np.unique(labels[find_labels(normal, labels)]))
    if case is not None or output is None or as_json:
        found = explain(model, dataset, case)
        if case is None:
            which = "closest call" if model.task == MULTI_CLASS else "least normal case"
            tell(f"This is the {which}. For another, add --case ID; for a report, -o REPORT.html")
        show_json(found.to_dict()) if as_json else show(str(found))
    if output is not None:
        from gefx.reporting.page import report

        report(model, dataset, output, case=case)
        tell(f"Wrote {output}")
