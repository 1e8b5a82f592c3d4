"""The typer app. A command's module is imported only when that command is run."""

import warnings
from collections import defaultdict
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

import gefx
from gefx.cli.shared.groups import with_groups_expanded
from gefx.cli.shared.output import tell
from gefx.errors import GefxError, GefxWarning

COMMANDS = {
    "inspect": "Show how a data file is read.",
    "extract": "Evolve features and fit a detector or classifier.",
    "transform": "Compute a model's features for each case, as CSV.",
    "predict": "Score or classify each case, as CSV.",
    "evaluate": "Measure a model on labelled data.",
    "threshold": "Change a detector's false-alarm rate, without a search.",
    "explain": "Say why a case got its result, or write a report.",
    "export": "Write a model as a module that needs only NumPy.",
    "score": "Score formulas of your own.",
    "tune": "Tune the search's hyperparameters with Optuna.",
    "compare": "Set gefx beside the baselines on your data.",
    "grammar": "List, show and check grammars.",
    "plugins": "List, create and check plugins.",
}
_PLAIN: dict[str, Any] = {  # rich markup would swallow the brackets of "x[3:9]" in help texts
    "rich_markup_mode": None,
    "add_completion": False,
    "pretty_exceptions_enable": False,
    "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 110},
}


class _Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                usual = f"{parameter.param_type_name.title()}s"
                sections[getattr(parameter, "rich_help_panel", None) or usual].append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


class _Commands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = {name: TyperCommand(name, short_help=summary) for name, summary in COMMANDS.items()}

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, _, rest = super().resolve_command(ctx, args)
        module = import_module(f"gefx.cli.{name}")
        holder = typer.Typer(**_PLAIN)
        if hasattr(module, "command"):
            holder.command(name, cls=_Command)(with_groups_expanded(module.command))
            return name, typer.main.get_command(holder), rest
        for each in module.app.registered_commands:
            each.cls, each.callback = _Command, with_groups_expanded(each.callback)
        holder.add_typer(module.app, name=name, no_args_is_help=True)
        return name, typer.main.get_group(holder).commands[str(name)], rest

    def invoke(self, ctx: Any) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("always", GefxWarning)
            warnings.showwarning = _one_line_each(warnings.showwarning)
            try:
                return super().invoke(ctx)
            except GefxError as error:
                message = str(error)
            except MemoryError:
                message = "There is not enough memory for this data."
        tell(f"Error: {message}")
        raise typer.Exit(2)


def _one_line_each(show_other: Any) -> Any:
    """Folds and repeated searches raise the same warning again; it is shown once."""
    shown = set()

    def show(message: Warning | str, category: type[Warning], *details: Any) -> None:
        if not issubclass(category, GefxWarning):
            show_other(message, category, *details)
        elif str(message) not in shown:
            shown.add(str(message))
            tell(f"Warning: {message}")

    return show


app = typer.Typer(cls=_Commands, no_args_is_help=True, **_PLAIN)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"gefx {gefx.__version__}")
        raise typer.Exit


@app.callback()
def _gefx(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Evolve a few short, readable time-series features, and deploy them as a detector or classifier.

    Start with: gefx extract demo:trace --normal 1
    """
