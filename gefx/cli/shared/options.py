"""Arguments and options that stand alone."""

from pathlib import Path
from typing import Annotated

import typer

DataArgument = Annotated[
    str, typer.Argument(metavar="DATA", help="A data file, a folder of recordings, or demo:trace.")
]
ModelArgument = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file, from gefx extract -o.")]
TestOption = Annotated[
    str | None, typer.Option("--test", metavar="DATA", help="Labelled data to score on; no search sees it.")
]
TestLabelsOption = Annotated[
    Path | None, typer.Option("--test-labels", metavar="FILE", help="A second file with the test labels.")
]
FalseAlarmOption = Annotated[
    float | None,
    typer.Option(
        "--false-alarm-rate", metavar="R", help="The share of normal cases called faults: 0.05 is 5%."
    ),
]
NormalOption = Annotated[
    list[str] | None,
    typer.Option("--normal", metavar="LABEL", help="The normal label, for a detector that does not know it."),
]
JobsOption = Annotated[int, typer.Option("--jobs", "-j", metavar="N", help="Threads; -1 is all cores.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")]
CsvOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE.csv", help="Write here instead of to stdout.")
]
PluginOption = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE.py", help="Load plugins from a file; repeatable."),
]


def load_plugins(paths: list[Path] | None) -> None:
    from gefx.registry import load_file

    for path in paths or ():
        load_file(path)
