"""Scores the table of candidates, and turns the rows that the integer program picks into links."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from kbgraph.linker.index.concepts import ConceptNode, Sense
from kbgraph.linker.index.lexicon import Lexicon
from kbgraph.linker.index.name_filter import Entry
from kbgraph.linker.index.relations import Relations
from kbgraph.linker.learning.arrays import Bools, Floats, Ints, covered, prefix_sums, range_sums, sigmoid
from kbgraph.linker.mentions.batch import TextBatch
from kbgraph.linker.mentions.names import exact_runs
from kbgraph.linker.mentions.table import CandidateTable
from kbgraph.linker.ranking.coherence import Support, disambiguate
from kbgraph.linker.ranking.own_terms import CERTAIN, with_own_terms
from kbgraph.linker.ranking.ranker import Ranker
from kbgraph.linker.ranking.regions import MARGIN, POINTS, find_regions

LINK_THRESHOLD = 0.4
"""The probability from which a candidate is better than no concept. Most links under it are wrong, or too vague."""

THRESHOLD_LOG_ODDS = math.log(LINK_THRESHOLD / (1 - LINK_THRESHOLD))
_UNLIKELY_EDGES = 0.02  # the least probability that a span is given, as the context model can be sure and wrong
_NAME_BONUS = 1.5  # in log odds, for a span that is exactly a name
_GUESS_POINTS = 20  # a match by meaning alone needs a probability of 0.45, as a wrong disease is the worst result
_DOUBT_COST = 10.0  # in log odds
_SUREST = 0.999  # only a user's own term scores 1


class Link(NamedTuple):
    """The tokens from `first` up to `stop` of a text, linked to a concept. It came from `row` of the table."""

    text: int
    first: int
    stop: int
    sense: Sense
    how: str
    score: float
    row: int
    corrected: str | None = None
    support: Sequence[Support] = ()

    @property
    def concept(self) -> ConceptNode:
        return self.sense.concept


@dataclass(frozen=True, slots=True)
class Ranking:
    """The table with each row's probability of being right, before the graph's relations are counted and after."""

    batch: TextBatch
    table: CandidateTable
    priors: Floats
    scores: Floats
    chosen: Mapping[int, Sequence[Support]]

    def links(self, rows: Sequence[int]) -> list[Link]:
        table, words, tokens = self.table, self.batch.words, self.batch.tokens
        low, high = table.first[rows], table.stop[rows]
        first, stop = self.batch.token_spans(low, high)
        corrected: list[str | None] = [None] * len(rows)
        respelled = range_sums(words.respelled, low, high) > 0
        for at in np.flatnonzero(respelled).tolist():
            corrected[at] = " ".join(
                words.keys[word] if words.respelled[word] else tokens.words.forms[tokens.word[words.first[word]]]
                for word in range(low[at], high[at])
            )
        how = np.where(respelled & (table.how[rows] == "exact"), "respelled", table.how[rows])
        columns = tokens.text[first], first, stop, table.senses[rows], how, self.scores[rows]
        support = [self.chosen.get(row, ()) for row in rows]
        return list(map(Link._make, zip(*(one.tolist() for one in columns), rows, corrected, support, strict=True)))

    def rows_on(self, first: int, stop: int) -> list[int]:
        """The rows for exactly these tokens, best first."""
        low, high = self.batch.words.first.searchsorted([first, stop])
        rows = range(*self.table.first.searchsorted([low, low + 1]))
        return sorted((row for row in rows if self.table.stop[row] == high), key=lambda row: -self.scores[row])


def _anchors(
    batch: TextBatch, lexicon: Lexicon, table: CandidateTable, rows: Ints, texts: Collection[int]
) -> dict[int, list[ConceptNode]]:
    """The concepts with no medical type that these texts name, in the words that `rows` leave free."""
    words, named = batch.words, dict[int, list[ConceptNode]]()
    for index in lexicon.indexes:
        if texts and index.filter.has_other_names and index.knowledge_base.relations:
            free = ~covered(len(words), table.first[rows], table.stop[rows]) & np.isin(words.by_text.ids, list(texts))
            first, stop = exact_runs(batch, index.filter, Entry.OTHER_NAME, np.flatnonzero(free & batch.opens))
            notable = prefix_sums(batch.notable)
            kept = (notable[stop] > notable[first]) | (stop - first > 1)
            keys = words.run_keys(first[kept], stop[kept])
            senses = lexicon.senses(keys)
            for text, key in zip(words.by_text.ids[first[kept]].tolist(), keys, strict=True):
                named.setdefault(text, []).extend(one.concept for one in senses[key].all if not one.concept.type)
    return named


def _is_best_span(batch: TextBatch, table: CandidateTable, rows: Ints, log_odds: Floats, is_doubtful: Bools) -> Bools:
    """Of the rows that give one concept to overlapping spans, only the one with the likeliest span is worth keeping.

    A doubtful sense of an ambiguous name gives way to any span that tells the same concept unambiguously.
    """
    first, stop = batch.token_spans(table.first[rows], table.stop[rows])
    edges = np.log(_UNLIKELY_EDGES + batch.context.begins[first] * batch.context.ends[stop - 1])
    worth = log_odds[rows] + edges + _NAME_BONUS * table.feature("exact")[rows] - _DOUBT_COST * is_doubtful[rows]
    # A cluster is a run of spans of one concept in which each overlaps one before it.
    order = table.concept[rows].argsort(kind="stable")
    offsets = table.concept[rows[order]] << 32
    opens = np.ones(len(rows), np.bool_)
    opens[1:] = (offsets + first[order])[1:] >= np.maximum.accumulate(offsets + stop[order])[:-1]
    is_best = np.zeros(len(rows), np.bool_)
    is_best[order[np.lexsort((-worth[order], opens.cumsum()))[opens]]] = True
    return is_best


def _log_odds(table: CandidateTable, batch: TextBatch, ranker: Ranker, first_kb: int) -> Floats:
    """The first knowledge base's rows are scored as if they stood alone, so that loading another does not sway them.

    A concept with no medical type is worth what no concept is, until a relation speaks for it.
    """
    medical, is_first = table.traits["type"] >= 0, table.traits["kb"] == first_kb
    if is_first.all():
        return np.where(medical, ranker.log_odds(table, batch), THRESHOLD_LOG_ODDS)
    log_odds, texts = np.zeros(len(table)), batch.words.by_text.ids[table.first]
    mixed = np.bincount(texts, medical & ~is_first)[texts] > 0
    for rows in mixed.nonzero()[0], is_first.nonzero()[0]:
        if len(rows):
            log_odds[rows] = ranker.log_odds(table.subset(rows), batch)
    # What else the sources propose goes to the first, so a concept with the same name and type shares its score.
    exact = (table.feature("exact") * mixed).nonzero()[0].tolist()
    names = {row: (table.span[row], (one := table.senses[row].concept).name.lower(), one.type) for row in exact}
    of_first = {names[row]: log_odds[row] for row in exact if is_first[row]}
    for row in exact:
        if not is_first[row]:
            log_odds[row] = of_first.get(names[row], log_odds[row])
    return np.where(medical, log_odds, THRESHOLD_LOG_ODDS)


def shares(probabilities: Floats, rivals: Ints) -> Floats:
    """At most one of the rows with the same number in `rivals` is right, so their probabilities add up to 1 at most."""
    return probabilities / np.maximum(np.bincount(rivals, probabilities)[rivals], 1)


def updated(priors: Floats, evidence: Floats, rivals: Ints) -> Floats:
    """Bayes's rule, for `evidence` in log odds. What one row gains, its rivals and "no concept" lose."""
    gained = priors * np.expm1(evidence)
    return (priors + gained) / (1 + np.bincount(rivals, gained)[rivals])


