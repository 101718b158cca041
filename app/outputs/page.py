"""Results as an HTML page that needs nothing else."""

from collections.abc import Sequence

from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.results.documents import Document, Result, spans
from kbgraph.results.html import STYLE, article

_HEAD = f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="referrer" content="no-referrer">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>kbgraph results</title>
<style>body {{ font-family: system-ui, sans-serif; max-width: 60em; margin: 1em auto; padding: 0 1em }}</style>
{STYLE}</head>
<body>
"""
_ENTITY_LEGEND = f"""<header class="kbgraph"><h1>What these texts mention</h1>
<p>Colours give the types: {" ".join(f'<mark class="{name}">{name}</mark>' for name in ENTITY_TYPES)}
A <mark class="topic">topic</mark> is what the text is about. A <mark class="negated">negated</mark> entity is one \
that the writer denies, and a <mark class="corrected">respelled</mark> one was read as another word.
Each text's table, under its topic, lists the concepts. A program chose them, and some will be wrong.</p></header>
"""
_TERM_LEGEND = """<header class="kbgraph"><h1>Medical terms in these texts</h1>
<p>Each <mark>medical term</mark> is marked. A program chose them, and some will be wrong.</p></header>
"""
TAIL = "</body>\n</html>\n"


def head(kind: type[Result]) -> str:
    return _HEAD + (_ENTITY_LEGEND if kind is Document else _TERM_LEGEND)


def encode(results: Sequence[Result]) -> bytes:
    return "".join([article(result.id, result.text, spans(result), unfolded=False) for result in results]).encode()
