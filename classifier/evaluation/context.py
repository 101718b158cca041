"""Negation, hypotheticals and experiencer, on the labelled mentions."""

from collections.abc import Sequence

import numpy as np

from kbgraph.classifier.corpora.examples import Mark
from kbgraph.classifier.evaluation.experiment import Experiment
from kbgraph.classifier.evaluation.measures import INTERVAL_NOTE, SCORE_COLUMNS, binary_counts, percent, score_counts
from kbgraph.classifier.evaluation.report import Cell, Plot, Section, Series, Table
from kbgraph.linker.learning.arrays import Bools

_FLAGS = "negated", "hypothetical", "someone else's"


def _flags(marks: Sequence[Mark]) -> Bools:
    return np.array([(mark.negated, mark.hypothetical, mark.of_another) for mark in marks], np.bool_).reshape(-1, 3).T


def _best_overlap(mark: Mark, entities: Sequence[Mark]) -> Mark:
    """A mention that no entity overlaps has no flag."""
    shared = {one: min(one.end, mark.end) - max(one.start, mark.start) for one in entities}
    return max((one for one in shared if shared[one] > 0), key=shared.__getitem__, default=Mark(0, 0))


def context_sections(experiment: Experiment, entities: Sequence[Sequence[Mark]]) -> list[Section]:
    """`entities` is what `link` gave for each scored text. Only the flags that the corpus has are scored."""
    examples = experiment.scored_examples()
    evidence = experiment.evidence(examples)
    tokens = evidence.tokens
    spans = [
        (text, mark, tokens.span(text, mark.start, mark.end)) for text, one in enumerate(examples) for mark in one.marks
    ]
    marks = [(text, mark) for text, mark, (first, stop) in spans if first < stop]
    first = np.array([first for _, _, (first, stop) in spans if first < stop])
    gold = _flags([mark for _, mark in marks])
    labelled = np.flatnonzero(gold.any(axis=1)) if gold.any() else np.arange(len(_FLAGS))
    systems = {
        "labelled spans": np.array(evidence.assertions.of(first)),
        "found by link": _flags([_best_overlap(mark, entities[text]) for text, mark in marks]),
    }
    rows: list[list[Cell]] = []
    f1: dict[str, list[float]] = {name: [] for name in systems}
    for at in labelled:
        for name, flags in systems.items():
            score = score_counts(binary_counts(tokens.text[first], flags[at], gold[at]))
            right = percent((flags[at] == gold[at]).sum(), len(marks))
            rows.append([_FLAGS[at], name, int(gold[at].sum()), *score.cells(), right])
            f1[name].append(score.f1)
    title, columns = f"Assertions, of {len(marks):,} mentions", ("Flag", "On", "Labelled", *SCORE_COLUMNS, "Accuracy")
    bars = [Series(name, "bars", [_FLAGS[at] for at in labelled], values) for name, values in f1.items()]
    return [Table("context", title, columns, rows, INTERVAL_NOTE), Plot("F1", "%", "", bars)]
