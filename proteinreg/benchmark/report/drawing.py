"""The look that all figures share, and their conversion to SVG for a page."""

import io
import math
from collections.abc import Sequence

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

BLUE, ORANGE, GREY, INK = "#1f66a8", "#d9730d", "#b4bcc6", "#1c2430"

matplotlib.rcParams.update(
    {
        "svg.fonttype": "none",
        "svg.hashsalt": "proteinreg",
        "font.size": 9,
        # Journals refuse the Type 3 fonts that are the default.
        "pdf.fonttype": 42,
        "axes.titlesize": 9.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": "#6b7685",
        "legend.frameon": False,
    }
)


def panels(count: int, columns: int, height: float = 2.1) -> tuple[Figure, Sequence[Axes]]:
    """Make a grid as wide as the page. Fixed margins draw several times faster than a layout engine."""
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(10.5, rows * (height + 0.85)))
    total = figure.get_figheight()
    figure.subplots_adjust(0.065, 0.5 / total, 0.985, 1 - 0.3 / total, wspace=0.27, hspace=0.85 / height)
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def log_scale(axes: Axes, name: str) -> None:
    """Make the axis x or y logarithmic, with plain numbers as labels however narrow the range of what is drawn."""
    axes.set(**{f"{name}scale": "log"})
    axis = axes.xaxis if name == "x" else axes.yaxis
    low, high = axis.get_view_interval()
    axes.set(**{f"{name}lim": (low / 1.6, high * 1.6)})
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 50 * low else (1,)))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter("{x:g}")


def cumulative(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return points on the values' cumulative distribution function."""
    shares = np.linspace(0, 1, min(len(values), 101))
    return np.quantile(values, shares), shares


def as_svg(figure: Figure) -> Markup:
    """Convert a figure to an svg element, to stand inside a page."""
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return Markup(text.getvalue()[text.getvalue().index("<svg") :])
