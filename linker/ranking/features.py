"""The named features that the ranker judges a candidate by: its match, its prior, its sentence and its rivals."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import OSA

from kbgraph.common.normalise import WORD, fold, name_key
from kbgraph.linker.index.name_filter import run_hashes
from kbgraph.linker.learning.arrays import (
    Column,
    Floats,
    Ints,
    appended,
    expand_ranges,
    group_ids,
    group_maxima,
    prefix_sums,
    range_minima,
    range_sums,
)
from kbgraph.linker.mentions.batch import TextBatch
from kbgraph.linker.mentions.link_counts import LinkCounts
from kbgraph.linker.mentions.senses import is_never_medical, surroundings
from kbgraph.linker.mentions.table import CandidateTable
from kbgraph.linker.text.analysis import Tag
from kbgraph.linker.text.english import Listed
from kbgraph.linker.text.vectors import cosines
from kbgraph.linker.text.words import Is

Features = dict[str, Column]

_GIVEN = (
    *("exact", "full-text", "TF-IDF", "sense", "sense probability", "sense prior", "sense cosine", "sense clues"),
    *("description cosine", "prototype cosine", "example cosine", "prototype margin", "wordings"),
    *("name cosine", "times linked", "abbreviation"),
)
_name_key = lru_cache(maxsize=1 << 14)(name_key)


def _letters(text: str) -> str:
    return "".join(fold(word) for word in WORD.findall(text)).replace("'", "")


def _likeness(typed: str, name: str) -> int:
    """3 if the words are the acronym, 2 if only the case differs, 1 for a plural, and 0 as "aid" is to AIDS."""
    ending = _letters(typed).removeprefix(_letters(name))
    return 3 if typed == name else 2 if not ending else int(ending == "s")


def _of_names(table: CandidateTable, batch: TextBatch) -> Features:
    """Standing is compared with the span's other rows, as a knowledge base may give no concept any."""
    traits = table.traits
    kind, type_, xrefs = traits["kind"], traits["type"], traits["xrefs"]
    is_heading, acronym = traits["is_heading"], traits["is_acronym"] * table.feature("exact")
    rows, likeness = np.flatnonzero(acronym), np.full(len(table), 4)
    typed = batch.tokens.plain_strings(*batch.token_spans(table.first[rows], table.stop[rows]))
    likeness[rows] = [_likeness(one, table.senses[row].name) for one, row in zip(typed, rows.tolist(), strict=True)]
    trust = (3 - kind) * table.feature("exact") * (type_ >= 0)
    return {
        "name kind": kind,
        "name kind against rivals": trust - group_maxima(table.span, trust),
        "acronym": acronym,
        "acronym likeness": likeness,
        "type": type_,
        "MeSH heading against rivals": is_heading - group_maxima(table.span, is_heading),
        "xrefs against rivals": xrefs - group_maxima(table.span, xrefs),
    }


def _edits(batch: TextBatch) -> Ints:
    """How many letters the speller changed in each word. Adding or dropping a space counts as one."""
    words, typed, edits = batch.words, batch.tokens.words.keys, batch.words.respelled.astype(np.intp)
    for row in np.flatnonzero(words.respelled & (words.stop - words.first == 1)).tolist():
        was, key = typed[batch.tokens.word[words.first[row]]], words.keys[row]
        edits[row] = 1 if key in was else max(OSA.distance(was, key), 1)
    return edits


def _of_words(table: CandidateTable, batch: TextBatch) -> Features:
    first, stop, tokens, words = table.first, table.stop, batch.tokens, batch.words
    low, high = batch.token_spans(first, stop)
    capitals, listed = (batch.flags & Is.CAPITALS) > 0, batch.english["listed"][first]
    text_first, text_stop = words.by_text.first[first], words.by_text.stop[first]
    shouted = prefix_sums(capitals)
    return {
        "words": stop - first,
        "characters": tokens.plain_end[high - 1] - tokens.plain_start[low],
        "edits": range_sums(_edits(batch), first, stop),
        "punctuation inside": range_sums(words.separated.astype(np.intp), first, stop) - words.separated[first],
        "word frequency": range_minima(batch.english["frequency"], first, stop),
        "everyday word": (listed & Listed.EVERYDAY) > 0,
        "proper noun": (listed & Listed.PROPER) > 0,
        "capitals": capitals[first],
        "lower case": (batch.flags[first] & Is.LOWER) > 0,
        "capitals in the text": (shouted[text_stop] - shouted[text_first]) / (text_stop - text_first + 4),
        "noun": batch.analysis.tags[high - 1] == Tag.NOUN,
    }


def _of_sentence(table: CandidateTable, batch: TextBatch, types: Column) -> Features:
    context, tokens = batch.context, batch.tokens
    first, stop = batch.token_spans(table.first, table.stop)
    positions, rows = expand_ranges(first, stop)
    inside = np.bincount(rows, context.inside[positions])
    # A mention that goes on to either side makes this span only a part of it.
    return {
        "begins": context.begins[first],
        "ends": context.ends[stop - 1],
        "begins and ends": context.begins[first] * context.ends[stop - 1],
        "ends earlier": np.bincount(rows, context.ends[positions]) - context.ends[stop - 1],
        "inside": inside / (stop - first),
        "least inside": range_minima(context.inside, first, stop),
        "other use": -range_minima(-context.model.other_uses.probabilities(batch.analysis), first, stop),
        "inside before": tokens.shifted(context.inside - context.ends, -1)[first],
        "inside after": tokens.shifted(context.inside - context.begins, 1)[stop - 1],
        "type probability": np.bincount(rows, context.types[positions, types[rows]]) / (inside + 1e-6),
    }


