"""Disambiguation: each mention gets the candidate that, with its prior, coheres best with the rest of its text."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby

from kbgraph.cypher.graph import Graph
from kbgraph.linker.index.names import Concept, NameIndex
from kbgraph.linker.mentions.matching import Mention
from kbgraph.linker.mentions.name_rules import Candidate
from kbgraph.linker.ranking.solver import Table, solve

WINDOW = 30
"""Mentions are disambiguated this many at a time, so that time grows linearly with a text's length."""


@dataclass(frozen=True, slots=True)
class Points:
    """What the disambiguator earns for a triple, a Semantic Network relation, and a unit of prior."""

    triple: int = 60
    type_relation: int = 1
    prior: int = 1


@dataclass(frozen=True, slots=True)
class Support:
    """The relations between a chosen concept and another that was chosen in the same text."""

    concept: Concept
    triples: int
    type_relations: int


@dataclass(frozen=True, slots=True)
class Link:
    """A mention and its chosen candidate. `support` is empty where there was no doubt."""

    mention: Mention
    chosen: Candidate
    support: Sequence[Support] = ()


class SemanticNetwork:
    """Counts the relations between semantic types. The counts are read when they are first needed."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.relations = lru_cache(maxsize=1 << 14)(self._relations)

    @property
    def is_read(self) -> bool:
        return "_counts" in vars(self)

    @cached_property
    def _counts(self) -> Mapping[tuple[str, str], int]:
        return {(subject, object_): count for subject, object_, count in self._graph.run("link/type_relations")[0][0]}

    def _relations(self, first: tuple[str, ...], second: tuple[str, ...]) -> int:
        """Between the two best-related types, so that a concept gains nothing from having many."""
        counts = (self._counts.get((a, b), 0) + self._counts.get((b, a), 0) for a in first for b in second)
        return max(counts, default=0)


def _windows(mentions: Sequence[Mention]) -> Iterator[list[Mention]]:
    for _, of_text in groupby(mentions, lambda mention: mention.text):
        rest = list(of_text)
        yield from (rest[low : low + WINDOW] for low in range(0, len(rest), WINDOW))


def _signature(mention: Mention) -> tuple[str, ...]:
    return tuple([candidate.concept.id for candidate in mention.candidates])


def _is_doubtful(mention: Mention) -> bool:
    return len(mention.candidates) > 1 or mention.candidates[0].needs_support


def _distinct(candidates: Sequence[Candidate], triples: Mapping[tuple[str, str], int]) -> Sequence[Candidate]:
    """Rivals that are related, as a drug and its salt are, are one meaning, and its likelier form stands for it."""
    kept: list[Candidate] = []
    for candidate in candidates:
        concept = candidate.concept
        if not any(one.concept.type == concept.type and (one.concept.id, concept.id) in triples for one in kept):
            kept.append(candidate)
    return kept


def _choose(
    options: Sequence[Sequence[Candidate]], bonus: Callable[[Concept, Concept], int], prior: int
) -> list[Concept]:
    open_ = [candidates for candidates in options if len(candidates) > 1]
    settled = [candidates[0].concept for candidates in options if len(candidates) == 1]
    points = [
        [prior * one.prior + sum([bonus(one.concept, other) for other in settled]) for one in candidates]
        for candidates in open_
    ]
    bonuses: dict[tuple[int, int], Table] = {}
    for second, later in enumerate(open_):
        for first, earlier in enumerate(open_[:second]):
            table = [[bonus(a.concept, b.concept) for b in later] for a in earlier]
            if min(map(min, table)) < max(map(max, table)):
                bonuses[first, second] = table
    choices = iter(solve(points, bonuses))
    return [candidates[next(choices) if len(candidates) > 1 else 0].concept for candidates in options]


def disambiguate(
    mentions: Sequence[Mention], index: NameIndex, network: SemanticNetwork, points: Points | None
) -> list[Link]:
    """One link for each mention. A name that repeats within a window keeps one sense."""
    if points is None:
        return [Link(mention, mention.candidates[0]) for mention in mentions]
    windows = [(window, [_signature(mention) for mention in window]) for window in _windows(mentions)]
    contested = [any(map(_is_doubtful, window)) and len(set(signatures)) > 1 for window, signatures in windows]
    ids = {
        id_ for (_, signatures), asks in zip(windows, contested, strict=True) if asks for s in signatures for id_ in s
    }
    triples = index.relation_counts(ids) if ids else Counter()

    def relations(first: Concept, second: Concept) -> tuple[int, int]:
        return triples.get((first.id, second.id), 0), network.relations(first.semantic_types, second.semantic_types)

    def bonus(first: Concept, second: Concept) -> int:
        direct, by_type = relations(first, second)
        # Two names of one concept confirm each other as a triple would.
        return points.triple * (direct + (first.id == second.id)) + points.type_relation * by_type

    links = []
    for (window, signatures), asks in zip(windows, contested, strict=True):
        if not asks:
            links += [Link(mention, mention.candidates[0]) for mention in window]
            continue
        options = {ids: _distinct(mention.candidates, triples) for ids, mention in zip(signatures, window, strict=True)}
        chosen = dict(zip(options, _choose(list(options.values()), bonus, points.prior), strict=True))
        for mention, signature in zip(window, signatures, strict=True):
            concept = chosen[signature]
            support: list[Support] = []
            if _is_doubtful(mention):
                others = {other.id: other for other in chosen.values() if other.id != concept.id}.values()
                support = [Support(other, *counts) for other in others if any(counts := relations(concept, other))]
            links.append(Link(mention, mention.candidates[signature.index(concept.id)], support))
    return links
