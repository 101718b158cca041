"""Entries for a consumer vocabulary: frequent terms that the knowledge bases lack, each with its nearest concept."""

from collections.abc import Iterator, Sequence
from itertools import islice

from rapidfuzz import fuzz

from kbgraph.api import Connection
from kbgraph.classifier.evaluation.report import Cell, Table
from kbgraph.common.normalise import name_key
from kbgraph.linker.index.name_filter import LONGEST_NAME
from kbgraph.linker.index.traits import is_acronym
from kbgraph.linker.text.words import word_list
from kbgraph.lookup import Match
from kbgraph.terms.ranking import Tally

COLUMNS = "id", "name", "type", "count", "nearest id", "nearest name"
"""`kbgraph load` reads the first three. `id` starts empty, so that no term joins a concept until a person says so."""

_GENERIC_WORDS = word_list("generic")
_MIN_COUNT = 2
"""A term that occurs once is more often a slip than a word of the forum's."""
_STEM_LETTERS = 5
"""Names are searched for by this much of a word. A shorter word is near too many others to say anything."""
_NAMES_SEARCHED = 50
"""The full-text index ranks roughly, so this many of its best names are compared with the term."""
_MIN_SIMILARITY = 0.5
"""From 0 to 1. No concept is proposed whose name is less like the term than this."""
_MIN_LETTER_SIMILARITY = 0.75
"""The same for a name that was found by its letters alone, which is weaker evidence than a shared word."""


def _keys_matching(connection: Connection, load: str, search: str) -> list[str]:
    [row] = connection.graph.run("link/search_names", load, searches=[search], limit=_NAMES_SEARCHED)
    [keys] = row["keys"]
    return keys


def _spelled_alike(connection: Connection, key: str, kbs: Sequence[str] | None) -> list[Match]:
    """The concepts of the name that is spelled most like the term. The two may share no whole word."""
    # A key holds lower-case letters and digits alone, so none of it is Lucene's syntax.
    search = " ".join(f"{word}~2 {word[:_STEM_LETTERS]}*" for word in key.split() if len(word) >= _STEM_LETTERS)
    used = [kb for kb in connection.knowledge_bases() if search and (not kbs or kb.name in kbs)]
    found = (_keys_matching(connection, kb.load, search) for kb in used)
    names = sorted(name for of_kb in found for name in of_kb if len(name.split()) <= LONGEST_NAME)
    return connection.lookup(max(names, key=lambda name: fuzz.ratio(key, name)), kbs=kbs) if names else []


def _nearest(key: str, by_words: list[Match], by_letters: list[Match]) -> Match | None:
    """The medical concept with the name that is most like the term, if any is much like it."""

    def letters(match: Match) -> float:
        return fuzz.ratio(key, name_key(match.matched_name)) / 100

    scored = [((letters(match) + match.similarity) / 2, match) for match in by_words]
    scored += [(letters(match), match) for match in by_letters if letters(match) >= _MIN_LETTER_SIMILARITY]
    named = [row for row in scored if row[0] >= _MIN_SIMILARITY and row[1].type and not is_acronym(row[1].matched_name)]
    return max(named, key=lambda row: row[0])[1] if named else None


def _proposals(connection: Connection, unknown: Tally, kbs: Sequence[str] | None) -> Iterator[list[Cell]]:
    spellings: dict[str, list[str]] = {}
    for term in unknown.top(len(unknown.counts)):
        spellings.setdefault(name_key(term), []).append(term)
    counts = {key: sum(unknown.counts[term] for term in terms) for key, terms in spellings.items()}
    for key in sorted(counts, key=lambda key: -counts[key]):
        if counts[key] < _MIN_COUNT:
            return
        if set(key.split()) <= _GENERIC_WORDS or len(key.split()) > LONGEST_NAME or len(key) < 2 or key.isdecimal():
            continue
        term = spellings[key][0]
        matches = connection.lookup(term, kbs=kbs, limit=_NAMES_SEARCHED)
        if all(name_key(match.matched_name) != key for match in matches):
            nearest = _nearest(key, matches, _spelled_alike(connection, key, kbs))
            entities = connection.link(term, kbs=kbs).entities
            type_ = entities[-1].type if entities else nearest.type if nearest else "other"
            yield [None, term, type_, counts[key], *((nearest.id, nearest.name) if nearest else (None, None))]


def propose_entries(connection: Connection, unknown: Tally, limit: int, kbs: Sequence[str] | None = None) -> Table:
    """A table of the most frequent terms in a tally of `Count.UNKNOWN`, each with its nearest concept."""
    rows = list(islice(_proposals(connection, unknown, kbs), limit))
    note = "Copy the nearest id into id where the term means that concept, delete what is no term, then load the file."
    return Table("terms", "Terms that the knowledge bases lack", COLUMNS, rows, note)
