"""The named features that the ranker judges a candidate by: its match, its prior, its sentence and its rivals."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from kbgraph.common.normalise import WORD, fold, name_key
from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.linker.index.concepts import Sense
from kbgraph.linker.index.lexicon import KIND_RANKS
from kbgraph.linker.index.name_filter import run_hashes
from kbgraph.linker.learning.arrays import (
    Column,
    Floats,
    expand_ranges,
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

_TYPE_COLUMNS: dict[str | None, int] = {name: column for column, name in enumerate(ENTITY_TYPES)} | {None: -1}
_INNER_CAPITAL = re.compile(r"\w[A-Z]|[A-Z]-?\d|[A-Z]\.[A-Z]")
_GIVEN = (
    *("exact", "full-text", "TF-IDF", "sense", "sense probability", "sense prior", "sense cosine", "sense clues"),
    *("prototype cosine", "name cosine", "times linked"),
)
_name_key = lru_cache(maxsize=1 << 14)(name_key)


@lru_cache(maxsize=1 << 14)
def is_acronym(name: str) -> bool:
    """Short, unspaced and capitalised inside: "COPD", "CoQ10", "T3", and symbols such as "Mg"."""
    return len(name) <= 2 or (len(name) <= 8 and " " not in name and _INNER_CAPITAL.search(name) is not None)


def _letters(text: str) -> str:
    return "".join(fold(word) for word in WORD.findall(text)).replace("'", "")


def _likeness(typed: str, name: str) -> int:
    """3 if the words are the acronym, 2 if only the case differs, 1 for a plural, and 0 as "aid" is to AIDS."""
    ending = _letters(typed).removeprefix(_letters(name))
    return 3 if typed == name else 2 if not ending else int(ending == "s")


def _of_sense(sense: Sense) -> tuple[int, bool, int, bool, int]:
    concept = sense.concept
    # "Cold" is the own label of "Cold (disease)".
    kind = 0 if concept.name.partition(" (")[0] == sense.name else KIND_RANKS[sense.kind]
    is_heading = concept.id.startswith("MESH:D")
    return kind, is_acronym(sense.name), _TYPE_COLUMNS[concept.type], is_heading, min(len(concept.xrefs), 6)


def _of_names(table: CandidateTable, batch: TextBatch) -> Features:
    """Standing is compared with the span's other rows, as a knowledge base may give no concept any."""
    described = np.array(list(map(_of_sense, table.senses)), np.intp)
    kind, acronym, type_, is_heading, xrefs = described.T
    acronym = acronym * table.feature("exact")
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


def _of_words(table: CandidateTable, batch: TextBatch) -> Features:
    first, stop, tokens, words = table.first, table.stop, batch.tokens, batch.words
    low, high = batch.token_spans(first, stop)
    capitals, listed = (batch.flags & Is.CAPITALS) > 0, batch.english["listed"][first]
    text_first, text_stop = words.by_text.first[first], words.by_text.stop[first]
    shouted = prefix_sums(capitals)
    return {
        "words": stop - first,
        "characters": tokens.plain_end[high - 1] - tokens.plain_start[low],
        "respelled": range_sums(words.respelled.astype(np.intp), first, stop),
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
        "inside before": tokens.shifted(context.inside - context.ends, -1)[first],
        "inside after": tokens.shifted(context.inside - context.begins, 1)[stop - 1],
        "type probability": np.bincount(rows, context.types[positions, types[rows]]) / (inside + 1e-6),
    }


def _subject_cosines(table: CandidateTable, batch: TextBatch, asked: Column) -> Floats:
    """How close each asked row's concept is to the words around it, going by its name. This needs no examples."""
    rows, found = np.flatnonzero(asked), np.zeros(len(table))
    if len(rows):
        names = batch.context.model.vectors.phrase_contexts(
            [_name_key(table.senses[row].concept.name) for row in rows.tolist()]
        )
        found[rows] = 1 + cosines(surroundings(batch, table.first[rows], table.stop[rows]), names)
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


def candidate_features(table: CandidateTable, batch: TextBatch, counts: LinkCounts) -> Features:
    """A column for each feature, with a row for each of the table's. The table must not be empty."""
    span, given = table.span, table.feature
    features = {name: given(name) for name in _GIVEN} | _of_names(table, batch) | _of_words(table, batch)
    features |= _of_sentence(table, batch, features["type"])
    runs = run_hashes(batch.words.hashes, table.first, table.stop)
    # A link to one knowledge base's concept does not count against another's.
    kbs, kb = np.unique([sense.concept.kb for sense in table.senses], return_inverse=True)
    rivals = span * len(kbs) + kb
    linked, names = np.bincount(rivals, given("times linked"))[rivals], np.bincount(span, given("exact"))[span]
    seen = counts.times_seen(runs, linked)
    meaning = np.maximum(given("prototype cosine"), given("name cosine"))
    subject = _subject_cosines(table, batch, (features["acronym"] > 0) | (given("exact") * names > 1))
    concept = np.unique([sense.concept.id for sense in table.senses], return_inverse=True)[1]
    in_text = np.unique(batch.words.by_text.ids[table.first] * len(table) + concept, return_inverse=True)[1]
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
        "prototype lead": given("prototype cosine") - group_maxima(span, given("prototype cosine")),
        "prototype margin": given("prototype cosine") - given("second prototype cosine"),
        "name cosine lead": given("name cosine") - group_maxima(span, given("name cosine")),
        "best cosine": group_maxima(span, meaning),
        "best cosine of the concept": group_maxima(in_text, meaning),
        "subject cosine": subject,
        "subject cosine lead": (subject - group_maxima(span, subject)) * (subject > 0),
        "spelled out elsewhere": (np.bincount(in_text, spelled_out)[in_text] > 0) & (spelled_out == 0),
        "longer name": longer[0],
        "longer meaning": longer[1],
    }
