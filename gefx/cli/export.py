"""gefx export"""

from pathlib import Path
from typing import Annotated

import typer

from gefx.cli.shared.models import open_model
from gefx.cli.shared.options import ModelArgument, PluginOption
from gefx.cli.shared.output import check_output, tell
from gefx.registry import MULTI_CLASS
from gefx.reporting.exporting import export


def command(
    model_path: ModelArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.py", help="The module to write.")],
    plugin: PluginOption = None,
) -> None:
    """Write MODEL as a Python module with features(X), score(X) and predict(X) that needs only NumPy."""
    check_output(output, model_path, *(plugin or ()))
    model = open_model(model_path, plugin)
    export(model, output)
    if model.classifier is None:
        tell("This model holds features only, so the module has no score or predict.")
    elif model.task != MULTI_CLASS and model.threshold is None:
        tell("This model has no threshold, so the module has no predict.")
    tell(f"Wrote {output}")
