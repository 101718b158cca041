"""Which files make up a knowledge base, and what loading more of them does to that list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from kbgraph.common.errors import InputError
from kbgraph.common.vocabulary import STARTER
from kbgraph.cypher.catalogue import TABLE_FAMILIES
from kbgraph.loader.reports import FileReport, Outcome

_METATHESAURUS = ("MRCONSO", "MRSTY", "MRREL", "MRDEF")


@dataclass(frozen=True, slots=True)
class Part:
    """One file of a knowledge base.

    A part replaces any other in its `slot`: its location, or for UMLS its table. `digest` covers the content and the
    options it was read with. `records` is the id under which its facts are kept, or empty if it has none. `family`
    is "dbpedia", "umls", "mesh", "table" for a table of terms, "relations" for a table of relations alone, "records"
    or empty. `looks_up_names` marks a table that refers to other knowledge bases' concepts by name.
    """

    slot: str
    location: str
    origin: str
    digest: str
    records: str
    family: str
    version: str = ""
    licence: str = ""
    looks_up_names: bool = False


def families(parts: Sequence[Part]) -> set[str]:
    """The families of the parts that hold any facts."""
    return {part.family for part in parts if part.records}


def has_table(parts: Sequence[Part]) -> bool:
    return bool(families(parts) & TABLE_FAMILIES)


def only_tables(parts: Sequence[Part]) -> bool:
    return has_table(parts) and families(parts) <= TABLE_FAMILIES


def check_name(name: str) -> str:
    """Returns the name, or raises `InputError` if files may not be loaded under it."""
    if name.lower() == STARTER:
        raise InputError("The name `starter` belongs to the built-in knowledge base. Choose another with --name.")
    if not name or name != name.strip() or not name.isprintable() or len(name) > 200:
        raise InputError(f"{name[:200]!a} cannot name a knowledge base. Choose a short, plain name with --name.")
    return name


def revise(held: Sequence[Part], new: Sequence[Part]) -> tuple[list[Part], list[Outcome], list[FileReport]]:
    """The parts after a load, what became of each new one, and the old ones that it removed."""
    gone = [part for part in held if _is_withdrawn(part, held, new)]
    parts = {part.slot: part for part in held if part not in gone}
    arriving = {part.slot for part in new}
    staying = {part.digest for part in parts.values() if part.slot not in arriving}
    staying |= {part.digest for part in new if part.slot in parts}
    outcomes: list[Outcome] = []
    for part in new:
        previous = parts.get(part.slot)
        if previous and previous.digest == part.digest:
            outcomes.append("unchanged" if previous.location == part.location else "duplicate")
            # A table that the new release left as it was now belongs to that release.
            parts[part.slot] = (
                replace(part, records=previous.records) if part.location != previous.location else previous
            )
        elif not previous and part.digest in staying:
            outcomes.append("duplicate")
        else:
            outcomes.append("replaced" if previous else "added")
            parts[part.slot] = part
            staying.add(part.digest)
    return list(parts.values()), outcomes, [FileReport(part.location, "removed") for part in gone]


def _is_withdrawn(part: Part, held: Sequence[Part], new: Sequence[Part]) -> bool:
    if any(other.slot == part.slot for other in new):
        return False
    if any(other.origin == part.origin for other in new):
        return True
    # A new MRCONSO is a new release. Its other tables may have been loaded just before it, from the same folder.
    names = [next((part for part in parts if part.slot == "MRCONSO"), None) for parts in (held, new)]
    if part.slot not in _METATHESAURUS or not names[0] or not names[1] or names[0].digest == names[1].digest:
        return False
    return PurePath(part.location).parent != PurePath(names[1].location).parent
