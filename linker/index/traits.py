"""What the ranker needs to know of a sense, as numbers. They are worked out once, when the sense is read."""

import re
import struct

import numpy as np

from kbgraph.common.vocabulary import ENTITY_TYPES, NAME_KINDS
from kbgraph.linker.index.concepts import Sense

KIND_RANKS = {kind: rank for rank, kind in enumerate(NAME_KINDS)}

TRAITS = np.dtype(
    [
        ("kb", "<i4"),  # its place in the order of precedence
        ("kind", "<i4"),  # of the name, as its place in `NAME_KINDS`; 0 for "Cold" as a name of "Cold (disease)"
        ("type", "<i4"),  # as its place in `ENTITY_TYPES`, or -1 if it is not medical
        ("xrefs", "<i4"),  # how many, up to `_MOST_XREFS`
        ("is_acronym", "?"),
        ("is_heading", "?"),  # of MeSH
        ("is_usual", "?"),
    ]
)

_MOST_XREFS = 6
_TYPE_PLACES: dict[str | None, int] = {name: place for place, name in enumerate(ENTITY_TYPES)} | {None: -1}
_INNER_CAPITAL = re.compile(r"\w[A-Z]|[A-Z]-?\d|[A-Z]\.[A-Z]")
_pack = struct.Struct("<4i3?").pack


def is_acronym(name: str) -> bool:
    """Short, unspaced and capitalised inside: "COPD", "CoQ10", "T3", and symbols such as "Mg"."""
    return len(name) <= 2 or (len(name) <= 8 and " " not in name and _INNER_CAPITAL.search(name) is not None)


def packed_traits(sense: Sense, kb: int, is_usual: bool) -> bytes:
    """One row of `TRAITS`."""
    concept = sense.concept
    return _pack(
        kb,
        0 if concept.name.partition(" (")[0] == sense.name else KIND_RANKS[sense.kind],
        _TYPE_PLACES[concept.type],
        min(len(concept.xrefs), _MOST_XREFS),
        is_acronym(sense.name),
        concept.id.startswith("MESH:D"),
        is_usual,
    )
