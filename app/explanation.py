"""The reasons behind a result, as data on it."""

import numpy as np

from kbgraph.classifier.topics.candidates import Candidates
from kbgraph.classifier.topics.model import Svm
from kbgraph.linker.mentions.name_rules import Candidate
from kbgraph.linker.ranking.coherence import Link
from kbgraph.results import MatchExplanation, Related, Rival

_MOST_FEATURES = 5


def _rival(candidate: Candidate) -> Rival:
    concept = candidate.concept
    return Rival(concept.id, concept.name, candidate.name, candidate.kind, candidate.score, candidate.prior)


def explain_link(link: Link) -> MatchExplanation:
    losers = tuple(_rival(candidate) for candidate in link.mention.candidates if candidate is not link.chosen)
    relations = [Related(s.concept.id, s.concept.name, s.triples, s.type_relations) for s in link.support]
    relations.sort(key=lambda related: (-related.triples, -related.type_relations))
    return MatchExplanation(link.mention.how, _rival(link.chosen), losers, tuple(relations))


def topic_features(svm: Svm, candidates: Candidates) -> list[tuple[tuple[str, float], ...]]:
    """For each candidate string, the features that moved its log odds most from an average candidate's."""
    names, parts = [*svm.numbers, *svm.categories.features], svm.contributions(candidates).T.round(2)
    strongest = np.argsort(-np.abs(parts), axis=1, kind="stable")[:, :_MOST_FEATURES]
    return [
        tuple((names[column], row[column]) for column in columns if row[column])
        for row, columns in zip(parts.tolist(), strongest.tolist(), strict=True)
    ]
