"""Train a topic or term model on one's own corpora."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from kbgraph.classifier.corpora import Corpus, read_corpus
from kbgraph.classifier.corpora.tasks import Task
from kbgraph.classifier.evaluation.experiment import EvidenceSource
from kbgraph.classifier.folds import near_duplicate_groups
from kbgraph.classifier.terms.model import TermModel
from kbgraph.classifier.terms.training import TermTrainer
from kbgraph.classifier.topics.model import TopicModel
from kbgraph.classifier.topics.training import TopicTrainer
from kbgraph.common.errors import InputError
from kbgraph.common.progress import SILENT, Reporter

TRAINABLE = Task.TOPICS, Task.TERMS


def read_corpora(
    paths: Sequence[str | Path], task: Task | str | None = None, labels: Collection[str] | None = None
) -> list[Corpus]:
    """Corpora for one task. Without a `task`, the first one's format decides."""
    first = read_corpus(Path(paths[0]), Task(task) if task else None, labels)
    others = Task.TERMS if first.task == Task.LINKING else first.task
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
        raise InputError(f"There is no {task} model to train. Choose --task topics or --task terms.")
    examples = [one for corpus in corpora for one in corpus.examples]
    texts = [one.text for one in examples]
    evidence = connection.evidence(texts, kbs=kbs)
    with naming(corpora[0]), reporter.task(f"Training on {len(examples):,} texts"):
        if task == Task.TOPICS:
            return TopicTrainer(evidence, examples, near_duplicate_groups(texts)).fit()
        return TermTrainer(evidence, examples).fit()
