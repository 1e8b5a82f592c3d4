"""The plots, laid out as the page's pictures.

Places are fixed in inches: matplotlib's own layout would draw everything twice, and double a report's time.
"""

import base64
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gefx.reporting import plots
from gefx.reporting.plots import style
from gefx.reporting.plots.features import MOST_PATTERNS, patterns_of
from gefx.reporting.plots.windows import KEY_LETTERS, coloured_groups, panels_of
from gefx.reporting.subject import Subject

WIDTH = 9.0
MOST_PANELS = 3
_LOOK = {
    "font.size": 8.5,
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "text.color": style.INK,
    "axes.labelcolor": style.GREY,
    "axes.labelpad": 3,
    "xtick.labelcolor": style.INK,
    "ytick.labelcolor": style.INK,
    "svg.fonttype": "none",
    "svg.hashsalt": "gefx",
}


@contextmanager
def house_style() -> Iterator[None]:
    """The browser sets the text, so it does not matter which letters matplotlib's fonts lack."""
    with matplotlib.style.context(["default", _LOOK]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def placed(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """An Axes, in inches from the figure's top left corner."""
    across, down = figure.get_size_inches()
    return figure.add_axes((left / across, 1 - (top + height) / down, width / across, height / down))


def data_url(figure: Figure) -> str:
    """A figure as the source of an image. Rounding its lines to a tenth of a point halves its size."""
    figure.savefig(stream := io.StringIO(), format="svg", dpi=110, metadata={"Date": None, "Creator": None})

    def shortened(path: re.Match[str]) -> str:
        return " " + " ".join(re.sub(r"(\.\d)\d+", r"\1", path[0]).split()).replace(" L ", " ")

    text = re.sub(r'(?<=<path)( id="\w+")? d="[^"]*"', shortened, re.sub(r">\n\s*<", "><", stream.getvalue()))
    return f"data:image/svg+xml;base64,{base64.b64encode(text.encode()).decode()}"


def feature_figure(subject: Subject, place: int, case: Any = None) -> Figure:
    """A feature's windows on the left; its distribution, and any patterns, on the right."""
    model, panels = subject.model, min(len(panels_of(subject, place)), MOST_PANELS)
    patterns = min(len(patterns_of(model, place)), MOST_PATTERNS)
    pattern = patterns and 0.55 + max(0.6, 0.33 * patterns)
    keyed = [style.plain(group.name) for group in coloured_groups(subject, place, case is not None)] + [
        "case 1234"
    ] * (case is not None)
    top = 0.13 + 0.15 * -(-len(keyed) // style.key_columns(keyed, KEY_LETTERS))
    height = max(0.8 + 1.3 * panels, pattern + max(1.3, 0.5 + 0.155 * len(subject.groups)))
    figure, each = Figure((WIDTH, top + height)), height / max(panels, 1)
    for panel in range(panels):
        ax = placed(figure, 0.65, top + each * panel, 4.9, each - 0.44)
        plots.plot_windows(model, subject, place, ax, panel=panel, case=case, legend=not panel)
    names = 0.065 * max(len(style.plain(group.name, 16)) for group in subject.groups)
    left = 5.8 + max(names, 0.45)
    tall = min(height - pattern - 0.44, 0.5 * len(subject.groups) + 0.3)
    plots.plot_distribution(
        model, subject, place, placed(figure, left, top, WIDTH - left - 0.15, tall), case=case
    )
    if pattern:
        plots.plot_pattern(
            model,
            place,
            placed(figure, left, top + height - pattern + 0.11, WIDTH - left - 0.15, pattern - 0.55),
        )
    return figure


def lone_axes(
    height: float,
    left: float = 0.65,
    top: float = 0.3,
    right: float = 0.2,
    bottom: float = 0.45,
    width: float = WIDTH / 2,
) -> Axes:
    """The one Axes of a figure, with these margins. By default the figure is half as wide as the page."""
    return placed(Figure((width, top + height + bottom)), left, top, width - left - right, height)
