"""A report's plots as SVG. Needs `kbgraph[charts]`."""

import io
import textwrap
import warnings

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kbgraph.classifier.evaluation.report import Plot, as_label

# Labels are users' words: they stay text, and dollar signs in them are not mathematics.
_STYLE = {"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "kbgraph"}
_WIDTH = 4.4
"""In inches. A phone shows a plot this wide at about its own size, so its labels stay legible."""
_LABEL_LETTERS = 20


def _draw_bars(axes: Axes, plot: Plot) -> None:
    height, places = 0.8 / len(plot.series), np.arange(len(plot.series[0].x))
    for number, series in enumerate(plot.series):
        axes.barh(places - 0.4 + number * height, series.y, height, align="edge", label=series.name)
    names = [as_label(name) for name in plot.series[0].x]
    axes.set_yticks(places, [textwrap.fill(name, _LABEL_LETTERS, max_lines=2, placeholder="…") for name in names])
    axes.set_ylim(max(len(places), 1) - 0.4, -0.6)


def svg(plot: Plot) -> str:
    has_bars = plot.series[0].style == "bars"
    height = 1.5 + len(plot.series[0].x) * (0.26 + 0.06 * len(plot.series)) if has_bars else 3.8
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type, unused-ignore]
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, with its own fonts
        figure = Figure((_WIDTH, height), layout="constrained")
        axes = figure.subplots()
        if has_bars:
            _draw_bars(axes, plot)
        for number, series in enumerate(() if has_bars else plot.series):
            if series.style == "points":
                axes.scatter(series.x, series.y, 14, f"C{number}", alpha=0.4, label=series.name)
            else:
                line = ":" if series.style == "guide" else "-"
                axes.plot(series.x, series.y, line, color=f"C{number}", label=series.name)
        axes.set_xlabel(plot.x_label, wrap=True)
        axes.set_ylabel(plot.y_label, wrap=True)
        axes.spines[["top", "right"]].set_visible(False)
        if len(plot.series) > 1:
            figure.legend(frameon=False, loc="outside upper center", ncols=2)
        drawing = io.StringIO()
        figure.savefig(drawing, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return drawing.getvalue()
