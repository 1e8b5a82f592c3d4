"""gefx compare"""

from dataclasses import replace
from typing import Annotated

import numpy as np
import typer

from gefx.cli.shared.options import DataArgument, JsonOption, TestLabelsOption, TestOption
from gefx.cli.shared.output import show, show_json, show_table
from gefx.cli.shared.progress import progress_bar
from gefx.cli.shared.reading import Reading
from gefx.cli.shared.searching import Searching
from gefx.studies.comparison import FOLDS, compare_on


def command(
    data: DataArgument,
    searching: Searching,
    reading: Reading,
    test: TestOption = None,
    test_labels: TestLabelsOption = None,
    cv: Annotated[
        int, typer.Option(metavar="K", min=2, help="Folds of DATA, where there is no test data.")
    ] = FOLDS,
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="METHOD", help="Leave out a row, or a family such as catch22; repeatable."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Score gefx, random search, 1NN-DTW, the 17 primitives and catch22 on the same cases.

    With --normal the score is the AUROC of normal against the other labels, and without it the accuracy.
    DTW is by far the slowest on long series: --skip dtw leaves it out.
    """
    settings = searching.settings()
    training = reading.read(data)
    testing = reading.read_test(test, training, test_labels)
    if training.y is None and settings.normal not in ("auto", None):
        training = replace(training, y=np.resize(settings.normal, len(training)))
    skipped = [name.strip() for names in skip or () for name in names.split(",")]
    with searching.cluster(), progress_bar() as update:
        table = compare_on(
            training, testing, settings, cv, skipped, lambda stage, done: update(stage, done, 1)
        )
    rows = table.reset_index().to_dict("records")
    if as_json:
        show_json(table.attrs | {"methods": rows})
        return
    metric = "AUROC" if table.attrs["metric"] == "auroc" else "accuracy"
    show_table([("method", metric, "features", "seconds", ""), *map(_cells, rows)], right=[1, 2, 3])
    if testing is None:
        show(f"\nMean and standard error over {table.attrs['folds']} folds.")
        show("Seconds are for all folds, and notes for the first.")
    else:
        show(f"\nScored on {len(testing)} test cases.")


def _cells(row: dict) -> tuple[object, ...]:
    score = "-" if np.isnan(row["score"]) else f"{row['score']:.3f}"
    error = "" if np.isnan(row["error"]) else f" +- {row['error']:.3f}"
    return row["method"], score + error, row["features"] or "raw", f"{row['seconds']:.2f}", row["note"]
