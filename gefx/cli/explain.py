"""gefx explain"""

from pathlib import Path
from typing import Annotated

import typer

from gefx.cli.shared.models import open_model, with_normal
from gefx.cli.shared.options import DataArgument, JsonOption, ModelArgument, NormalOption, PluginOption
from gefx.cli.shared.output import check_output, show, show_json, tell
from gefx.cli.shared.reading import Reading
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
    normal: NormalOption = None,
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
        tell("Reporting on the test split. (--case and gefx predict take the training split.)")
    model = with_normal(model, normal, dataset, data)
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
