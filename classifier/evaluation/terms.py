"""ADEPT's experiments: the CRF against three baselines word by word, and where it goes wrong."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from kbgraph.classifier.corpora.examples import Example
from kbgraph.classifier.corpora.stop_words import is_stop_word
from kbgraph.classifier.evaluation import measures
from kbgraph.classifier.evaluation.baselines import above_best_cut, c_values, dictionary
from kbgraph.classifier.evaluation.experiment import Experiment
from kbgraph.classifier.evaluation.report import Cell, Plot, Section, Series, Table
from kbgraph.classifier.evidence import Evidence
from kbgraph.classifier.folds import experiment_folds, near_duplicate_groups, share_folds
from kbgraph.classifier.terms.model import TermModel
from kbgraph.classifier.terms.training import TermTrainer, term_labels
from kbgraph.linker.learning.arrays import Bools, Ints, covered
from kbgraph.linker.text.tokens import Tokens
from kbgraph.linker.text.words import Is

_WORDS_OF_A_KIND = 10
_MOSTLY = 0.75


def _stop_words(tokens: Tokens) -> Bools:
    written = tokens.strings(np.arange(len(tokens)), np.arange(len(tokens)) + 1)
    before = np.array(["", *written], object)[:-1]
    before[tokens.sentence_bounds[:-1]] = ""
    return np.array(list(map(is_stop_word, written, before)), np.bool_)


def _tagged(model: TermModel, evidence: Evidence) -> Bools:
    terms = model.tag(evidence)
    return covered(len(evidence.tokens), terms.first, terms.stop)


def _tag_folds(evidence: Evidence, examples: Sequence[Example], folds: Ints, own: Ints) -> Bools:
    """The tokens of these folds that a model of the other folds tags."""
    trainer, of_token = TermTrainer(evidence, examples), folds[evidence.tokens.text]
    return np.any([_tagged(trainer.fit(folds != fold), evidence) & (of_token == fold) for fold in own], axis=0)


def _cross_validate(experiment: Experiment, evidence: Evidence, gold: Bools, content: Bools) -> dict[str, Bools]:
    tokens, termhood = evidence.tokens, c_values(evidence.analysis)
    folds = experiment_folds(near_duplicate_groups(tokens.texts), len(experiment.tested), experiment.folds)
    work = partial(_tag_folds, evidence, experiment.examples, folds)
    with experiment.reporter.task("Training the term model", experiment.folds, "folds") as advance:
        crf = np.any(list(share_folds(work, experiment.folds, advance)), axis=0)
    listed, extracted = np.zeros((2, len(tokens)), np.bool_)
    for fold in range(experiment.folds):
        test = folds[tokens.text] == fold
        listed[test] = (dictionary(tokens, gold, ~test & content) & content)[test]
        extracted[test] = above_best_cut(termhood, gold, ~test & content)[test]
    return {"CRF": crf, "Dictionary": listed, "C-value": extracted}


def _scores(text: Ints, systems: dict[str, Bools], gold: Bools, content: Bools) -> Iterator[Section]:
    counts = {name: measures.binary_counts(text, marked, gold) for name, marked in systems.items()}
    scores = {name: measures.score_counts(counts[name]) for name in systems}
    rows = [
        [
            name,
            *scores[name].cells(),
            measures.percent((marked == gold).sum(), len(gold)),
            measures.matthews(marked, gold),
        ]
        for name, marked in systems.items()
    ]
    columns = "System", *measures.SCORE_COLUMNS, "Accuracy", "Matthews"
    yield Table("terms", f"Medical terms, over {len(gold):,} words", columns, rows, measures.INTERVAL_NOTE)
    if content.any():
        rest = {name: measures.binary_counts(text[content], systems[name][content], gold[content]) for name in systems}
        rest_rows = [(name, *measures.score_counts(rest[name]).cells()) for name in systems]
        yield Table("content_words", "Without stop words, as in the paper's votes", columns[:6], rest_rows)
    ours, *others = systems
    tests = [(name, *measures.paired_test(counts[ours], counts[name])) for name in others]
    note = "A two-sided paired bootstrap test, whose least possible p is 0.002."
    yield Table("paired_tests", f"{ours} against each baseline", ("Baseline", "F1 lead", "p"), tests, note)
    bars = [
        Series(measure, "bars", list(scores), [getattr(score, measure.lower()) for score in scores.values()])
        for measure in measures.SCORE_COLUMNS[:3]
    ]
    yield Plot("The systems side by side", "Per word, %", "", bars)


def _failures(forms: list[str], marked: Bools, gold: Bools) -> Iterator[Section]:
    words, word, counts = np.unique(np.array(forms, object), return_inverse=True, return_counts=True)
    extra, missed, involved = (np.bincount(word, flags) for flags in (marked & ~gold, gold & ~marked, marked | gold))
    wrong = extra + missed
    kinds = np.select([extra >= _MOSTLY * wrong, missed >= _MOSTLY * wrong], [0, 1], 2)
    worst = np.argsort(-wrong, kind="stable")[: np.count_nonzero(wrong)]
    rows: list[list[Cell]] = [
        [name, words[at], int(counts[at]), int(extra[at]), int(missed[at])]
        for kind, name in enumerate(("mostly false positive", "mostly false negative", "wrong both ways"))
        for at in worst[kinds[worst] == kind][:_WORDS_OF_A_KIND]
    ]
    yield Table("errors", "The words most often wrong", ("Kind", "Word", "Count", "Extra", "Missed"), rows)
    if involved.any():
        frequency, accuracy = np.log10(counts[involved > 0]), (1 - wrong / counts)[involved > 0]
        grid = np.linspace(frequency.min(), frequency.max(), 40)
        points = np.unique(np.column_stack([frequency, accuracy]), axis=0).T.tolist()
        line = Series("LOWESS", "line", grid.tolist(), measures.lowess(frequency, accuracy, grid).clip(0, 1).tolist())
        series = [Series("Words that are labelled or tagged", "points", *points), line]
        yield Plot("Accuracy against frequency", "log10 of the word's count", "Accuracy", series)


def term_sections(experiment: Experiment, model: TermModel | None) -> list[Section]:
    """Scores `model`, or else trains the CRF and the baselines that learn."""
    evidence = experiment.evidence(experiment.examples)
    tokens = evidence.tokens
    gold, is_word = term_labels(tokens, experiment.examples) > 0, (tokens.flags & Is.WORD) > 0
    content = is_word & ~_stop_words(tokens)
    systems = (
        {"Given model": _tagged(model, evidence)} if model else _cross_validate(experiment, evidence, gold, content)
    )
    systems["Knowledge-base matching"] = evidence.entity >= 0
    kept = is_word & experiment.scored()[tokens.text]
    systems = {name: marked[kept] for name, marked in systems.items()}
    forms = [tokens.words.forms[word] for word in tokens.word[kept & content].tolist()]
    return [
        *_scores(tokens.text[kept], systems, gold[kept], content[kept]),
        *_failures(forms, next(iter(systems.values()))[content[kept]], gold[kept & content]),
    ]
