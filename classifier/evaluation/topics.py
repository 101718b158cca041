"""Kmap's experiments: topics by exact and partial match, the ablations, and the classifier's own measures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_curve

from kbgraph.classifier.corpora.examples import Example
from kbgraph.classifier.evaluation.cross_validation import Prediction, cross_validate, predict
from kbgraph.classifier.evaluation.experiment import Experiment
from kbgraph.classifier.evaluation.measures import INTERVAL_NOTE, binary_counts, percent, roc_area, score_counts
from kbgraph.classifier.evaluation.report import Cell, Plot, Section, Series, Table
from kbgraph.classifier.evaluation.topic_scores import score_topics
from kbgraph.classifier.evidence import Evidence
from kbgraph.classifier.topics.candidates import propose
from kbgraph.classifier.topics.layout import lay_out
from kbgraph.classifier.topics.model import TopicModel
from kbgraph.classifier.topics.training import DEFAULT, PAPER, Recipe, TopicTrainer
from kbgraph.linker.learning.arrays import Bools, Column, Floats
from kbgraph.linker.pipeline import Steps

Run = list[Prediction]
"""A prediction for each scored question."""

_RECIPES = {"Default": DEFAULT, "Paper's configuration": PAPER}
_BINS = np.array([0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1])


def _run(experiment: Experiment, evidence: Evidence, name: str, system: Recipe | TopicModel) -> Run:
    examples, scored = experiment.examples, np.flatnonzero(experiment.scored()).tolist()
    if isinstance(system, TopicModel):
        return list(predict(system, TopicTrainer(evidence, examples, np.arange(0)), evidence, scored).values())
    with experiment.reporter.task(f"Training: {name}", experiment.folds, "folds") as advance:
        predictions = cross_validate(evidence, examples, len(experiment.tested), experiment.folds, system, advance)
    return [predictions[text] for text in scored]


def _ablations(experiment: Experiment, kbs: Sequence[str]) -> Iterator[tuple[str, Evidence]]:
    for kb in kbs if len(kbs) > 1 else ():
        yield f"{kb} alone", replace(experiment, kbs=[kb]).evidence(experiment.examples)
    yield "no span rules", experiment.evidence(experiment.examples, Steps(span_rules=False))
    yield "no disambiguator", experiment.evidence(experiment.examples, Steps(relations=False))


def _topic_rows(name: str, examples: Sequence[Example], run: Run) -> Iterator[list[Cell]]:
    for match in ("exact", "partial") if examples else ():
        score = score_topics(examples, [prediction.spans for prediction in run], partial=match == "partial")
        yield [name, match, *score.cells()]


def _candidates(run: Run) -> tuple[Floats, Bools, Bools]:
    """The score, label and verdict of every candidate."""
    return (
        np.array([score for one in run for score in one.scores], np.float64),
        np.array([label for one in run for label in one.labels], np.bool_),
        np.array([chosen for one in run for chosen in one.chosen], np.bool_),
    )


def _per_entity(runs: dict[str, Run]) -> Iterator[Section]:
    rows, curves = [], []
    for name, run in runs.items():
        scores, labels, chosen = _candidates(run)
        if (area := roc_area(scores, labels)) is not None:
            text = np.repeat(np.arange(len(run)), [len(one.scores) for one in run])
            rows.append([name, len(scores), *score_counts(binary_counts(text, chosen, labels)).cells()[:3], area])
            curves.append(Series(name, "line", *(rates.tolist() for rates in roc_curve(labels, scores)[:2])))
    note = "In the paper's configuration a candidate is right if it overlaps a topic; otherwise, if it equals one."
    columns = "System", "Candidates", "Precision", "Recall", "F1", "ROC area"
    yield Table("entities", "Per candidate entity", columns, rows, note)
    curves.append(Series("Chance", "guide", [0, 1], [0, 1]))
    yield Plot("ROC curve of the topic score", "False positive rate", "True positive rate", curves)


def _calibration(run: Run) -> Iterator[Section]:
    scores, labels, chosen = _candidates(run)
    bins = np.digitize(scores, _BINS[1:-1])
    rows: list[list[Cell]] = []
    errors: list[list[Cell]] = []
    for name, among in (("all candidates", np.ones_like(chosen)), ("chosen topics", chosen)):
        gap = sum(abs((scores - labels)[among & (bins == at)].sum()) for at in np.unique(bins))
        brier = round(float(((scores - labels)[among] ** 2).mean()), 3) if among.any() else None
        errors.append([name, int(among.sum()), percent(gap, among.sum()), brier])
    points = [(scores[bins == at].mean(), labels[bins == at].mean()) for at in np.unique(bins)]
    for at, (mean, share) in zip(np.unique(bins), points, strict=True):
        rows.append(
            [f"{_BINS[at]:g} to {_BINS[at + 1]:g}", int((bins == at).sum()), percent(mean, 1), percent(share, 1)]
        )
    yield Table("calibration", "Calibration of topic_score", ("Score", "Candidates", "Expected %", "Topics %"), rows)
    note = "The calibration error is the mean gap between the expected and the real share of topics, in points."
    columns = "Among", "Count", "Calibration error", "Brier score"
    yield Table("calibration_error", "Calibration in sum", columns, errors, note)
    line = Series("Measured", "line", [x for x, _ in points], [y for _, y in points])
    yield Plot("Reliability", "topic_score", "Share that are topics", [line, Series("Ideal", "guide", [0, 1], [0, 1])])


def _correlation(values: Column, labels: Bools) -> float:
    return round(float(np.corrcoef(values, labels)[0, 1]), 2) if values.std() > 1e-9 and labels.std() else 0.0


def _strongest_value(values: Column, labels: Bools) -> Bools:
    value, counts = np.unique(values, return_inverse=True, return_counts=True)[1:]
    excess = np.bincount(value, labels) - counts * labels.mean()
    strongest: Bools = value == np.argmax(excess**2 / np.maximum(counts * (len(value) - counts), 1))
    return strongest


def _correlations(experiment: Experiment, evidence: Evidence) -> Iterator[Section]:
    candidates = propose(evidence, lay_out(evidence), None)
    kept = experiment.scored()[candidates.text]
    if not kept.any():
        return
    labels = TopicTrainer(evidence, experiment.examples, np.arange(0), PAPER).labels(candidates)[kept]
    found = {name: _correlation(values[kept], labels) for name, values in candidates.numbers.items()}
    for name, values in candidates.categories.items():
        found[name] = _correlation(_strongest_value(values[kept], labels), labels)
    rows = sorted(found.items(), key=lambda row: -abs(row[1]))
    note = "With overlapping a topic, as in the paper. A feature with many values shows its strongest one."
    yield Table("correlations", "Each feature's correlation", ("Feature", "Pearson"), rows, note)
    bars = Series("Pearson", "bars", [name for name, _ in rows], [value for _, value in rows])
    yield Plot("Each feature's correlation", "Pearson correlation", "", [bars])


def topic_sections(experiment: Experiment, model: TopicModel | None, ablated: Sequence[str] | None) -> list[Section]:
    """Scores `model`, or else trains both configurations. `ablated` names the knowledge bases for the ablations."""
    systems: dict[str, Recipe | TopicModel] = {"Given model": model} if model else {**_RECIPES}
    evidence, examples = experiment.evidence(experiment.examples), experiment.scored_examples()
    runs = {name: _run(experiment, evidence, name, system) for name, system in systems.items()}
    rows = [row for name, run in runs.items() for row in _topic_rows(name, examples, run)]
    for change, other in _ablations(experiment, ablated) if ablated is not None else ():
        for name, system in systems.items():
            rows += _topic_rows(f"{name}, {change}", examples, _run(experiment, other, f"{name}, {change}", system))
    several = [at for at, one in enumerate(examples) if len(one.strings()) > 1]
    several_rows = [
        row
        for name, run in runs.items()
        for row in _topic_rows(name, [examples[at] for at in several], [run[at] for at in several])
    ]
    columns = "System", "Match", "Precision", "Recall", "F1", "Low", "High"
    return [
        Table("topics", "Topics", columns, rows, INTERVAL_NOTE),
        Table("multi_topic", f"The {len(several):,} questions with several topics", columns, several_rows),
        *_per_entity(runs),
        *_calibration(next(iter(runs.values()))),
        *_correlations(experiment, evidence),
    ]
