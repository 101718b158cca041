"""One result as HTML, for a notebook or a page."""

from collections.abc import Iterator, Sequence
from html import escape

from kbgraph.common.characters import printable
from kbgraph.common.id_sources import id_source
from kbgraph.common.vocabulary import TYPE_HUES
from kbgraph.results.entities import Entity, Term
from kbgraph.results.marking import HEADER, concept_rows, topic_line

# Translucent colours suit a light or a dark notebook alike.
STYLE = (
    """<style>
.kbgraph { margin: 1.5em 0; content-visibility: auto; contain-intrinsic-size: auto 12em }
.kbgraph h2 { font-size: .85em; margin: 0; opacity: .7; overflow-wrap: anywhere }
.kbgraph p { white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.9; margin: .3em 0 }
.kbgraph mark { --hue: 185; color: inherit; background: hsl(var(--hue) 80% 55% / .28); padding: .15em .2em;
  border-radius: .25em }
.kbgraph mark mark { padding: 0 .15em }
.kbgraph mark.topic { font-weight: bold; box-shadow: 0 2px hsl(var(--hue) 80% 45%) }
.kbgraph mark.negated { text-decoration: line-through }
.kbgraph mark.corrected:not(.negated) { text-decoration: underline dotted }
.kbgraph details { overflow-x: auto }
.kbgraph table { border-collapse: collapse; font-size: .9em }
.kbgraph :is(th, td) { text-align: left; padding: .2em 1em .2em 0; border-bottom: 1px solid #8884 }
@media print {
  .kbgraph { content-visibility: visible; print-color-adjust: exact }
  .kbgraph details { overflow-x: visible }
  .kbgraph details::details-content { content-visibility: visible }
  .kbgraph tr { break-inside: avoid }
}
"""
    + "".join(f".kbgraph mark.{name} {{ --hue: {hue} }}\n" for name, hue in TYPE_HUES.items())
    + "</style>\n"
)


def _text(text: str) -> str:
    return escape(printable(text))


def _mark(span: Entity | Term) -> str:
    if isinstance(span, Term):
        return "<mark>"
    flags = {span.type: True, "topic": span.topic, "negated": span.negated, "corrected": span.corrected}
    title = "; ".join([span.type, *(f"{concept.name} ({concept.id})" for concept in span.concepts)])
    return f'<mark class="{_text(" ".join(name for name, holds in flags.items() if holds))}" title="{_text(title)}">'


def _marked(text: str, spans: Sequence[Entity | Term]) -> Iterator[str]:
    """Marks nest. One that crosses the end of another cannot, and is left to the table."""
    done, ends = 0, [len(text)]
    for span in [*spans, None]:
        while len(ends) > 1 and (span is None or ends[-1] <= span.start):
            yield _text(text[done : ends[-1]]) + "</mark>"
            done = ends.pop()
        if span and span.end <= ends[-1]:
            yield _text(text[done : span.start]) + _mark(span)
            done = span.start
            ends.append(span.end)
    yield _text(text[done:])


def _row(cells: Sequence[str]) -> str:
    shown, place = list(map(_text, cells)), HEADER.index("Concept")
    source = id_source(cells[place])
    if source.url:
        title = _text(source.vocabulary or source.url)
        shown[place] = f'<a href="{_text(source.url)}" title="{title}" rel="noreferrer">{shown[place]}</a>'
    return f"<tr><td>{'</td><td>'.join(shown)}</td></tr>\n"


def article(id_: object, text: str, spans: Sequence[Entity | Term], *, unfolded: bool) -> str:
    """The text with its spans highlighted, and a table of its entities. It needs `STYLE` on the page."""
    # The other classes keep a notebook from reading dollar signs as mathematics.
    parts = ['<article class="kbgraph tex2jax_ignore mathjax_ignore">']
    if id_ is not None:
        parts.append(f"<h2>{_text(str(id_))}</h2>")
    parts += "<p>", *_marked(text, spans), "</p>\n"
    if entities := [span for span in spans if isinstance(span, Entity)]:
        parts.append(f"<details{' open' * unfolded}><summary>{_text(topic_line(entities))}</summary>")
        parts.append(f"<table><tr><th>{'</th><th>'.join(HEADER)}</th></tr>\n")
        parts += (_row(cells) for entity in entities for cells in concept_rows(entity))
        parts.append("</table></details>")
    return "".join(parts) + "</article>\n"
