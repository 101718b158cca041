"""Recognises what kbgraph wrote, so that a folder's earlier results are not read as posts."""

import os
import re
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress

from kbgraph.common.walking import FileIdentity, identity
from kbgraph.results import Document, TaggedText
from kbgraph.results.cells import TERM_COLUMNS

_FIELDS = {
    tuple(Document(None, "", ()).to_dict()),
    tuple(TaggedText(None, "", ()).to_dict()),
    tuple(TERM_COLUMNS),
    ("id", "text", "terms", "words"),  # The labels of `votes`.
    ("sentence", "worker", "words"),  # Its tables for annotators.
    ("id", "name", "type", "count", "nearest id", "nearest name"),  # The proposals of `terms`.
}
# Other versions of kbgraph may write other fields too.
_TELLING_FIELDS = (
    {"text", "entities", "terms"},
    {"start", "end", "text", "topic_score", "concept_id"},
    {"rank", "term", "count", "percent"},
    {"term", "rank_a", "rank_b"},
)
_TEXT_FORMAT = re.compile(
    r"\n\nTopic: (none found\n(Asks: .+\n)?\n|.+\n(Asks: .+\n)?\nEntity +Type +Topic +Concept)"
    r"|\Arank +term +.*percent\n"
)


class EarlierOutput(Exception):
    """The file being read holds results of kbgraph's."""


def are_output_fields(names: Sequence[str]) -> bool:
    return tuple(names) in _FIELDS or any(fields.issubset(names) for fields in _TELLING_FIELDS)


def is_output_text(text: str) -> bool:
    return bool(_TEXT_FORMAT.search(text))


def redirected_files() -> set[FileIdentity]:
    """The files that the shell has sent standard output and standard error to."""
    found = set()
    for stream in sys.stdout, sys.stderr:
        with suppress(OSError, ValueError, AttributeError):  # The stream is closed, or is not a file.
            if stat.S_ISREG((status := os.fstat(stream.fileno())).st_mode):
                found.add(identity(status))
    return found
