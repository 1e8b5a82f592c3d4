"""gefx score"""

from typing import Annotated, Any

import typer

from gefx.cli.shared.models import figures_text
from gefx.cli.shared.options import DataArgument, JsonOption, PluginOption, TestLabelsOption, TestOption
from gefx.cli.shared.output import show, show_json, show_table
from gefx.cli.shared.reading import Reading
from gefx.cli.shared.searching import Searching

_LABELS_SHOWN = 12


def _rows(entry: dict[str, Any]) -> list[tuple[str, str]]:
    rows = [
        (f"  {label}", f"median {spread['median']:.4g}, middle half {spread['q1']:.4g} to {spread['q3']:.4g}")
        for label, spread in entry.get("values", {}).items()
    ]
    rows[_LABELS_SHOWN:] = [("  ...", "")] * (len(rows) > _LABELS_SHOWN)
    if cv := entry.get("cv"):
        doubt = "" if cv["better_than_chance"] else "; not clearly better than chance"
        rows.append(("  cross-validated", f"{figures_text(cv)} (standard error {cv['error']:.2g}{doubt})"))
    return [*rows, ("  test", figures_text(entry["test"]))] if "test" in entry else rows


def command(
    formulas: Annotated[list[str], typer.Argument(metavar="FORMULA...", help="Such as 'std(x[20:50])'.")],
    data: DataArgument,
    reading: Reading,
    normal: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="The label that is normal; repeatable.")
    ] = None,
    classifier: Annotated[str | None, typer.Option(metavar="NAME", help="See: gefx plugins list")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For the folds.")] = 0,
    test: TestOption = None,
    test_labels: TestLabelsOption = None,
    plugin: PluginOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show each formula's values by label, and how well it does as a feature, alone and with the others.

    A formula that was evolved or picked on DATA has seen every fold of it: judge that one on --test.
    Put -- before a formula that starts with a minus sign.
    """
    from gefx.search.scoring import score_formulas

    settings = Searching(normal=normal, classifier=classifier, seed=seed, plugin=plugin).settings()
    dataset = reading.read(data)
    result = score_formulas(formulas, dataset, settings, reading.read_test(test, dataset, test_labels))
    if as_json:
        show_json(result)
        return
    for entry in [*result["formulas"], *filter(None, [result.get("together")])]:
        show(entry.get("formula", "together"))
        show_table(_rows(entry))
