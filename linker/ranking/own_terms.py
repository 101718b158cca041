"""A user's word is final: their own terms always match, and their rules block links or tie them to a context."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from kbgraph.linker.index.lexicon import Lexicon
from kbgraph.linker.index.name_filter import Entry
from kbgraph.linker.learning.arrays import Floats
from kbgraph.linker.mentions.batch import TextBatch
from kbgraph.linker.mentions.names import exact_runs
from kbgraph.linker.mentions.table import CandidateTable, Proposals
from kbgraph.linker.text.english import Listed
from kbgraph.linker.text.words import Is

CERTAIN = 50.0
"""Log odds that no learned ranker reaches."""

_OWN = "own term"


def own_terms(batch: TextBatch, lexicon: Lexicon) -> Iterator[Proposals]:
    """A source: every run of words that a table of one's own terms has, however it is tagged."""
    for index in lexicon.indexes:
        for entry in (Entry.MEDICAL_NAME, Entry.OTHER_NAME) if index.knowledge_base.is_own else ():
            first, stop = exact_runs(batch, index.filter, entry, np.flatnonzero(batch.opens))
            features = dict.fromkeys((_OWN, "TF-IDF"), np.ones(len(first)))
            yield Proposals("exact", first, stop, batch.words.run_keys(first, stop), features, as_written=True)


def with_own_terms(log_odds: Floats, table: CandidateTable, batch: TextBatch, lexicon: Lexicon) -> Floats:
    """The log odds, with own terms made certain, and with what they block or cover made impossible."""
    own = {index.knowledge_base.name for index in lexicon.indexes if index.knowledge_base.is_own}
    if not own:
        return log_odds
    words, log_odds = batch.words, log_odds.copy()
    sentences = batch.tokens.sentence_of[words.first]

    @cache
    def sentence_key(sentence: int) -> str:
        return f" {' '.join(words.keys[slice(*sentences.searchsorted([sentence, sentence + 1]))])} "

    ruled_out = np.zeros(len(table), np.bool_)
    for row, sense in enumerate(table.senses):
        if sense.concept.kb not in own:
            continue
        first, stop = table.first[row], table.stop[row]
        applies = not sense.near or any(f" {key} " in sentence_key(int(sentences[first])) for key in sense.near)
        ruled_out[row] |= sense.blocks or not applies
        # The acronym AS is not the word "as", and the ranker is left to tell them apart.
        is_word = stop - first == 1 and batch.english["listed"][first] & Listed.EVERYDAY
        is_word = is_word and sense.name.isupper() and not batch.flags[first] & Is.CAPITALS
        if not (applies and table.feature(_OWN)[row]) or (is_word and not sense.blocks):
            continue
        inside = [one for one in range(*table.first.searchsorted([first, stop])) if table.stop[one] <= stop]
        if not sense.blocks:
            log_odds[row] = CERTAIN * (stop - first) ** 2
            ruled_out[[one for one in inside if table.span[one] != table.span[row]]] = True
        elif sense.concept.type is None:
            ruled_out[[one for one in inside if not _is_own_match(table, one, own)]] = True
        else:
            twins = lexicon.identities.twins([sense.concept])[sense.concept.key]
            ids = {concept.id for concept in (sense.concept, *twins)}
            ruled_out[[one for one in inside if table.senses[one].concept.id in ids]] = True
    return np.where(ruled_out, -CERTAIN, log_odds)


def _is_own_match(table: CandidateTable, row: int, own: set[str]) -> bool:
    """One row of a table may block a word everywhere, and another link it near certain words."""
    return table.senses[row].concept.kb in own and bool(table.senses[row].near)
