"""Disambiguation: the integer program picks the spans and concepts that score best and cohere best together."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, groupby

from kbgraph.linker.index.concepts import ConceptNode
from kbgraph.linker.index.identity import Key
from kbgraph.linker.index.relations import Relations, RelationTypes
from kbgraph.linker.mentions.table import CandidateTable
from kbgraph.linker.ranking.ranker import SEMANTIC_TYPES, Ranker
from kbgraph.linker.ranking.regions import MARGIN, POINTS, Region
from kbgraph.linker.ranking.solver import Table, solve

WINDOW = 30
"""Regions are disambiguated this many at a time, so that time grows linearly with a text's length."""

Anchors = Callable[[Collection[int]], Mapping[int, Sequence[ConceptNode]]]
"""Gives the films, towns and other concepts with no medical type that each of some texts names."""


@dataclass(frozen=True, slots=True)
class Support:
    """The relations between a chosen concept and another of the same text, and the log odds that they add."""

    concept: ConceptNode
    relations: tuple[str, ...]
    type_relations: int
    log_odds: float


def _windows(regions: Sequence[Region]) -> Iterator[list[Region]]:
    for _, of_text in groupby(regions, lambda region: region.text):
        rest = list(of_text)
        yield from (rest[low : low + WINDOW] for low in range(0, len(rest), WINDOW))


def _has_rivals(region: Region) -> bool:
    return sum(bool(rows) for _, rows in region.options) > 1


class _Window:
    """Neighbouring regions of one text, some of which have several options."""

    def __init__(
        self,
        regions: Sequence[Region],
        table: CandidateTable,
        is_ambiguous: Sequence[bool],
        anchors: Sequence[ConceptNode],
    ) -> None:
        self.is_ambiguous = is_ambiguous
        self.open = [region for region in regions if len(region.options) > 1]
        self.concept = {row: table.senses[row].concept for one in regions for _, rows in one.options for row in rows}
        settled = [self.concept[row] for one in regions if len(one.options) == 1 for row in one.options[0][1]]
        self.settled = {concept.key: concept for concept in (*settled, *anchors[:WINDOW])}

    def concepts(self) -> list[ConceptNode]:
        return [*self.settled.values(), *self.concept.values()]

    def _by_key(self, rows: Sequence[int]) -> dict[Key, ConceptNode]:
        return {(concept := self.concept[row]).key: concept for row in rows}

    def choose(self, related: RelationTypes, relations: Relations, ranker: Ranker) -> dict[int, list[Support]]:
        """The chosen rows of the open regions, each with what supports it."""
        # Most candidates are related to nothing, and need no more thought.
        neighbours = {
            row: related[concept.key]
            for row, concept in self.concept.items()
            if self.is_ambiguous[row] and concept.key in related
        }

        def weight(one: ConceptNode, other: ConceptNode) -> float:
            # A film beside its director is no disease. No labelled text has such pairs to learn a weight from.
            if one.type is None and other.type is None:
                return MARGIN / POINTS
            return max(map(ranker.relation_weight, related[one.key][other.key]))

        def bonus(rows: Sequence[int], others: Mapping[Key, ConceptNode]) -> int:
            """A second relation mostly says the same again, so the strongest counts."""
            pairs = ((row, key) for row in rows if row in neighbours for key in neighbours[row].keys() & others.keys())
            return min(
                round(POINTS * max([0, *(weight(self.concept[row], others[key]) for row, key in pairs)])), MARGIN
            )

        @cache
        def by_type(types: tuple[str, ...]) -> float:
            counts = [relations.between_types(types, other.semantic_types) for other in self.settled.values()]
            return POINTS * ranker.relation_weight(SEMANTIC_TYPES) * sum(counts) / max(len(counts), 1)

        points = []
        for region in self.open:
            # Nearly any two types are related somehow, so types only say which concept fits, not whether any does.
            rivals = [rows for _, rows in region.options if rows] if _has_rivals(region) else []
            fits = {rows: by_type(self.concept[rows[0]].semantic_types) for rows in rivals}
            best = max(fits.values(), default=0)
            points.append(
                [gain + bonus(rows, self.settled) + round(fits.get(rows, best) - best) for gain, rows in region.options]
            )
        rows_of = [[row for _, rows in region.options for row in rows] for region in self.open]
        held = list(map(self._by_key, rows_of))
        bonuses: dict[tuple[int, int], Table] = {}
        for (first, earlier), (second, later) in combinations(enumerate(self.open), 2):
            if any(
                not neighbours[row].keys().isdisjoint(held[second].keys())
                for row in rows_of[first]
                if row in neighbours
            ):
                others = [self._by_key(rows) for _, rows in later.options]
                table = [[bonus(rows, concepts) for concepts in others] for _, rows in earlier.options]
                if min(map(min, table)) < max(map(max, table)):
                    bonuses[first, second] = table
        choices = zip(self.open, solve(points, bonuses), strict=True)
        chosen = {row: self.concept[row] for region, choice in choices for row in region.options[choice][1]}
        company = (self.settled | {concept.key: concept for concept in chosen.values()}).values()
        return {
            row: [
                Support(
                    other,
                    tuple(sorted(neighbours[row][other.key])),
                    relations.between_types(concept.semantic_types, other.semantic_types),
                    weight(concept, other),
                )
                for other in company
                if other.key in neighbours.get(row, ())
            ]
            for row, concept in chosen.items()
        }


def disambiguate(
    regions: Sequence[Region], table: CandidateTable, ranker: Ranker, relations: Relations | None, anchors: Anchors
) -> dict[int, Sequence[Support]]:
    """The chosen rows, each with what supports it. Without `relations`, every region gets its best option."""
    chosen: dict[int, Sequence[Support]] = {}
    for region in regions:
        if len(region.options) == 1 or relations is None:
            chosen |= dict.fromkeys(region.options[0][1], ())
    if relations is None:
        return chosen
    contested = [window for window in _windows(regions) if any(len(region.options) > 1 for region in window)]
    named = anchors({window[0].text for window in contested if any(map(_has_rivals, window))})
    is_ambiguous = table.is_ambiguous.tolist()
    windows = [_Window(window, table, is_ambiguous, named.get(window[0].text, ())) for window in contested]
    related = relations.among({concept.key: concept for one in windows for concept in one.concepts()}.values())
    for window in windows:
        chosen |= window.choose(related, relations, ranker)
    return chosen
