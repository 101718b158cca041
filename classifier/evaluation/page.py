"""A report as one HTML file that loads nothing else."""

import io
import re
import textwrap
import warnings
from html import escape

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kbgraph.classifier.evaluation.report import Cell, Plot, Report, Table, shown

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; color: #1c2430 }
.table { overflow-x: auto }
h2 { font-size: 1.15rem; margin: 2rem 0 .5rem }
table { border-collapse: collapse }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #d8dde4; text-align: left }
.number { text-align: right; font-variant-numeric: tabular-nums }
p, dt { color: #515c6b }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1rem }
dd { margin: 0; overflow-wrap: anywhere }
svg { width: 100%; max-width: 32rem; height: auto }
@media (max-width: 40rem) {
  body { margin-top: 1rem; padding: 0 .5rem }
  h1 { font-size: 1.4rem }
  dl { display: block }
  dd { margin-bottom: .4rem }
  th, td { padding: .2rem .4rem; font-size: .875rem }
  tr > :first-child { position: sticky; left: 0; background: #fff }
}
</style>
"""
# Labels are users' words: they stay text, and dollar signs in them are not mathematics.
_STYLE = {"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "kbgraph"}
_WIDTH = 4.4
"""In inches. A phone shows a plot this wide at about its own size, so its labels stay legible."""
_LABEL_LETTERS = 20
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def _text(cell: Cell) -> str:
    return escape(_CONTROL.sub(" ", shown(cell)))


def _draw_bars(axes: Axes, plot: Plot) -> None:
    height, places = 0.8 / len(plot.series), np.arange(len(plot.series[0].x))
    for number, series in enumerate(plot.series):
        axes.barh(places - 0.4 + number * height, series.y, height, align="edge", label=series.name)
    names = [_CONTROL.sub(" ", name) for name in plot.series[0].x]
    axes.set_yticks(places, [textwrap.fill(name, _LABEL_LETTERS, max_lines=2, placeholder="…") for name in names])
    axes.set_ylim(max(len(places), 1) - 0.4, -0.6)


def _svg(plot: Plot) -> str:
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
    return f'<svg role="img" aria-label="{_text(plot.title)}"' + drawing.getvalue().partition("<svg")[2]


def _table(table: Table) -> str:
    kinds = [
        "" if any(isinstance(row[at], str) for row in table.rows) else ' class="number"'
        for at in range(len(table.columns))
    ]
    lines = [
        "<tr>" + "".join(f"<{tag}{kind}>{_text(cell)}</{tag}>" for kind, cell in zip(kinds, row, strict=True)) + "</tr>"
        for tag, rows in (("th", [table.columns]), ("td", table.rows))
        for row in rows
    ]
    note = f"<p>{_text(table.note)}</p>" if table.note else ""
    return '<div class="table"><table>\n' + "\n".join(lines) + "\n</table></div>" + note


def report_page(report: Report) -> str:
    facts = "".join(f"<dt>{_text(name)}</dt><dd>{_text(value)}</dd>\n" for name, value in report.facts.items())
    sections = "".join(
        f"<section><h2>{_text(part.title)}</h2>\n{_table(part) if isinstance(part, Table) else _svg(part)}</section>\n"
        for part in report.sections
    )
    title = _text(report.title)
    return f"{_HEAD}<title>{title}</title>\n<h1>{title}</h1>\n<dl>\n{facts}</dl>\n{sections}</html>\n"
