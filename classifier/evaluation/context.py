"""Negation and experiencer, on the labelled mentions."""

from collections.abc import Sequence

import numpy as np

from kbgraph.classifier.corpora.examples import Mark
from kbgraph.classifier.evaluation.experiment import Experiment
from kbgraph.classifier.evaluation.measures import INTERVAL_NOTE, SCORE_COLUMNS, binary_counts, score_counts
from kbgraph.classifier.evaluation.report import Cell, Plot, Section, Series, Table
from kbgraph.linker.assertion import negated, of_another
from kbgraph.linker.learning.arrays import Bools

_QUESTIONS = "negated", "someone else's"


def _flags(marks: Sequence[Mark]) -> Bools:
    return np.array([(mark.negated, mark.of_another) for mark in marks], np.bool_).reshape(-1, 2).T


def _best_overlap(mark: Mark, entities: Sequence[Mark]) -> Mark:
    """A mention that no entity overlaps is neither negated nor someone else's."""
    shared = {one: min(one.end, mark.end) - max(one.start, mark.start) for one in entities}
    return max((one for one in shared if shared[one] > 0), key=shared.__getitem__, default=Mark(0, 0))


def context_sections(experiment: Experiment, entities: Sequence[Sequence[Mark]]) -> list[Section]:
    """`entities` is what `link` gave for each scored text."""
    examples = experiment.scored_examples()
    evidence = experiment.evidence(examples)
    tokens, analysis = evidence.tokens, evidence.analysis
    marks = [(text, mark) for text, one in enumerate(examples) for mark in one.marks]
    first, stop = np.array([tokens.span(text, mark.start, mark.end) for text, mark in marks]).T
    entity = evidence.entity[stop - 1]
    identity = np.where(entity >= 0, evidence.facts["concept"][entity], tokens.trait("key")[stop - 1])
    systems = {
        "labelled spans": np.array([negated(analysis, first, stop), of_another(analysis, first, identity)]),
        "found by link": _flags([_best_overlap(mark, entities[text]) for text, mark in marks]),
    }
    rows: list[list[Cell]] = []
    f1: dict[str, list[float]] = {name: [] for name in systems}
    for at, gold in enumerate(_flags([mark for _, mark in marks])):
        for name, flags in systems.items():
            score = score_counts(binary_counts(tokens.text[first], flags[at], gold))
            rows.append([_QUESTIONS[at], name, int(gold.sum()), *score.cells()])
            f1[name].append(score.f1)
    title, columns = f"Negation and experiencer, of {len(marks):,} mentions", ("Flag", "On", "Labelled", *SCORE_COLUMNS)
    bars = [Series(name, "bars", _QUESTIONS, values) for name, values in f1.items()]
    return [Table("context", title, columns, rows, INTERVAL_NOTE), Plot("F1", "%", "", bars)]
