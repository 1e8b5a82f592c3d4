"""How well a model does."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import PercentFormatter

from gefx.errors import DataError, ModelError
from gefx.model import auroc
from gefx.reporting.plots import style
from gefx.reporting.subject import Subject, per_formula

MOST_NUMBERED = 15
MOST_NAMED = 30
_MOST_CASES = 1_000


def _codes(subject: Subject) -> np.ndarray:
    if subject.codes is None:
        raise DataError("This plot needs data with the model's labels: gefx.Dataset(X, y).")
    return subject.codes


def scorable(subject: Subject) -> bool:
    """Whether the data's labels allow an AUROC or an accuracy."""
    return subject.codes is not None and (not subject.detects or len(np.unique(subject.codes)) > 1)


def _provenance(subject: Subject) -> str:
    share = subject.trained_on
    return "" if share is None else "unseen data" if not share else f"{'partly ' * (share < 1)}training data"


def plot_roc(model: Any, data: Any, ax: Axes | None = None) -> Axes:
    """A detector's faults caught against its false alarms, with its threshold marked."""
    subject = Subject.of(model, data)
    if not subject.detects:
        raise ModelError("A classifier has no ROC curve. Use plot_confusion.")
    is_fault, scores = _codes(subject) != 0, subject.scores
    area = auroc(-scores, is_fault)
    cuts = np.append(np.unique(scores), np.inf)
    normal, faults = (np.sort(scores[rows]) for rows in (~is_fault, is_fault))
    ax = style.prepared(ax, "false alarms", "faults caught")
    ax.plot([0, 1], [0, 1], ":", color=style.GREY, linewidth=0.8)
    name = ", ".join(filter(None, [f"AUROC {area:.3f}", _provenance(subject)]))
    curve = [np.searchsorted(each, cuts) / len(each) for each in (normal, faults)]
    handles = ax.plot(*curve, color=style.PALETTE[0], linewidth=1.6, label=name)
    if (threshold := subject.model.threshold) is not None:
        alarms, caught = ((each < threshold).mean() for each in (normal, faults))
        name = f"threshold: catches {caught:.1%} at {alarms:.1%}"
        handles += ax.plot(alarms, caught, "o", color=style.PALETTE[1], markeredgecolor="white", label=name)
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(PercentFormatter(1, 0))
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    style.legend_above(ax, handles, 1)
    return ax


def plot_confusion(model: Any, data: Any, ax: Axes | None = None) -> Axes:
    """How many cases of each label got each prediction, shaded by their share of the label."""
    subject = Subject.of(model, data)
    codes, decisions = _codes(subject), subject.decisions
    if decisions is None:
        raise ModelError("This model makes no predictions, so it has no confusion matrix.")
    outcomes = ["normal", "fault"] if subject.detects else subject.model.labels.tolist()
    if subject.detects:
        rows = {group.name: group.rows for group in subject.groups}
    else:
        rows = {label: codes == code for code, label in enumerate(outcomes)}
        rows |= {"(other labels)": codes < 0} if (codes < 0).any() else {}
    counts = np.array([np.bincount(decisions[each], minlength=len(outcomes)) for each in rows.values()])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax = style.prepared(ax, "; ".join(filter(None, ["predicted", _provenance(subject)])), "label")
    blues = LinearSegmentedColormap.from_list("share", ["white", style.PALETTE[0]])
    ax.imshow(shares, cmap=blues, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    for row, column in np.argwhere(counts) if len(outcomes) <= MOST_NUMBERED else ():
        ink = "white" if shares[row, column] > 0.7 else style.INK
        ax.text(column, row, str(counts[row, column]), ha="center", va="center", color=ink)
    step = -(-len(outcomes) // MOST_NAMED)
    across, down = ([style.plain(name, 16) for name in names][::step] for names in (outcomes, rows))
    slanted: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    crowded = (max(map(len, across)) + 1) * len(across) > 48
    ax.set_xticks(range(0, len(outcomes), step), across, **(slanted if crowded else {}))
    ax.set_yticks(range(0, len(rows), step), down)
    ax.tick_params(length=0)
    ax.spines[:].set(visible=True, color=style.FAINT)
    return ax


def nearest_case_quality(subject: Subject) -> tuple[list[float], list[float]]:
    """The AUROC or accuracy of the nearest example: with the first 1, 2, ... features, and with each alone.

    This is the first paper's measure. It needs no refit, so it can be had for any model and any data.
    """
    examples, codes = subject.examples, _codes(subject)
    known = examples.codes == 0 if subject.detects else examples.codes >= 0
    order = np.argsort(codes, kind="stable")
    rows = order[np.unique(np.linspace(0, len(order) - 1, _MOST_CASES).astype(int))]
    values, others = per_formula(subject.standardised[rows]), per_formula(examples.features[known])
    itself = np.zeros((len(values), len(others)))
    if subject.trained_on != 0 or not subject.remembers:  # a case must not be its own neighbour
        away = sum(
            (np.abs(mine[:, None] - theirs) for mine, theirs in zip(values.T, others.T, strict=True)), itself
        )
        twins = np.flatnonzero(away.min(axis=1) < 1e-6)
        itself[twins, away[twins].argmin(axis=1)] = np.inf

    def judged(distances: np.ndarray) -> float:
        if subject.detects:
            return auroc(distances.min(axis=1), codes[rows] != 0)
        return float((examples.codes[known][distances.argmin(axis=1)] == codes[rows]).mean())

    total, together, alone = itself.copy(), [], []
    for place in range(values.shape[1]):
        squares = np.square(values[:, [place]] - others[:, place])
        total += squares
        together.append(judged(total))
        alone.append(judged(squares + itself))
    return together, alone


def plot_added(model: Any, data: Any, ax: Axes | None = None) -> Axes:
    """Quality as features are added: on this data if it has labels, and on the cases held out in training."""
    subject = Subject.of(model, data)
    added, measure = subject.model.run.get("added"), "AUROC" if subject.detects else "accuracy"
    curves: list[tuple[str, list[float], dict[str, Any]]] = []
    if scorable(subject):
        together, alone = nearest_case_quality(subject)
        where = _provenance(subject) or "this data"
        curves.append((f"up to this feature ({where})", together, {"color": style.PALETTE[0]}))
        curves.append(("this feature alone", alone, {"color": style.GREY, "linestyle": "", "marker": "x"}))
    if added and (added["held_out"] or not curves):
        name = (
            "held out in training" if added["held_out"] else "on the training data: no estimate of accuracy"
        )
        measure = measure if added["held_out"] else added["measure"]
        look = {"color": style.PALETTE[1], "linestyle": "--", "marker": "s", "zorder": 1}
        curves.append((name, added["values"][: len(subject.model.formulas)], look))
    if not curves:
        raise DataError("To see what each feature adds to this model, give data with labels.")
    ax, handles = style.prepared(ax, "feature", measure), []
    for name, values, look in curves:
        (line,) = ax.plot(range(1, len(values) + 1), values, "-o", markersize=4, linewidth=1.3, label=name)
        line.set(clip_on=False, **look)
        handles.append(line)
    count, (low, high) = len(subject.model.formulas), ax.get_ylim()
    ax.set(xlim=(0.5, count + 0.5), ylim=(max(0, min(low, high - 0.15)), min(high + 0.02, 1.005)))
    ax.set_xticks(
        [1, *range(step := 1 if count <= 12 else 5 * (count // 60 + 1), count + 1, step)][step == 1 :]
    )
    style.legend_above(ax, handles, 1)
    return ax
