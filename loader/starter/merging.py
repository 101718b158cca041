"""Makes one concept of two that the sources word differently: "deep vein" and "deep venous" thrombosis."""

import re
from collections import defaultdict

from kbgraph.common.normalise import name_key
from kbgraph.loader.starter.draft import Draft, Entry, Trust
from kbgraph.loader.starter.sources import read_table

# Rod-cone is not cone-rod dystrophy, and an abnormality of the skin need not be MeSH's inborn kind.
_ORDER_MATTERS = re.compile(r"^\w+-\w+ \w+$|^Abnormality of")
_EMPTY_WORDS = {"of", "the", "in"}
# Two records of one of these vocabularies were told apart on purpose, unless our lay names say otherwise.
_VOCABULARIES = {"MESH", "MONDO", "DOID", "HP", "OMIM", "KBG"}


def merge_duplicates(draft: Draft) -> None:
    """Merges the pairs that our table lists, then disorders whose names have the same words in another form."""
    for kept, duplicate in draft.require_pairs(read_table("duplicates.tsv")):
        draft.merge(duplicate, into=kept)
    nouns = {word: words.partition("|")[0] for (words,) in read_table("word_forms.txt") for word in words.split("|")}
    disorders = [entry for entry in draft.entries.values() if entry.type == "disorder"]
    earlier: dict[tuple[str, ...], list[tuple[Entry, Trust]]] = defaultdict(list)
    for entry in disorders:
        names = [(_loose_key(key, nouns), trust) for key, (_, trust) in entry.names.items() if trust <= Trust.LABEL]
        twins = {
            twin
            for twin, trust in earlier.get(_loose_key(name_key(entry.name), nouns), ())
            if trust is Trust.LAY or _vocabularies(twin).isdisjoint(_vocabularies(entry))
        }
        if len(twins) == 1 and not entry.id.startswith("MESH:") and not _ORDER_MATTERS.search(entry.name):
            draft.merge(entry, into=twins.pop())
        for key, trust in names:
            earlier[key].append((draft.survivor(entry), trust))


def _loose_key(key: str, nouns: dict[str, str]) -> tuple[str, ...]:
    """A name's words in any order and form. Numbers and letters keep their order, as in "type 1, group 2"."""
    words = [nouns.get(word, word) for word in key.split() if word not in _EMPTY_WORDS]
    return tuple(sorted(words, key=lambda word: word if len(word) > 2 else ""))


def _vocabularies(entry: Entry) -> set[str]:
    return {id_.partition(":")[0] for id_ in (entry.id, *entry.xrefs)} & _VOCABULARIES
