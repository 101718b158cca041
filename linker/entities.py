"""Links become typed entities, are merged across knowledge bases, and are extended by the three span rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kbgraph.linker.learning.arrays import Bools, Ints, appended, covered
from kbgraph.linker.ranking.coherence import Link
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


def _settled(link: Link) -> Link | None:
    """A doubtful candidate that no triple supports gives way to the best that needs none."""
    mention = link.mention
    if link.chosen.needs_support and mention.how != "abbreviation" and not any(one.triples for one in link.support):
        return next((Link(mention, other) for other in mention.candidates if not other.needs_support), None)
    return link


def recognize(links: Iterable[Link]) -> list[Link]:
    """The links whose concept has a target type, in text order."""
    typed = [link for link in map(_settled, links) if link and link.chosen.concept.type]
    return sorted(typed, key=lambda link: (link.mention.first, -link.mention.stop))


def _rank(link: Link) -> tuple[int, float, int, int]:
    return link.mention.first - link.mention.stop, -link.chosen.score, -link.chosen.prior, -link.mention.first


def _belongs(link: Link, group: list[Link]) -> bool:
    mention, concept = link.mention, link.chosen.concept
    for member in group:
        other, other_concept = member.mention, member.chosen.concept
        if other_concept.kb != concept.kb:
            if (other.first, other.stop) == (mention.first, mention.stop):
                return True
            if other_concept.type == concept.type and mention.first < other.stop:
                return True
    return False


def _touches(earlier: list[Link], later: list[Link]) -> bool:
    """Only where no knowledge base sees two things, or a list typed without commas would become one entity."""
    a, b = earlier[-1], later[0]
    return (a.mention.text, a.mention.stop, a.chosen.concept.type) == (
        b.mention.text,
        b.mention.first,
        b.chosen.concept.type,
    ) and {link.chosen.concept.kb for link in earlier}.isdisjoint(link.chosen.concept.kb for link in later)


def best_of_each(links: Iterable[Link]) -> list[Link]:
    """The best link of each knowledge base, best first."""
    best: dict[str, Link] = {}
    for link in sorted(links, key=_rank):
        best.setdefault(link.chosen.concept.kb, link)
    return list(best.values())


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


def merge(links: Sequence[Link]) -> Entities:
    """Links of several knowledge bases are one entity if they share a span, or share a type and overlap or touch."""
    several = len({link.chosen.concept.kb for link in links}) > 1
    groups = _groups(links) if several else [[link] for link in links]
    first = np.array([group[0].mention.first for group in groups], np.intp)
    stop = np.array([max([link.mention.stop for link in group]) for group in groups], np.intp)
    return Entities([group if len(group) == 1 else best_of_each(group) for group in groups], first, stop, first, stop)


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
