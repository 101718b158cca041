"""One term's candidates. They are the rows of the table that `link` makes for it, so the two cannot disagree."""

from collections.abc import Iterator
from dataclasses import dataclass

from kbgraph.common.errors import InputError
from kbgraph.common.normalise import name_key
from kbgraph.linker.index.concepts import Sense
from kbgraph.linker.index.name_filter import LONGEST_NAME
from kbgraph.linker.index.names import bag_of, mismatch
from kbgraph.linker.pipeline import Linked, Linker
from kbgraph.linker.ranking.links import LINK_THRESHOLD, Link
from kbgraph.linker.text.analysis import Analyzer

_HITS = 50
_HOW = {
    "exact": "exact, after normalising",
    "respelled": "exact, once respelled",
    "full-text": "its words in another order, or less one",
    "sense": "a sense of this abbreviation or word",
    "meaning": "close in meaning",
    "learned": "linked so in labelled texts",
}


@dataclass(frozen=True, slots=True)
class Match:
    """`score` is the probability that the link is right, and `prior` is that before the graph's relations count.

    `similarity` is the TF-IDF cosine of the term and `matched_name`. `link` gives the matches that are `usable`.
    """

    id: str
    kb: str
    name: str
    type: str | None
    matched_name: str
    kind: str
    score: float
    prior: float
    usable: bool
    reason: str
    similarity: float


def _match(sense: Sense, score: float, prior: float, usable: bool, reason: str, cosines: dict[str, float]) -> Match:
    concept = sense.concept
    facts = concept.id, concept.kb, concept.name, concept.type, sense.name, sense.kind
    return Match(*facts, score, prior, usable, reason, cosines.get(name_key(sense.name), 0.0))


def _refusal(link: Link) -> str:
    if link.concept.type is None:
        return "blocked by your own terms" if link.sense.blocks else "not medical, so context only"
    return (
        "unlikely without more context" if link.score < LINK_THRESHOLD else "another reading of the words is likelier"
    )


def _table_matches(linked: Linked, cosines: dict[str, float]) -> Iterator[Match]:
    ranking, tokens = linked.ranking, linked.batch.tokens
    given = [link for links in linked.entities.links for link in links]
    for number, link in enumerate([*given, *ranking.links(list(range(len(ranking.table))))]):
        reasons = [f"read as {link.corrected!r}"] if link.corrected else []
        reasons.append(_HOW.get(link.how, link.how))
        reasons += [f"for {tokens.covered(link.first, link.stop)!r}"] if link.stop - link.first < len(tokens) else []
        reasons += [] if number < len(given) else [_refusal(link)]
        prior = float(ranking.priors[link.row])
        yield _match(link.sense, link.score, prior, number < len(given), "; ".join(reasons), cosines)


def look_up(term: str, linker: Linker, analyzer: Analyzer, limit: int) -> list[Match]:
    """Each concept's best match, best first. After the table's rows come the names that merely share a word."""
    linked = linker.link(analyzer.analyze([term]))
    keys = linked.batch.words.keys
    if not 0 < len(keys) <= LONGEST_NAME:
        raise InputError(f"A term has 1 to {LONGEST_NAME} words, and this has {len(keys)}. Use `link` for a text.")
    bag, cosines = bag_of(keys), {" ".join(keys): 1.0}
    for index in linker.lexicon.indexes if bag else ():
        cosines = index.search([bag], every=False, limit=_HITS)[0] | cosines
    matches = list(_table_matches(linked, cosines))
    for key, senses in linker.lexicon.senses(cosines).items():
        reason = (
            f"TF-IDF cosine {cosines[key]:.2f}; {mismatch(bag, key, cosines[key]) or 'too general to be a mention'}"
        )
        matches += [_match(sense, 0.0, 0.0, False, reason, cosines) for sense in senses.all]
    best: dict[tuple[str, str], Match] = {}
    for match in sorted(matches, key=lambda one: (not one.usable, -one.score, 0 if one.usable else -one.similarity)):
        best.setdefault((match.kb, match.id), match)
    return list(best.values())[:limit]
