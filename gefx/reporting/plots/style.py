"""What the plots have in common."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from gefx.reporting.subject import Group

# Okabe and Ito's palette, which colour-blind readers can tell apart. Past six, dashes and markers differ too.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = "o^sDvPX<>p*h"
INK, GREY, FAINT = "#1f2933", "#66707a", "#cfd4d9"
SHADE = "#F0E442"


def colour(group: Group) -> str:
    return PALETTE[group.place % len(PALETTE)]


def line_style(group: Group) -> dict[str, Any]:
    return {"color": colour(group), "linestyle": "-" if group.place < len(PALETTE) else (0, (3, 1.2))}


def plain(text: object, most: int = 22) -> str:
    """A user's text for a plot: cut short in its middle, and never read as mathematics or markup."""
    shown = "".join(letter if letter.isprintable() else " " for letter in str(text))
    if len(shown) > most:
        shown = f"{shown[: most // 2]}…{shown[len(shown) - (most - 1) // 2 :]}"
    return shown.replace("$", r"\$")


def prepared(ax: Axes | None, xlabel: str = "", ylabel: str = "") -> Axes:
    """The Axes, or a new one, with quiet spines and few ticks."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    for side, spine in ax.spines.items():
        spine.set(visible=side in ("left", "bottom"), color=GREY, linewidth=0.6)
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.tick_params(color=GREY, length=2.5, width=0.6)
    ax.yaxis.get_offset_text().set(horizontalalignment="right")  # out of the way of a key above
    ax.set(xlabel=xlabel, ylabel=ylabel)
    return ax


def legend_above(ax: Axes, handles: list[Any], columns: int | None = None) -> None:
    """A key in rows above the plot, where it hides nothing. A label may start with an underscore."""
    labels = [handle.get_label() for handle in handles]
    legend = ax.legend(
        handles,
        ["."] * len(labels),
        loc="lower left",
        bbox_to_anchor=(0, 1.01),
        ncols=columns or len(handles),
        frameon=False,
        borderpad=0,
        borderaxespad=0.2,
        handlelength=1.5,
        handletextpad=0.4,
        columnspacing=1.2,
        labelspacing=0.2,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)


def key_columns(labels: list[str], letters: int) -> int:
    """How many labels fit in a row with room for about so many letters."""
    return max(1, min(len(labels), letters // (max(map(len, labels), default=0) + 6)))
