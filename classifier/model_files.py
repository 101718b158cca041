"""Opens the models that a user names, whichever kind each is."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from kbgraph.classifier.terms.model import TermModel, shipped_term_model
from kbgraph.classifier.topics.model import TopicModel, shipped_topic_model
from kbgraph.common.errors import ModelError
from kbgraph.linker.learning.model_file import read_model
from kbgraph.linker.ranking.ranker import LearnedRanker

ModelPaths = str | Path | Iterable[str | Path] | None


@dataclass(frozen=True, slots=True)
class OwnModels:
    """None stands for the shipped model."""

    topics: TopicModel | None = None
    terms: TermModel | None = None
    ranker: LearnedRanker | None = None


def shipped_models() -> OwnModels:
    return OwnModels(shipped_topic_model(), shipped_term_model())


def open_models(paths: ModelPaths) -> OwnModels:
    by_kind: dict[str, Path] = {}
    for given in [paths] if isinstance(paths, str | Path) else paths or ():
        path = Path(given).expanduser()
        kind = read_model(path, "topics", "terms", "ranker")[0]["kind"]
        if by_kind.setdefault(kind, path) != path:
            raise ModelError(f"{by_kind[kind]} and {path} are both {kind} models. Give at most one of each kind.")
    return OwnModels(
        TopicModel.load(by_kind["topics"]) if "topics" in by_kind else None,
        TermModel.load(by_kind["terms"]) if "terms" in by_kind else None,
        LearnedRanker.load(by_kind["ranker"]) if "ranker" in by_kind else None,
    )
