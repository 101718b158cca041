"""What a user should be told about a knowledge base that was just built."""

from collections.abc import Iterator, Sequence

from kbgraph.loader.assembly.assemble import NAME_LIMIT, count
from kbgraph.loader.manifest import Part, only_tables
from kbgraph.loader.scratch import Tables
from kbgraph.loader.store.borrowing import Unresolved

_EXAMPLES_SHOWN = 3


def notes_on_content(tables: Tables, parts: Sequence[Part], has_network: bool, too_long: int) -> Iterator[str]:
    """What is missing before the knowledge base can be used, and what was left out."""
    slots, has_names = {part.slot for part in parts}, count(tables, "names") > 0
    if not has_names and not has_network and not only_tables(parts):
        yield "It has no names, so nothing links to it yet. Load its labels too, or check --language."
    if has_names and not count(tables, "types WHERE type <> ''") and not only_tables(parts):
        types = "MRSTY.RRF" if "MRCONSO" in slots else "its types"
        yield f"None of its concepts has a medical type, so none will be an entity until you load {types}."
    if len(missing := {"SRDEF", "SRSTR"} - slots) == 1:
        yield f"Its Semantic Network is not in use until you load {missing.pop()} too."
    if too_long:
        yield f"Left out for a name or id of over {NAME_LIMIT:,} characters: {too_long:,} of its names."


def notes_on_references(unresolved: Unresolved) -> Iterator[str]:
    """What its tables refer to that could not be found."""
    if unresolved.unknown:
        yield (
            f"No other knowledge base holds {_examples(unresolved.unknown)}. "
            "Each is a concept of its own until one does."
        )
    if unresolved.ambiguous:
        yield (
            f"More than one concept is called {_examples(unresolved.ambiguous)}, so each is a concept of its own. "
            "Write the id of the one that you mean."
        )
    if unresolved.own_codes:
        yield (
            f"{_examples(unresolved.own_codes)}: taken as your own codes, as no knowledge base has them under these "
            "names. If they are MeSH ids or CUIs, head their column `mesh id` or `cui`."
        )


def _examples(texts: Sequence[str]) -> str:
    more = len(texts) - _EXAMPLES_SHOWN
    return ", ".join(map(repr, texts[:_EXAMPLES_SHOWN])) + (f" and {more:,} more" if more > 0 else "")


def notes_on_documents(orphaned: int) -> list[str]:
    """`orphaned` saved texts mention a concept that the knowledge base had before."""
    texts = "1 saved text mentions" if orphaned == 1 else f"{orphaned:,} saved texts mention"
    return [f"{texts} a concept that is gone or has a new id. `kbgraph relink` links them again."] if orphaned else []
