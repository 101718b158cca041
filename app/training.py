"""Train a topic model, a term model or a ranker on one's own corpora."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from kbgraph.api import Connection
from kbgraph.classifier.corpora import Corpus, read_corpus
from kbgraph.classifier.corpora.tasks import Task
from kbgraph.classifier.evaluation.experiment import EvidenceSource
from kbgraph.classifier.terms.model import TermModel
from kbgraph.classifier.topics.model import TopicModel
from kbgraph.common.errors import InputError
from kbgraph.common.extras import needs_extra
from kbgraph.common.progress import SILENT, Reporter
from kbgraph.linker.pipeline import Linker
from kbgraph.linker.ranking.ranker import LearnedRanker, shipped_ranker

with needs_extra("train", "Training"):
    from kbgraph.classifier.folds import assign_folds, near_duplicate_groups
    from kbgraph.classifier.linking.training import Fold, adapt
    from kbgraph.classifier.terms.training import TermTrainer
    from kbgraph.classifier.topics.training import TopicTrainer

TRAINABLE = Task.TOPICS, Task.TERMS

_RANKER_FOLDS = 3


def read_corpora(
    paths: Sequence[str | Path], task: Task | str | None = None, labels: Collection[str] | None = None
) -> list[Corpus]:
    """Corpora for one task. Without a `task`, the first one's format decides."""
    first = read_corpus(Path(paths[0]), Task(task) if task else None, labels)
    others = Task.TERMS if first.task == Task.LINKING and not task else first.task
    corpora = [first, *(read_corpus(Path(path), others, labels) for path in paths[1:])]
    for corpus in corpora:
        if not any(one.spans for one in corpus.examples):
            raise InputError(f"{corpus.path} has one class only: none of its texts has a labelled span.")
    return corpora


@contextmanager
def naming(corpus: Corpus) -> Iterator[None]:
    """The models know examples and no files, so their complaints get the file's name here."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{corpus.path}: {error}") from None


def train_ranker(
    connection: Connection, corpora: Sequence[Corpus], *, kbs: Sequence[str] | None = None, reporter: Reporter = SILENT
) -> LearnedRanker:
    """The shipped ranker, adapted to corpora whose spans have concept ids, to `save`."""
    examples = [one for corpus in corpora for one in corpus.examples]
    corpus_of = np.arange(len(corpora)).repeat([len(corpus.examples) for corpus in corpora])

    def adapted(linker: Linker) -> LearnedRanker:
        fold_of, folds = assign_folds(near_duplicate_groups([one.text for one in examples]), _RANKER_FOLDS), []
        for fold in range(_RANKER_FOLDS):
            own = [examples[row] for row in np.flatnonzero(fold_of == fold)]
            analysis, ones = connection.analyze([one.text for one in own]), np.ones(len(own))
            folds.append(Fold(linker, analysis, own, corpus_of[fold_of == fold], ones, ones > 0))
        return adapt(shipped_ranker(), linker, folds)

    with naming(corpora[0]), reporter.task(f"Training on {len(examples):,} texts"):
        return connection.with_linker(adapted, kbs=kbs)


def train(
    connection: EvidenceSource,
    corpora: Sequence[Corpus],
    *,
    kbs: Sequence[str] | None = None,
    reporter: Reporter = SILENT,
) -> TopicModel | TermModel:
    """A model of the corpora's task, to `save`. Linked mentions train a term model."""
    task = corpora[0].task
    if task not in (*TRAINABLE, Task.LINKING):
        raise InputError(f"There is no {task} model to train. Choose --task topics, terms or linking.")
    examples = [one for corpus in corpora for one in corpus.examples]
    texts = [one.text for one in examples]
    evidence = connection.evidence(texts, kbs=kbs)
    with naming(corpora[0]), reporter.task(f"Training on {len(examples):,} texts"):
        if task == Task.TOPICS:
            return TopicTrainer(evidence, examples, near_duplicate_groups(texts)).fit()
        return TermTrainer(evidence, examples).fit()
