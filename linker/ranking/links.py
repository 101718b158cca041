"""Scores the table of candidates, and turns the rows that the integer program picks into links."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from kbgraph.linker.index.concepts import ConceptNode, Sense
from kbgraph.linker.index.lexicon import Lexicon
from kbgraph.linker.index.name_filter import Entry
from kbgraph.linker.index.relations import Relations
from kbgraph.linker.learning.arrays import Bools, Floats, Ints, covered, prefix_sums, range_sums
from kbgraph.linker.learning.lstm import sigmoid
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
_GUESS_POINTS = 40  # a match by meaning alone must be likelier right than wrong, as a wrong disease is the worst result
_SUREST = 0.999  # only a user's own term scores 1


@dataclass(frozen=True, slots=True)
class Link:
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
        for at in np.flatnonzero(range_sums(words.respelled, low, high)).tolist():
            corrected[at] = " ".join(
                words.keys[word] if words.respelled[word] else tokens.words.forms[tokens.word[words.first[word]]]
                for word in range(low[at], high[at])
            )
        columns = tokens.text[first].tolist(), first.tolist(), stop.tolist(), self.scores[rows].tolist()
        return [
            Link(
                text,
                start,
                end,
                table.senses[row],
                "respelled" if meant and table.how[row] == "exact" else table.how[row],
                score,
                row,
                meant,
                self.chosen.get(row, ()),
            )
            for row, meant, text, start, end, score in zip(rows, corrected, *columns, strict=True)
        ]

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


def _is_best_span(batch: TextBatch, table: CandidateTable, rows: Ints, log_odds: Floats) -> Bools:
    """Of the rows that give one concept to overlapping spans, only the one with the likeliest span is worth keeping."""
    first, stop = batch.token_spans(table.first[rows], table.stop[rows])
    edges = np.log(_UNLIKELY_EDGES + batch.context.begins[first] * batch.context.ends[stop - 1])
    worth = log_odds[rows] + edges + _NAME_BONUS * table.feature("exact")[rows]
    best: dict[tuple[str, str], list[tuple[int, float, int]]] = {}
    for at, (row, low, high, value) in enumerate(
        zip(rows.tolist(), first.tolist(), stop.tolist(), worth.tolist(), strict=True)
    ):
        earlier = best.setdefault(table.senses[row].concept.key, [])
        if not earlier or earlier[-1][0] <= low:
            earlier.append((high, value, at))
        elif value > earlier[-1][1]:
            earlier[-1] = high, value, at
    is_best = np.zeros(len(rows), np.bool_)
    is_best[[at for spans in best.values() for *_, at in spans]] = True
    return is_best


def _log_odds(table: CandidateTable, batch: TextBatch, ranker: Ranker, kb: Ints, first_kb: int) -> Floats:
    """The first knowledge base's rows are scored as if they stood alone, so that loading another does not sway them."""
    log_odds, first = ranker.log_odds(table, batch), np.flatnonzero(kb == first_kb)
    if 0 < len(first) < len(table):
        log_odds[first] = ranker.log_odds(table.subset(first), batch)
        # What else the sources propose goes to the first, so a concept with the same name and type shares its score.
        exact = np.flatnonzero(table.feature("exact")).tolist()
        names = {
            row: (table.span[row], table.senses[row].concept.name.lower(), table.senses[row].concept.type)
            for row in exact
        }
        of_first = {names[row]: log_odds[row] for row in exact if kb[row] == first_kb}
        for row in exact:
            if kb[row] != first_kb:
                log_odds[row] = of_first.get(names[row], log_odds[row])
    return log_odds


def rank(
    batch: TextBatch, table: CandidateTable, lexicon: Lexicon, ranker: Ranker, relations: Relations | None
) -> Ranking:
    """Each knowledge base's rows compete among themselves, and all of them support each other."""
    if not len(table):
        return Ranking(batch, table, np.zeros(0), np.zeros(0), {})
    precedence = lexicon.identities.precedence
    kb = np.array([precedence[sense.concept.kb] for sense in table.senses])
    medical = np.array([sense.concept.type is not None for sense in table.senses])
    # A concept with no medical type is worth what no concept is, until a relation speaks for it.
    log_odds = np.where(medical, _log_odds(table, batch, ranker, kb, len(lexicon.identities.own)), THRESHOLD_LOG_ODDS)
    log_odds = with_own_terms(log_odds, table, batch, lexicon)
    gains = np.rint(POINTS * (log_odds - THRESHOLD_LOG_ODDS)).astype(np.intp)
    viable = gains > np.where(table.is_ambiguous, -MARGIN, _GUESS_POINTS * (table.feature("meaning") > table.is_name))
    viable[viable] = _is_best_span(batch, table, np.flatnonzero(viable), log_odds)
    viable &= medical | (np.bincount(table.span, viable & medical)[table.span] > 0)
    texts = batch.words.by_text.ids[table.first]
    regions = [
        region
        for place in precedence.values()
        for region in find_regions(table, np.flatnonzero(viable & (kb == place)), gains, texts)
    ]
    regions.sort(key=lambda region: region.first)
    anchors = partial(_anchors, batch, lexicon, table, np.flatnonzero(viable))
    chosen = disambiguate(regions, table, ranker, relations, anchors)

    rivals = table.span * len(precedence) + kb

    def probabilities(log_odds: Floats) -> Floats:
        """At most one concept of a knowledge base is right for a span, so theirs add up to 1 at most."""
        alone = sigmoid(log_odds) * medical
        shared = np.minimum(alone / np.maximum(np.bincount(rivals, alone)[rivals], 1), _SUREST)
        return np.where(log_odds >= CERTAIN, 1, shared).round(3)

    supported = log_odds.copy()
    for row, support in chosen.items():
        if support:
            supported[row] += min(sum(one.log_odds for one in support), MARGIN / POINTS)
    chosen = {row: chosen[row] for row in sorted(chosen) if medical[row]}
    return Ranking(batch, table, probabilities(log_odds), probabilities(supported), chosen)
