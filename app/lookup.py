"""One term's candidates, and why each scored as it did."""

from dataclasses import dataclass, replace

import numpy as np

from kbgraph.common.errors import InputError
from kbgraph.linker.index.name_filter import LONGEST_NAME
from kbgraph.linker.index.names import NameIndex, bag_of, mismatch
from kbgraph.linker.mentions.correction import read
from kbgraph.linker.mentions.matching import LOOSE_DISCOUNT, RESPELLED_DISCOUNT
from kbgraph.linker.mentions.name_rules import GENERIC_WORDS, needs_support, objection, prior
from kbgraph.linker.mentions.runs import how_written, roles
from kbgraph.linker.pipeline import Linker
from kbgraph.linker.text.analysis import Analyzer

_HITS = 50


@dataclass(frozen=True, slots=True)
class Match:
    """`score` is the TF-IDF cosine with `matched_name`, less any discount. Only a `usable` match can be linked."""

    id: str
    kb: str
    name: str
    type: str | None
    matched_name: str
    kind: str
    score: float
    prior: int
    usable: bool
    reason: str


def _matches(index: NameIndex, term: str, keys: list[str], written: int) -> list[Match]:
    key, bag = " ".join(keys), bag_of(keys)
    cosines = index.search([bag], every=False, limit=_HITS)[0] if bag else {}
    matches = []
    for name_key, senses in index.senses([key, *cosines]).items():
        for sense in senses:
            concept, refusal = sense.concept, objection(sense, term, written)
            score, reason = 1.0, "exact, after normalising"
            if name_key != key:
                score, reason = cosines[name_key] * LOOSE_DISCOUNT, f"full-text, TF-IDF cosine {cosines[name_key]:.2f}"
                refusal = mismatch(bag, name_key, cosines[name_key]) or refusal
            if key in GENERIC_WORDS:
                refusal = "a generic word"
            elif concept.type is None:
                refusal = refusal or "not medical, so context only"
            elif needs_support(sense, written):
                reason += "; linked only beside a related concept"
            reason += f"; {refusal}" if refusal else ""
            facts = concept.id, concept.kb, concept.name, concept.type, sense.name, sense.kind
            matches.append(Match(*facts, round(score, 3), prior(sense, term, written), refusal is None, reason))
    return matches


def look_up(term: str, linker: Linker, analyzer: Analyzer, limit: int) -> list[Match]:
    """Each concept's best match, best first."""
    analysis = analyzer.analyze([term])
    words_ = read(analysis.tokens, linker.speller)
    if not 0 < len(words_) <= LONGEST_NAME:
        raise InputError(f"A term has 1 to {LONGEST_NAME} words, and this has {len(words_)}. Use `link` for a text.")
    written = int(how_written(roles(analysis, words_), np.array([0]), np.array([len(words_)]))[0])
    surface = analysis.tokens.covered(words_.first[0], words_.stop[-1])
    matches = [match for index in linker.indexes for match in _matches(index, surface, list(words_.keys), written)]
    if words_.respelled.any():
        note = f"read as {' '.join(words_.keys)!r}; "
        matches = [replace(m, score=round(m.score * RESPELLED_DISCOUNT, 3), reason=note + m.reason) for m in matches]
    best: dict[tuple[str, str], Match] = {}
    for match in sorted(matches, key=lambda m: (not m.usable, -m.score, -m.prior, m.id, m.matched_name)):
        best.setdefault((match.kb, match.id), match)
    return list(best.values())[:limit]
