"""Results as an HTML page that needs nothing else."""

from collections.abc import Sequence

from kbgraph.results.documents import Result, spans
from kbgraph.results.html import STYLE, article

HEAD = f"""<!doctype html>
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
TAIL = "</body>\n</html>\n"


def encode(results: Sequence[Result]) -> bytes:
    return "".join([article(result.id, result.text, spans(result), unfolded=False) for result in results]).encode()
