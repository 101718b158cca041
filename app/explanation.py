"""The reasons behind a result, as data on it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from kbgraph.classifier.topics.model import Topics
from kbgraph.clues import Clues
from kbgraph.linker.ranking.links import Link, Ranking
from kbgraph.results import MatchExplanation, Related, Rival
from kbgraph.results.reasons import link_reasons

_MOST_FEATURES, _MOST_LOSERS = 5, 7


def _rival(link: Link, ranking: Ranking) -> Rival:
    concept, sense = link.concept, link.sense
    return Rival(concept.id, concept.name, sense.name, sense.kind, link.score, float(ranking.priors[link.row]))


def explain_links(links: Sequence[Link], ranking: Ranking, clues: Clues) -> list[MatchExplanation]:
    """The losers are the other concepts that the table has for the same words."""
    rows = [ranking.rows_on(link.first, link.stop) for link in links]
    rivals = iter(ranking.links(list(chain.from_iterable(rows))))
    return [_explained(link, islice(rivals, len(own)), ranking, clues) for link, own in zip(links, rows, strict=True)]


def _explained(link: Link, rivals: Iterable[Link], ranking: Ranking, clues: Clues) -> MatchExplanation:
    best = {link.concept.id: link}
    for rival in rivals:
        best.setdefault(rival.concept.id, rival)
    winner, *losers = (_rival(one, ranking) for one in best.values())
    relations = [
        Related(one.concept.id, one.concept.name, len(one.relations), one.type_relations, one.relations)
        for one in sorted(link.support, key=lambda one: -one.log_odds)
    ]
    why = MatchExplanation(link.how, winner, tuple(losers[:_MOST_LOSERS]), tuple(relations), clues.get(link.row, ()))
    return replace(why, reasons=tuple(link_reasons(why)))


def topic_features(topics: Topics) -> list[tuple[tuple[str, float], ...]]:
    """For each candidate string, the features that moved its log odds most from an average candidate's."""
    names, parts = topics.features, topics.contributions.T.round(2)
    strongest = np.argsort(-np.abs(parts), axis=1, kind="stable")[:, :_MOST_FEATURES]
    return [
        tuple((names[column], row[column]) for column in columns if row[column])
        for row, columns in zip(parts.tolist(), strongest.tolist(), strict=True)
    ]
