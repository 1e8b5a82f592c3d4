"""gefx threshold"""

from pathlib import Path
from typing import Annotated

import typer

from gefx.cli.shared.models import threshold_facts, threshold_text
from gefx.cli.shared.options import FalseAlarmOption, JsonOption, ModelArgument, PluginOption, load_plugins
from gefx.cli.shared.output import check_output, show, show_json, tell
from gefx.errors import SettingsError
from gefx.model import load_model, save_model
from gefx.registry import MULTI_CLASS


def command(
    model_path: ModelArgument,
    false_alarm_rate: FalseAlarmOption = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="MODEL.json", help="Write here; default: MODEL.")
    ] = None,
    as_json: JsonOption = False,
    plugin: PluginOption = None,
) -> None:
    """Show a detector's threshold or, with --false-alarm-rate, move it. Nothing is searched again."""
    load_plugins(plugin)
    model = load_model(model_path)
    if model.task == MULTI_CLASS:
        raise SettingsError(f"{model_path} is a classifier, which has no threshold.")
    if false_alarm_rate is not None:
        target = output or model_path
        check_output(target, *(plugin or ()))
        model = model.with_false_alarm_rate(false_alarm_rate)
        save_model(model, target)
        tell(f"Wrote {target}")
    elif output is not None:
        raise SettingsError("There is nothing new to write: give --false-alarm-rate.")
    if as_json:
        show_json(threshold_facts(model))
    else:
        show(f"threshold: {threshold_text(model)}")