def _distinct(rows: Ints, column: Ints) -> tuple[Ints, Ints]:
    """One of the rows for each value that they have in the column, and the place of each row's value among those."""
    groups = group_ids(column[rows])
    chosen = np.empty(groups.max() + 1, np.intp)
    chosen[groups] = rows
    return chosen, groups


def _subject_cosines(table: CandidateTable, batch: TextBatch, asked: Column) -> Floats:
    """How close each asked row's concept is to the words around it, going by its name. This needs no examples."""
    rows, found = np.flatnonzero(asked), np.zeros(len(table))
    if len(rows):
        (concepts, concept), (spans, span) = (_distinct(rows, column) for column in (table.concept, table.span))
        keys = [_name_key(sense.concept.name) for sense in table.senses[concepts]]
        names = batch.context.model.vectors.phrase_contexts(keys)
        found[rows] = 1 + cosines(surroundings(batch, table.first[spans], table.stop[spans])[span], names[concept])
    return found


def _best_of_longer(table: CandidateTable, values: Sequence[Floats], word_count: int) -> list[Floats]:
    """For each row, the greatest of each of `values` among the longer spans that overlap it."""
    lengths = table.stop - table.first
    positions, rows = expand_ranges(table.first, table.stop)
    found = []
    for column in values:
        best = np.zeros((min(lengths.max(), 6) + 1, word_count))
        np.maximum.at(best, (np.minimum(lengths[rows], 6) - 1, positions), column[rows])
        longer = np.maximum.accumulate(best[::-1])[::-1][np.minimum(lengths[rows], 6), positions]
        found.append(-range_minima(-longer, *(prefix_sums(lengths)[ends] for ends in (slice(-1), slice(1, None)))))
    return found


def _of_parts(table: CandidateTable, word_count: int) -> Features:
    """What the inventory makes of the words in a longer span: "piles of laundry" is as doubtful as its "piles"."""
    is_word, no_concept = table.stop - table.first == 1, np.zeros(word_count)
    np.maximum.at(no_concept, table.first[is_word], table.feature("no-concept probability")[is_word])
    senses = (is_word & (table.feature("sense") > 0)).nonzero()[0]
    positions, rows = expand_ranges(table.first, table.stop)
    # The rows are in order of their first word and then their concept.
    places = appended((table.first[senses] << 32) + table.concept[senses], -1)
    found = places[:-1].searchsorted(wanted := (positions << 32) + table.concept[rows])
    doubt = (places[found] == wanted) * (1 - appended(table.feature("sense probability")[senses], 0)[found])
    bounds = prefix_sums(table.stop - table.first)[:-1]
    return {
        "no-concept probability of a part": np.maximum.reduceat(no_concept[positions], bounds) * ~is_word,
        "doubt in the same sense of a part": np.maximum.reduceat(doubt, bounds) * ~is_word,
    }


def candidate_features(table: CandidateTable, batch: TextBatch, counts: LinkCounts) -> Features:
    """A column for each feature, with a row for each of the table's. The table must not be empty."""
    span, given = table.span, table.feature
    features = {name: given(name) for name in _GIVEN} | _of_names(table, batch) | _of_words(table, batch)
    features |= _of_sentence(table, batch, features["type"]) | _of_parts(table, len(batch.words))
    runs = run_hashes(batch.words.hashes, table.first, table.stop)
    # A link to one knowledge base's concept does not count against another's.
    rivals = span * (table.traits["kb"].max() + 1) + table.traits["kb"]
    linked, names = np.bincount(rivals, given("times linked"))[rivals], np.bincount(span, given("exact"))[span]
    seen = counts.times_seen(runs, linked)
    meaning = np.maximum(given("description cosine"), given("name cosine"))
    subject = _subject_cosines(table, batch, (features["acronym"] > 0) | (given("exact") * names > 1))
    in_text = group_ids((batch.words.by_text.ids[table.first] << 32) + table.concept)
    spelled_out = given("exact") * (features["acronym"] == 0)
    longer = _best_of_longer(table, [given("TF-IDF"), meaning * features["begins and ends"]], len(batch.words))
    return features | {
        "times seen": seen,
        "share linked here": (given("times linked") + 0.25) / (seen + 0.5),
        "share linked elsewhere": (linked - given("times linked")) / (seen + 1),
        "rival names": names - given("exact"),
        "in the inventory": (group_maxima(span, given("sense")) > 0) | is_never_medical(batch.context.model, runs),
        "sense lead": given("sense probability") - group_maxima(span, given("best sense probability")),
        "no-concept probability": group_maxima(span, given("no-concept probability")),
        "description lead": given("description cosine") - group_maxima(span, given("description cosine")),
        "rival links": group_maxima(span, given("times linked")) - given("times linked"),
        "best cosine": group_maxima(span, meaning),
        "best cosine of the concept": group_maxima(in_text, meaning),
        "subject cosine": subject,
        "subject cosine lead": (subject - group_maxima(span, subject)) * (subject > 0),
        "spelled out elsewhere": (np.bincount(in_text, spelled_out)[in_text] > 0) & (spelled_out == 0),
        "longer name": longer[0],
        "longer meaning": longer[1],
    }
