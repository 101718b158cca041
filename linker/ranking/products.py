"""What follows a drug's name in a product's name is part of it: the DM of "Robitussin DM" is not diabetes."""

from kbgraph.linker.learning.arrays import appended
from kbgraph.linker.mentions.batch import TextBatch
from kbgraph.linker.ranking.links import Link
from kbgraph.linker.text.english import Listed
from kbgraph.linker.text.words import Is, listed_in

_SAME_DRUG, _OTHER_DRUG = listed_in("salts_and_forms"), listed_in("combination_suffixes")
_UNKNOWN_SUFFIX = 3  # letters; longer capitals after a drug are seldom a part of its name
_DOUBT = 0.6  # what is left of a score when the product may hold another drug


def absorb_suffixes(links: list[Link], batch: TextBatch) -> list[Link]:
    """For the links of one knowledge base. A product that it knows whole has been matched whole already."""
    drugs = [link for link in links if link.concept.type == "drug" and link.score < 1]
    if not drugs:
        return links
    words = batch.words
    after = words.first.searchsorted([link.stop for link in drugs])
    joined = appended(words.follows & ~words.separated, False)[after]
    after = after[joined]
    keys, is_capitals = words.hashes[after], (batch.flags[after] & Is.CAPITALS) > 0
    unknown = is_capitals & (batch.tokens.widths[words.first[after]] <= _UNKNOWN_SUFFIX)
    unknown &= (batch.english["listed"][after] & (Listed.EVERYDAY | Listed.ACRONYM)) == 0
    starts = {link.first: link for link in links}
    changed: dict[int, Link | None] = {}
    followed = (drug for drug, is_joined in zip(drugs, joined.tolist(), strict=True) if is_joined)
    columns = words.first[after], _SAME_DRUG(keys), _OTHER_DRUG(keys), unknown
    for drug, token, is_form, is_other, is_unknown in zip(followed, *(c.tolist() for c in columns), strict=True):
        suffix = starts.get(token)
        if suffix and (suffix.stop > token + 1 or suffix.score == 1):
            continue
        if suffix and (is_form or is_other):
            changed[token] = None
        if is_other or (is_unknown and not is_form and not suffix):
            changed[drug.first] = drug._replace(score=round(drug.score * _DOUBT, 3))
    return [kept for link in links if (kept := changed.get(link.first, link))]
