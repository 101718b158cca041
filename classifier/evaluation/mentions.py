"""What became of each labelled mention, whatever the span that was linked. This suits partly labelled corpora too."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kbgraph.classifier.corpora.examples import NO_MENTION, UNKNOWN, Example, Mark
from kbgraph.classifier.evaluation.experiment import Experiment
from kbgraph.classifier.evaluation.links import BestLink, best_links
from kbgraph.classifier.evaluation.measures import percent, roc_area
from kbgraph.classifier.evaluation.report import Cell, Section, Table

_WITH_NONE = "with none"
_BINS = np.array([0.5, 0.7, 0.9])


@dataclass(frozen=True, slots=True)
class _Outcome:
    """`link` is the one that shares most with the mark."""

    words: str
    mark: Mark
    link: BestLink | None

    @property
    def is_right(self) -> bool:
        if self.mark.label == NO_MENTION:
            return self.link is None
        return self.link is not None and not self.link.ids.isdisjoint(map(str.upper, self.mark.ids))


def _outcomes(examples: Sequence[Example], links: Sequence[Sequence[BestLink]]) -> list[_Outcome]:
    outcomes = []
    for example, found in zip(examples, links, strict=True):
        for mark in example.marks:
            if mark.label == NO_MENTION or set(mark.ids) - {UNKNOWN}:
                shared = {link: min(link.end, mark.end) - max(link.start, mark.start) for link in found}
                best = max((link for link in found if shared[link] > 0), key=shared.__getitem__, default=None)
                outcomes.append(_Outcome(example.text[mark.start : mark.end], mark, best))
    return outcomes


def _groups(outcomes: Sequence[_Outcome]) -> dict[str, Sequence[_Outcome]]:
    concepts = [one for one in outcomes if one.mark.label != NO_MENTION]
    distinct = list({one.words.lower(): one for one in reversed(concepts)}.values())
    others = [one for one in outcomes if one.mark.label == NO_MENTION]
    return {"with a concept": concepts, "distinct phrases": distinct} | ({_WITH_NONE: others} if others else {})


def shares_right(examples: Sequence[Example], links: Sequence[Sequence[BestLink]]) -> dict[str, Cell]:
    """The percentage of each group of mentions that is right, for the links of any system."""
    return {name: _row(name, own)[2] for name, own in _groups(_outcomes(examples, links)).items()}


def _row(name: str, outcomes: Sequence[_Outcome]) -> list[Cell]:
    links = [(one.link.score, one.is_right) for one in outcomes if one.link]
    scores, right = np.array(links).reshape(-1, 2).T
    bins = np.digitize(scores, _BINS)
    gap = np.abs(np.bincount(bins, scores - right)).sum()
    shares = percent(sum(one.is_right for one in outcomes), len(outcomes)), percent(right.sum(), len(links))
    if name == _WITH_NONE:
        return [name, len(outcomes), shares[0], None, None, None]
    return [name, len(outcomes), *shares, roc_area(scores, right), percent(gap, len(links))]


def _alone(experiment: Experiment, outcomes: Sequence[_Outcome]) -> list[_Outcome]:
    """The same mentions, each as a text of its own."""
    marks = [replace(one.mark, start=0, end=len(one.words)) for one in outcomes]
    examples = [Example("", one.words, (), (mark,)) for one, mark in zip(outcomes, marks, strict=True)]
    return _outcomes(examples, best_links(experiment.evidence(examples)))


def mention_sections(
    experiment: Experiment, links: Sequence[Sequence[BestLink]], unrelated: Sequence[Sequence[BestLink]]
) -> Iterator[Section]:
    """`unrelated` are the links that the scored texts get when the graph's relations are not counted."""
    examples = experiment.scored_examples()
    outcomes, without = _outcomes(examples, links), _outcomes(examples, unrelated)
    rows = [_row(name, own) for name, own in _groups(outcomes).items()]
    columns = "Mentions", "Count", "Right %", "Precision", "ROC area of score", "Calibration error"
    note = "A mention is right if the link that overlaps it most has its concept. Precision is over those with a link."
    yield Table("mentions", "The labelled mentions", columns, rows, note)

    # Each share is of the same mentions: those that were ambiguous in either run, or linked in only one.
    pairs = [
        (one, other)
        for one, other in zip(outcomes, without, strict=True)
        if bool(one.link) != bool(other.link) or any(link and link.is_ambiguous for link in (one.link, other.link))
    ]
    if pairs:
        full, plain = zip(*pairs, strict=True)
        shares = [
            percent(sum(one.is_right for one in run), len(run)) for run in (_alone(experiment, full), plain, full)
        ]
        gained, lost = (
            sum(a.is_right and not b.is_right for a, b in order) for order in (pairs, zip(plain, full, strict=True))
        )
        headings = "Ambiguous", "Words alone %", "In the text %", "With the graph %", "Graph mends", "Graph spoils"
        note = "Mentions with several likely candidates, and the share of them that is right."
        yield Table(
            "coherence", "What context and the graph add", headings, [[len(pairs), *shares, gained, lost]], note
        )
