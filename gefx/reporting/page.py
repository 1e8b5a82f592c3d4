"""The report: one page that needs no other file and no network."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gefx.errors import GefxError
from gefx.files import PathLike, write_text
from gefx.model.words import describe
from gefx.reporting import plots
from gefx.reporting.choices import KINDS, chosen_formulas, shares
from gefx.reporting.explanation import Explanation, explain_row, most_doubtful
from gefx.reporting.pictures import MOST_PANELS, WIDTH, data_url, feature_figure, house_style, lone_axes
from gefx.reporting.plots import style
from gefx.reporting.plots.quality import scorable
from gefx.reporting.plots.search import choice_shares
from gefx.reporting.plots.windows import panels_of
from gefx.reporting.subject import Subject, feature_place
from gefx.reporting.templating import render

MOST_DRAWN = 20
MOST_LISTED_CASES = 8


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    url: str
    wide: bool = False


def _picture(title: str, caption: str, ax: Axes) -> Picture:
    figure = ax.figure
    assert isinstance(figure, Figure)
    return Picture(title, caption, data_url(figure), figure.get_figwidth() == WIDTH)


def _features(subject: Subject) -> Iterator[dict[str, Any]]:
    for place, formula in enumerate(subject.model.formulas):
        yield {
            "name": f"f{place + 1}",
            "formula": str(formula),
            "sentence": describe(formula, subject.features),
            "url": data_url(feature_figure(subject, place)) if place < MOST_DRAWN else None,
            "undrawn": max(0, len(panels_of(subject, place)) - MOST_PANELS),
        }


def _results(subject: Subject) -> Iterator[Picture]:
    model, names = subject.model, [style.plain(group.name, 16) for group in subject.groups]
    longest = 0.06 * max(map(len, names))
    if len(model.formulas) > 1:
        key = 0.15 * (-(-len(names) // style.key_columns(names, 66)) + 1)
        ax = lone_axes(2.7, top=max(key, 0.45), right=0.8 if subject.detects else 0.2)
        shaded = (
            " Darker is farther from normal in these two alone; the detector uses them all." * subject.detects
        )
        caption = f"The cases on the first two features.{shaded if len(model.formulas) > 2 else ''}"
        yield _picture("Map of the cases", caption, plots.plot_map(model, subject, ax=ax))
    if subject.detects and scorable(subject) and model.classifier:
        caption = "Faults caught against false alarms, at every possible threshold. The diagonal is guessing."
        yield _picture("ROC curve", caption, plots.plot_roc(model, subject, lone_axes(2.7, top=0.45)))
    if subject.codes is not None and subject.decisions is not None:
        slant = 0.0 if subject.detects else 0.72 * longest * (len(names) * (longest + 0.06) > 2.8)
        ax = lone_axes(
            2.4 if subject.detects else 2.7,
            0.45 + max(longest, 0.3),
            0.6 if subject.detects else 0.45,
            bottom=0.45 + slant,
        )
        caption = "How many cases of each label got each prediction. Darker is a larger share of the label."
        yield _picture("Confusion matrix", caption, plots.plot_confusion(model, subject, ax))
    if len(model.formulas) > 1 and (scorable(subject) or model.run.get("added")):
        source = subject.examples.source
        caption = f"Cases are judged here by their nearest neighbour in {source}, not by the classifier."
        ax = plots.plot_added(
            model,
            subject,
            lone_axes(2.4, top=0.6) if subject.detects else lone_axes(1.6, top=0.6, width=WIDTH),
        )
        yield _picture("Quality as features are added", caption * scorable(subject), ax)


def _choices(subject: Subject) -> Iterator[Picture]:
    model = subject.model
    caption = "The share of the windows in time that hold each point. Windows on a spectrum are not counted."
    yield _picture(
        "Time points", caption, plots.plot_time_points(model, subject, lone_axes(1.5, width=WIDTH))
    )
    bars = {kind: len(choice_shares(subject, kind)) for kind in KINDS if shares(chosen_formulas(model), kind)}
    for kind in sorted(bars, key=lambda kind: -bars[kind]):  # pictures of like height share a row
        if bars[kind] > 1:
            ax = plots.plot_choices(model, subject, kind, lone_axes(0.16 * bars[kind] + 0.15, left=1.25))
            yield _picture(f"{kind.capitalize()}s", "", ax)


def _search(subject: Subject) -> tuple[list[Picture], str]:
    """The pictures of the search, and why any are missing."""
    model, pictures = subject.model, []
    if any(model.run.get("history", ())):
        caption = "The search's own measure of its best formula, on the training data. Lower is better."
        pictures.append(
            _picture("Progress", caption, plots.plot_progress(model, lone_axes(1.3, 0.8, 0.15, width=WIDTH)))
        )
    if model.features.sliding or not chosen_formulas(model):
        return pictures, ""
    try:
        if not subject.unselected:
            return pictures, "The search's choices are not counted: this data has too few cases that differ."
    except GefxError as error:  # the grammar's file may be elsewhere by now
        return pictures, f"The search's choices are not counted. {error}"
    return [*pictures, *_choices(subject)], ""


def _notable(subject: Subject) -> tuple[str, int, list[Explanation]]:
    """The cases to look at first: what they are, how many there are, and why the first few are among them."""
    if subject.model.classifier is None:
        return "", 0, []
    kind, rows = "least normal" if subject.detects else "least sure", most_doubtful(subject)
    if subject.decisions is not None and subject.detects and subject.decisions.any():
        kind, rows = "alarms", rows[subject.decisions[rows] == 1]
    elif subject.codes is not None and not subject.detects:
        wrong = rows[subject.scores[rows].argmax(axis=1) != subject.codes[rows]]
        kind, rows = ("mistakes", wrong[::-1]) if len(wrong) else (kind, rows)
    return kind, len(rows), [explain_row(subject, int(row)) for row in rows[:MOST_LISTED_CASES]]


def _one_case(subject: Subject, case: Any) -> dict[str, Any]:
    found = explain_row(subject, subject.row_of(case))
    places = [feature_place(subject.model, reason.feature) for reason in found.leading[:2]]
    return {"found": found, "urls": [data_url(feature_figure(subject, place, case)) for place in places]}


def report(model: Any, data: Any, path: PathLike, *, y: Any = None, case: Any = None) -> None:
    """Write a page that shows a model's features, its results on `data`, and how they were found.

    `model` is a fitted estimator, a Model or a model file. `data` is a Dataset, a data file, or series with
    their labels in `y`; it need have no labels. The id of a `case` adds that case's explanation.
    """
    subject = Subject.of(model, data, y)
    model = subject.model
    judged = subject.codes is not None and model.classifier is not None
    with house_style():
        page = render(
            "report.html.jinja",
            one_case=None if case is None else _one_case(subject, case),
            model=model,
            subject=subject,
            lengths=np.unique(subject.cases.lengths)[[0, -1]],
            figures=model.evaluate(subject.scores, subject.data.y) if judged else {},
            features=list(_features(subject)),
            results=list(_results(subject)),
            notable=_notable(subject),
            search=_search(subject),
            chosen=len(chosen_formulas(model)),
        )
    write_text(path, page)
