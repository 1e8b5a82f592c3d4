"""gefx transform"""

from typing import Annotated

import typer

from gefx.cli.shared.models import batches, naming_columns, open_model
from gefx.cli.shared.options import CsvOption, DataArgument, JobsOption, ModelArgument, PluginOption
from gefx.cli.shared.output import check_output, csv_output
from gefx.cli.shared.reading import Reading
from gefx.model.features import flatten


def command(
    model_path: ModelArgument,
    data: DataArgument,
    reading: Reading,
    output: CsvOption = None,
    raw: Annotated[bool, typer.Option("--raw", help="The formulas' own values, not standardised.")] = False,
    jobs: JobsOption = -1,
    plugin: PluginOption = None,
) -> None:
    """Write MODEL's features for each case of DATA as CSV: the id, then f1, f2, ...

    The features are standardised as on the training data.
    """
    check_output(output, *reading.files(data), model_path, *(plugin or ()))
    model = open_model(model_path, plugin)
    with csv_output(output) as write:
        for part, cases in batches(model, reading, data):
            values = flatten(model.features.raw(cases, jobs)) if raw else model.transform(cases, jobs)
            write(naming_columns(part) | dict(zip(model.features.names, values.T, strict=True)))