def rank(
    batch: TextBatch, table: CandidateTable, lexicon: Lexicon, ranker: Ranker, relations: Relations | None
) -> Ranking:
    """Each knowledge base's rows compete among themselves, and all of them support each other."""
    if not len(table):
        return Ranking(batch, table, np.zeros(0), np.zeros(0), {})
    precedence = lexicon.identities.precedence
    kb, medical = table.traits["kb"], table.traits["type"] >= 0
    log_odds = _log_odds(table, batch, ranker, len(lexicon.identities.own))
    log_odds = with_own_terms(log_odds, table, batch, lexicon)
    gains = np.rint(POINTS * (log_odds - THRESHOLD_LOG_ODDS)).astype(np.intp)
    viable = gains > np.where(table.is_ambiguous, -MARGIN, _GUESS_POINTS * (table.feature("meaning") > table.is_name))
    rivals = table.span * len(precedence) + kb
    priors = shares(sigmoid(log_odds) * medical, rivals)
    viable[viable] = _is_best_span(batch, table, np.flatnonzero(viable), log_odds, table.is_ambiguous & (priors <= 0.5))
    # A film or a town is an option only against a medical sense of its own knowledge base.
    viable &= medical | (np.bincount(rivals, viable & medical)[rivals] > 0)
    texts = batch.words.by_text.ids[table.first]
    regions = [
        region
        for place in precedence.values()
        for region in find_regions(table, np.flatnonzero(viable & (kb == place)), gains, texts)
    ]
    regions.sort(key=lambda region: region.first)
    anchors = partial(_anchors, batch, lexicon, table, np.flatnonzero(viable))
    chosen = disambiguate(regions, table, ranker, relations, anchors)

    evidence = np.zeros(len(table))
    for row, support in chosen.items():
        if support:
            evidence[row] = min(max(one.log_odds for one in support), MARGIN / POINTS)
    columns = priors, updated(priors, evidence, rivals)
    priors, scores = (np.where(log_odds >= CERTAIN, 1, np.minimum(one, _SUREST)).round(3) for one in columns)
    return Ranking(batch, table, priors, scores, {row: chosen[row] for row in sorted(chosen) if medical[row]})
