"""Whether misspelled mentions are linked as their corrections are, and how often a right word is "corrected"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kbgraph.classifier.corpora.examples import Example, Mark
from kbgraph.classifier.evaluation.experiment import Experiment
from kbgraph.classifier.evaluation.links import BestLink, best_links
from kbgraph.classifier.evaluation.measures import percent, score_counts
from kbgraph.classifier.evaluation.report import Cell, Plot, Section, Series, Table
from kbgraph.common.errors import InputError
from kbgraph.linker.pipeline import Steps

_NOT_SPELLING = ("Grammatical", "Punctuation")
_ALL = "all"


@dataclass(frozen=True, slots=True)
class _Fix:
    """An error as typed, and where its correction stands in the corrected text."""

    mark: Mark
    start: int
    end: int


def _corrected(example: Example) -> tuple[Example, list[_Fix]]:
    text, done, fixes = "", 0, []
    for mark in sorted(example.marks, key=lambda mark: (mark.start, -mark.end, mark.label == "RealWord")):
        if mark.note and mark.start >= done and mark.label not in _NOT_SPELLING:
            text += example.text[done : mark.start]
            fixes.append(_Fix(mark, len(text), len(text) + len(mark.note)))
            text, done = text + mark.note, mark.end
    return replace(example, text=text + example.text[done:]), fixes


def _outcomes(fixes: list[_Fix], meant: list[BestLink], typed: list[BestLink]) -> list[tuple[str, bool]]:
    """For each mention of the corrected text that holds a correction: the error's kind, and whether it was linked."""
    outcomes = []
    for link in meant:
        if marks := [fix.mark for fix in fixes if link.overlaps(fix.start, fix.end)]:
            same = (one for one in typed if one.concept.id == link.concept.id)
            outcomes.append((marks[0].label, any(one.overlaps(marks[0].start, marks[-1].end) for one in same)))
    return outcomes


def _counts(outcomes: Sequence[list[tuple[str, bool]]], kind: str) -> list[list[int]]:
    linked = [[right for label, right in of_text if kind in (label, _ALL)] for of_text in outcomes]
    return [[sum(rights), len(rights)] * 2 for rights in linked if rights]


def _false_corrections(examples: Sequence[Example], typed: list[list[BestLink]]) -> Table:
    mentions = sum(map(len, typed))
    respelled = [(one, link) for one, links in zip(examples, typed, strict=True) for link in links if link.is_respelled]
    false = sum(not any(link.overlaps(*span) for span in one.spans) for one, link in respelled)
    rows = [[mentions, len(respelled), false, round(100 * false / max(mentions, 1), 2)]]
    note = "A correction is false when the corpus marks no error in the mention."
    return Table("false_corrections", "False corrections", ("Mentions", "Respelled", "False", "False %"), rows, note)


def spelling_sections(experiment: Experiment) -> list[Section]:
    examples = experiment.scored_examples()
    corrected, fixes = zip(*map(_corrected, examples), strict=True)
    if not any(fixes):
        raise InputError("No span has a correction in its note, so spelling cannot be scored.")
    meant = best_links(experiment.evidence(corrected))
    typed, plain = (best_links(experiment.evidence(examples, steps)) for steps in (Steps(), Steps(spelling=False)))
    ours, without = (list(map(_outcomes, fixes, meant, links)) for links in (typed, plain))
    rows: list[list[Cell]] = []
    shares = {}
    kinds = sorted({label for outcomes in ours for label, _ in outcomes})
    for kind in [_ALL, *kinds] if kinds else []:
        counts, baseline = np.array(_counts(ours, kind)), np.sum(_counts(without, kind), axis=0)
        score = score_counts(counts)
        rows.append([kind, int(baseline[1]), score.recall, score.low, score.high, percent(*baseline[:2])])
        shares[kind] = score.recall
    columns = "Error", "Mentions", "Linked %", "Low", "High", "Without the speller %"
    note = "Mentions of the corrected texts that hold a correction. Low and High bound the share at 95%."
    return [
        Table("spelling", "Misspelled mentions linked as their corrections are", columns, rows, note),
        _false_corrections(examples, typed),
        Plot("By kind of error", "Linked, %", "", [Series("Linked", "bars", list(shares), list(shares.values()))]),
    ]
