"""Decides how far the linker may trust each name, now that all the claims to its key are known."""

import re
from collections.abc import Container, Iterator

from kbgraph.loader.records import Name
from kbgraph.loader.starter.draft import Draft, Entry, Trust
from kbgraph.loader.starter.names import is_acronym

# The key of a code such as "AT1" or "R2", which running text has too: "at 1", "is 2".
_CODE = re.compile(r"([a-z]|a[mnst]|i[fnst]|o[fnr]|be|do|he|me|my|no|so|to|up|us|all|had|has|the|was) \d+( [a-z])?")


def name_records(draft: Draft, entry: Entry, everyday: Container[str]) -> Iterator[Name]:
    """The names that a concept keeps. `everyday` holds keys that no source may claim."""
    for key, (name, trust) in entry.names.items():
        if trust is Trust.PREFERRED:
            yield Name(entry.id, name, "preferred")
        elif trust is Trust.LAY or (trust is Trust.LABEL and entry.id.startswith("HGNC:") and key not in everyday):
            yield Name(entry.id, name, "synonym")
        elif key in everyday or (_CODE.fullmatch(key) and not (entry.is_descriptor and trust is Trust.ENTRY_TERM)):
            continue
        elif kind := (_acronym_kind if is_acronym(name) else _word_kind)(draft, entry, key):
            yield Name(entry.id, name, "related" if trust is Trust.LOOSE else kind)


def _acronym_kind(draft: Draft, entry: Entry, key: str) -> str | None:
    """Every rare disease has an acronym, and a short one seldom means it. A MeSH descriptor is a commoner thing."""
    length = len(entry.names[key][0])
    if length == 2 and not entry.is_descriptor:
        return None
    return "related" if draft.named(key, Trust.LAY) or length < (3 if entry.is_descriptor else 5) else "synonym"


def _word_kind(draft: Draft, entry: Entry, key: str) -> str | None:
    owners = draft.named(key)
    if entry not in owners:
        # Between two disorders the weaker claim is a source's slip. Between a disorder and a drug it is a homonym.
        return None if any(owner.type == entry.type for owner in owners) else "related"
    is_trade_name = " " not in key and entry.type in ("substance", "gene") and not entry.is_descriptor
    return "related" if is_trade_name else "synonym"
