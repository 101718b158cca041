"""Run the experiment that a corpus has labels for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version

from kbgraph.api import Connection
from kbgraph.classifier.corpora import Corpus
from kbgraph.classifier.corpora.examples import Mark
from kbgraph.classifier.corpora.tasks import Part, Task
from kbgraph.classifier.evaluation.experiment import Experiment
from kbgraph.classifier.evaluation.report import Cell, Report, Section, Table
from kbgraph.classifier.model_files import OwnModels
from kbgraph.common.errors import InputError
from kbgraph.common.extras import needs_extra
from kbgraph.common.progress import SILENT, Reporter
from kbgraph.results import Entity

with needs_extra("train", "Evaluation"):
    from kbgraph.classifier.evaluation.context import context_sections
    from kbgraph.classifier.evaluation.linking import linking_sections
    from kbgraph.classifier.evaluation.spelling import spelling_sections
    from kbgraph.classifier.evaluation.terms import term_sections
    from kbgraph.classifier.evaluation.topics import topic_sections
    from kbgraph.training import TRAINABLE, naming

_PAPERS_FOLDS = {Task.TOPICS: 10, Task.TERMS: 5}


@dataclass(frozen=True, slots=True)
class Plan:
    """With `models`, those are scored as they are. Otherwise models are cross-validated on `corpus`, helped by `also`.

    `test` is a second corpus, for models that were trained on all the rest.
    """

    corpus: Corpus
    also: Sequence[Corpus] = ()
    test: Corpus | None = None
    models: OwnModels | None = None
    folds: int | None = None
    part: Part | None = None
    ablations: bool = False
    kbs: Sequence[str] | None = None

    def __post_init__(self) -> None:
        task = self.corpus.task
        if not self.trains and (self.also or self.test or self.folds):
            raise InputError("--also, --test and --folds are for training, and nothing is trained in this evaluation.")
        if self.models and task not in TRAINABLE and not self.models.ranker:
            raise InputError(f"No model takes part in {task}. Leave the model out, or choose --task terms.")
        if self.models and task in TRAINABLE and not getattr(self.models, task):
            raise InputError(f"{self.corpus.path} is read for {task}, and the model is not a {task} model.")
        if self.ablations and task != Task.TOPICS:
            raise InputError("--ablations is for topics. The other tasks always show their baselines.")
        for corpus in filter(None, (self.corpus, self.test)):
            if not any(one.spans and one.is_in(self.scored_part) for one in corpus.examples):
                raise InputError(f"{corpus.path} has no labelled span in the part that is scored ({self.scored_part}).")
        if self.trains and (size := len(self.corpus.examples)) < self.fold_count:
            raise InputError(f"{self.corpus.path} has {size} examples, too few for {self.fold_count} folds (--folds).")

    @property
    def trains(self) -> bool:
        return self.corpus.task in TRAINABLE and self.models is None

    @property
    def fold_count(self) -> int:
        return self.folds or _PAPERS_FOLDS.get(self.corpus.task, 1)

    @property
    def scored_part(self) -> Part:
        """A corpus with a split of its own is scored on its test part."""
        return self.part or (Part.HELD_OUT if self.corpus.examples[0].part else Part.ALL)


def _as_mark(entity: Entity) -> Mark:
    another = entity.experiencer == "other"
    return Mark(entity.start, entity.end, negated=entity.negated, hypothetical=entity.hypothetical, of_another=another)


def _sections(connection: Connection, plan: Plan, experiment: Experiment, kbs: list[str]) -> list[Section]:
    models = plan.models or OwnModels()
    match plan.corpus.task:
        case Task.TOPICS:
            return topic_sections(experiment, models.topics, kbs if plan.ablations else None)
        case Task.TERMS:
            return term_sections(experiment, models.terms)
        case Task.LINKING:
            return linking_sections(experiment)
        case Task.SPELLING:
            return spelling_sections(experiment)
        case Task.CONTEXT:
            documents = connection.link_many([one.text for one in experiment.scored_examples()], kbs=plan.kbs)
            return context_sections(experiment, [list(map(_as_mark, found.entities)) for found in documents])


def _described(corpus: Corpus, part: Part = Part.ALL) -> str:
    count = sum(one.is_in(part) for one in corpus.examples)
    which = "" if part == Part.ALL else f" {part}"
    return f"{corpus.path.name}: {count:,}{which} texts" + (", model-labelled" if corpus.model_labelled else "")


def _facts(plan: Plan, kbs: list[str]) -> dict[str, Cell]:
    facts: dict[str, Cell] = {
        "corpus": _described(plan.corpus, plan.scored_part),
        "method": f"{plan.fold_count}-fold cross-validation" if plan.trains else "scored as it is, with no training",
        "also trained on": "; ".join(map(_described, plan.also)),
        "second corpus": _described(plan.test, plan.scored_part) if plan.test else None,
        "caution": "A model scores too well on texts that it was trained on." if plan.models else None,
        "knowledge bases": ", ".join(kbs) or "none",
        "kbgraph": version("kbgraph"),
    }
    return {name: value for name, value in facts.items() if value}


def _of_second_corpus(section: Section) -> Section:
    titled = replace(section, title=f"Second corpus: {section.title}")
    return replace(titled, key=f"test_{titled.key}") if isinstance(titled, Table) else titled


def evaluate(connection: Connection, plan: Plan, reporter: Reporter = SILENT) -> Report:
    """Tables and plots for the task that the plan's corpus was read for."""
    # The first use of the linker may load the starter.
    connection.evidence([], kbs=plan.kbs)
    kbs = [kb.name for kb in connection.knowledge_bases() if not plan.kbs or kb.name in plan.kbs]
    tested, also = plan.corpus.examples, [one for corpus in plan.also for one in corpus.examples]
    experiment = Experiment(connection, plan.kbs, tested, also, plan.fold_count, plan.scored_part, reporter)
    with naming(plan.corpus):
        sections = _sections(connection, plan, experiment, kbs)
        if plan.test:
            second = replace(experiment, tested=plan.test.examples, training=experiment.examples, folds=1)
            sections += map(_of_second_corpus, _sections(connection, plan, second, kbs))
    return Report(f"{plan.corpus.task.capitalize()} on {plan.corpus.path.name}", _facts(plan, kbs), sections)
