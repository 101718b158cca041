"""A report as one HTML file that loads nothing else."""

from html import escape

from kbgraph.classifier.evaluation.report import Cell, Plot, Report, Table, as_label
from kbgraph.common.errors import MissingExtraError
from kbgraph.common.extras import needs_extra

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


def _text(cell: Cell) -> str:
    return escape(as_label(cell))


def _chart(plot: Plot) -> str:
    """Without Matplotlib the page keeps its tables, and says what to install."""
    try:
        with needs_extra("charts", "This chart"):
            from kbgraph.classifier.evaluation.charts import svg
    except MissingExtraError as error:
        return f"<p>{_text(str(error))}</p>"
    return f'<svg role="img" aria-label="{_text(plot.title)}"' + svg(plot).partition("<svg")[2]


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
    parts = [(part.title, _table(part) if isinstance(part, Table) else _chart(part)) for part in report.sections]
    sections = "".join(f"<section><h2>{_text(title)}</h2>\n{body}</section>\n" for title, body in parts)
    title = _text(report.title)
    return f"{_HEAD}<title>{title}</title>\n<h1>{title}</h1>\n<dl>\n{facts}</dl>\n{sections}</html>\n"
