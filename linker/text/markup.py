"""Takes a forum's HTML, BBCode and Markdown out of a text, and keeps the way back to its offsets."""

import html
import re
from dataclasses import dataclass

import numpy as np

from kbgraph.linker.learning.arrays import Ints

_BLOCK_TAGS = "p|div|li|ul|ol|h[1-6]|blockquote|pre|table|tr|td|th|hr|html|body|section|article|dl|dt|dd|quote|list"
_INLINE_TAGS = (
    "a|b|i|u|s|em|strong|span|font|sub|sup|small|big|code|del|ins|mark|strike|abbr|cite|tt|q|img|wbr|center"
    "|url|color|size|spoiler"
)
# Some exports escape their HTML a second time. Every repetition is bounded, so the search takes linear time.
_OPEN, _CLOSE = r"(?:<|&lt;)", r"(?:>|&gt;)"
_ATTRIBUTES = r"(?:\s+[\w-]{1,40}=[^<>]{0,2000}?)?\s?/?"
_MARKUP = re.compile(
    rf"""(?=[<&\[\]*_`~>\#\\\x00-\x08\x0e-\x1f\x7f\u200b\ufeff])(?:
      (?P<line>{_OPEN}br{_ATTRIBUTES}{_CLOSE}(?:\r?\n)?)
    | (?P<paragraph>{_OPEN}/?(?:{_BLOCK_TAGS}){_ATTRIBUTES}{_CLOSE} | \[/?(?:quote|list)(?:=[^\[\]]{{0,200}})?\])
    | (?P<nothing>
          {_OPEN}/?(?:{_INLINE_TAGS}){_ATTRIBUTES}{_CLOSE} | <!--[^<>]{{0,2000}}-->
        | \[/?(?:{_INLINE_TAGS})(?:=[^\[\]]{{0,2000}})?\](?!\()
        | \[(?=[^\[\]]{{1,300}}\]\((?:https?:|/|www\.)) | \]\((?:https?:|/|www\.)[^\s()]{{0,2000}}\)
        | (?<![^\W_])[*_`]{{1,3}}+(?=\S) | (?<=\S)[*_`]{{1,3}}+(?![^\W_]) | ~~
        | ^(?:(?:>|&gt;)\ ?){{1,5}}(?!\d) | ^\#{{1,6}}\ | \\(?=[*_()\[\].!\#-]) | [\u200b\ufeff])
    | (?P<bullet>^\*(?=\ ))
    | (?P<entity>&(?:amp;){{0,2}}(?:\#\d{{1,7}}|\#x[0-9a-f]{{1,6}}|[a-z][a-z0-9]{{1,30}});)
    | (?P<control>[\x00-\x08\x0e-\x1f\x7f])
    )""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_REPLACEMENTS = {"line": "\n", "paragraph": "\n\n", "nothing": "", "bullet": "-", "control": " "}
_MAY_HOLD_MARKUP = re.compile(r"[<&\]*_`~>#\\\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")


@dataclass(frozen=True, slots=True)
class PlainText:
    """For each character of `text`, `starts` and `ends` hold the span of the given text that it came from."""

    text: str
    starts: Ints
    ends: Ints


def _decoded(entity: str) -> str:
    while (once := html.unescape(entity)) != entity:
        entity = once
    return entity.strip("\u200b\ufeff\ufffd")


def strip_markup(text: str) -> PlainText | None:
    """The text as its reader saw it, or None if it holds no markup."""
    if not _MAY_HOLD_MARKUP.search(text):
        return None
    pieces: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    done = 0
    for match in _MARKUP.finditer(text):
        plain = _decoded(match[0]) if match.lastgroup == "entity" else _REPLACEMENTS[match.lastgroup or ""]
        if plain != match[0]:
            pieces += text[done : match.start()], plain
            starts += [*range(done, match.start()), *[match.start()] * len(plain)]
            ends += [*range(done + 1, match.start() + 1), *[match.end()] * len(plain)]
            done = match.end()
    if not pieces:
        return None
    starts += range(done, len(text))
    ends += range(done + 1, len(text) + 1)
    return PlainText("".join(pieces) + text[done:], np.array(starts, np.intp), np.array(ends, np.intp))
