"""Links are merged across knowledge bases into entities, which are extended by the three span rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kbgraph.linker.index.concepts import ConceptNode, Sense
from kbgraph.linker.index.identity import Identities, Twins, with_codes_of
from kbgraph.linker.learning.arrays import Bools, Ints, appended, covered
from kbgraph.linker.ranking.links import Link
from kbgraph.linker.text.analysis import Analysis, Tag
from kbgraph.linker.text.english import Listed
from kbgraph.linker.text.words import Is, listed_in

_GENERIC_HEADS = listed_in("generic_heads")
_NOT_MODIFIERS = listed_in("not_modifiers")
_MOST_MODIFIERS = 4


@dataclass(frozen=True, slots=True)
class Entities:
    """A row for each entity of a batch, in order. Its links, best first, cover the tokens `first` up to `stop`.

    The span rules widen that to `wide_first` and `wide_stop`.
    """

    links: Sequence[Sequence[Link]]
    first: Ints
    stop: Ints
    wide_first: Ints
    wide_stop: Ints

    def __len__(self) -> int:
        return len(self.links)


def _belongs(link: Link, group: list[Link]) -> bool:
    for other in group:
        if other.concept.kb != link.concept.kb:
            if (other.first, other.stop) == (link.first, link.stop):
                return True
            if other.concept.type == link.concept.type and link.first < other.stop:
                return True
    return False


def _touches(earlier: list[Link], later: list[Link]) -> bool:
    """Only where no knowledge base sees two things, or a list typed without commas would become one entity."""
    a, b = earlier[-1], later[0]
    adjacent = (a.text, a.stop, a.concept.type) == (b.text, b.first, b.concept.type)
    return adjacent and {link.concept.kb for link in earlier}.isdisjoint(link.concept.kb for link in later)


def _groups(links: Sequence[Link]) -> list[list[Link]]:
    overlapping: list[list[Link]] = []
    for link in links:
        for group in reversed(overlapping[-3:]):
            if _belongs(link, group):
                group.append(link)
                break
        else:
            overlapping.append([link])
    groups = overlapping[:1]
    for group in overlapping[1:]:
        if _touches(groups[-1], group):
            groups[-1] += group
        else:
            groups.append(group)
    return groups


def _same_concepts(concept: ConceptNode, twins: Twins, identities: Identities) -> list[ConceptNode]:
    """The concept with all that its twins know, and then those of them that have other ids."""
    same = [twin for twin in twins[concept.key] if twin.kb not in identities.own]
    return [with_codes_of(concept, same), *(twin for twin in same if twin.id != concept.id)]


def _concepts_of(group: Sequence[Link], same: Sequence[ConceptNode]) -> list[Link]:
    """One link for each knowledge base. `same` stands for the first link's concept."""
    best, *others = group
    links: dict[str, Link] = {}
    for concept in same:
        if concept.kb not in links:
            links[concept.kb] = (
                best if concept is best.concept else best._replace(sense=Sense(concept, *best.sense[1:]))
            )
    for other in sorted(others, key=lambda link: -link.score):
        if other.concept.kb not in links:
            links[other.concept.kb] = other._replace(score=min(other.score, best.score))
    return list(links.values())


def merge(links: Sequence[Link], identities: Identities) -> Entities:
    """Links of several knowledge bases are one entity if they share a span, or share a type and overlap or touch."""
    links = sorted(links, key=lambda link: (link.first, -link.stop))
    groups = _groups(links) if len(identities.precedence) > 1 else [[link] for link in links]
    first = np.array([group[0].first for group in groups], np.intp)
    stop = np.array([max([link.stop for link in group]) for group in groups], np.intp)
    if len(identities.precedence) > 1:
        # The first id does not change when a later knowledge base is loaded.
        for group in groups:
            group.sort(key=lambda link: (identities.precedence[link.concept.kb], -link.score))
        concepts = {(concept := group[0].concept).key: concept for group in groups}
        twins = identities.twins(concepts.values())
        same = {key: _same_concepts(concept, twins, identities) for key, concept in concepts.items()}
        groups = [_concepts_of(group, same[group[0].concept.key]) for group in groups]
    return Entities(groups, first, stop, first, stop)


def extend_spans(entities: Entities, analysis: Analysis) -> Entities:
    """Take in adjectives and modifiers before, a generic word right after, and an acronym right after."""
    tokens = analysis.tokens
    flags, key, size = tokens.flags, tokens.trait("key"), len(tokens)
    free = ~covered(size, entities.first, entities.stop)
    continues = np.ones(size + 1, np.bool_)
    continues[tokens.sentence_bounds] = False
    letters = (flags & Is.LETTERS) > 0
    hyphen = (
        ((flags & Is.JOINER) > 0) & tokens.touches & tokens.shifted(tokens.touches, 1) & tokens.shifted(letters, -1)
    )
    unlisted = (tokens.words.english["listed"][tokens.word] & Listed.EVERYDAY) == 0
    modifier = letters & (
        analysis.tagged(Tag.ADJ) | (analysis.tagged(Tag.NOUN) & unlisted & (tokens.trait("length") > 3))
    )
    modifier = ((modifier & ~_NOT_MODIFIERS(key)) | hyphen | tokens.shifted(hyphen, 1)) & free & continues[1:]
    position = np.arange(size + 1)
    run_start = np.maximum.accumulate(position * np.concatenate([[True], ~modifier]))
    first = np.maximum(run_start[entities.first], entities.first - _MOST_MODIFIERS)
    first += appended(hyphen, False)[first]

    def follows(marked: Bools) -> Bools:
        return appended(marked, False) & continues

    stop = entities.stop + follows(_GENERIC_HEADS(key) & free)[entities.stop]
    acronym = ((flags & Is.CAPITALS) > 0) & unlisted & (tokens.trait("length") <= 6)
    bracketed = ((flags & Is.OPENING) > 0) & tokens.shifted(acronym, 1) & tokens.shifted((flags & Is.CLOSING) > 0, 2)
    stop = (
        stop
        + 3 * follows(bracketed)[stop]
        + follows(acronym & free & ~tokens.shifted((flags & Is.CAPITALS) > 0, -1))[stop]
    )
    return replace(entities, wide_first=first, wide_stop=stop)
