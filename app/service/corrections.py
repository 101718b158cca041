"""Corrections of wrong links, as a table of one's own terms for `kbgraph load`."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence

from kbgraph.outputs import FormatName
from kbgraph.outputs.sheets import delimited
from kbgraph.service.schemas import Correction

_HEADER = "id", "synonyms", "action", "near"
_SEPARATORS = re.compile(r"[;|\s]+")  # these would cut the words into several synonyms


def _rows(correction: Correction) -> Iterator[tuple[str, str, str, str]]:
    words, near = _SEPARATORS.sub(" ", correction.words).strip(), correction.near
    if correction.right is None:
        yield "", words, "block", near
        return
    yield correction.right, words, "link", near
    # Each knowledge base gives a concept of its own, so a wrong one would otherwise stay beside the right one.
    yield from ((id_, words, "block", near) for id_ in dict.fromkeys(correction.wrong) if id_ != correction.right)


def corrections_table(corrections: Sequence[Correction]) -> bytes:
    return BOM_UTF8 + delimited([_HEADER, *(row for one in corrections for row in _rows(one))], FormatName.CSV)
