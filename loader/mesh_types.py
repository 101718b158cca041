"""The semantic types of MeSH's records, which MeSH itself no longer states.

The starter and a user's MeSH RDF are typed from the same tables, so that they agree.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from kbgraph.loader.semantic_types import target_type

NOT_MEDICAL = "-"


_SUPPLEMENTS = {"SCR_Disease": "T047", "SCR_Protocol": "T061", "SCR_Chemical": "T109"}


def _rows(table: str) -> list[list[str]]:
    lines = files("kbgraph.loader").joinpath("starter", "tables", table).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


@cache
def _branches() -> dict[str, tuple[int, str]]:
    return {prefix: (rank, tuis) for rank, (prefix, tuis, _) in enumerate(_rows("branches.tsv"))}


@cache
def listed_types() -> dict[str, str]:
    """The TUIs of each heading that its branch would type wrongly."""
    return {heading: tuis for tuis, headings in _rows("headings.tsv") for heading in headings.split("|")}


def branch_types(trees: Sequence[str]) -> str:
    """The TUIs, separated by spaces, of a descriptor with these tree numbers, or `NOT_MEDICAL`."""
    branches = _branches()
    longest = (next((tree[:end] for end in range(len(tree), 0, -1) if tree[:end] in branches), None) for tree in trees)
    rows = [branches[prefix] for prefix in longest if prefix and branches[prefix][1] != NOT_MEDICAL]
    return min(rows)[1] if rows else NOT_MEDICAL


def descriptor_types(heading: str, trees: str) -> str:
    """The TUIs of a descriptor, or the empty string. Both TUIs and tree numbers are separated by spaces."""
    return listed_types().get(heading, branch_types(trees.split())).replace(NOT_MEDICAL, "")


def supplement_types(kind: str, heading_tuis: str) -> str:
    """The TUIs of a supplementary record, from its class and the TUIs of the heading that it is filed under."""
    if kind not in _SUPPLEMENTS:
        return heading_tuis
    # A chemical is no drug for being filed under one. Its pharmacological actions decide that.
    is_inherited = kind == "SCR_Chemical" and target_type(heading_tuis.split()) in ("gene", "substance")
    return heading_tuis if is_inherited else _SUPPLEMENTS[kind]
