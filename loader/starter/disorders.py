"""Joins each term of an ontology to the concept that already stands for its disorder, or makes it a new one.

A term goes to one concept, and an id never merges two concepts, so no chain of citations can gather several diseases.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from kbgraph.common.normalise import name_key
from kbgraph.loader.starter.draft import Draft, Entry, Trust
from kbgraph.loader.starter.names import is_acronym, without_permutations
from kbgraph.loader.starter.ontologies import Term
from kbgraph.loader.starter.sources import MODEL, read_table
from kbgraph.loader.starter.synonyms import clean_synonyms

# ICD codes are missing on purpose: one code covers several diseases.
_IDENTIFYING = ("DOID:", "HP:", "MESH:", "OMIM:", "UMLS:")
# A concept shows an id of the starter's own sources only when that very record was joined to it.
_OWN_IDS = ("MESH:", "DOID:", "HP:")


def add_terms(draft: Draft, terms: Sequence[Term], gene_symbols: frozenset[str], source: str) -> None:
    """Adds one ontology, comparing it only with what was there before."""
    twins = _find_twins(draft, terms)
    _undo_wrong_joins(draft, terms, twins)
    for term in terms:
        entry = draft.homes[term.id] = twins.get(term.id) or draft.add(term.id, term.name, (term.semantic_type,))
        known = tuple(f"{prefix}:" for prefix in ("OMIM", "UMLS") if entry.cites(prefix))
        entry.citations += tuple(xref for xref in term.xrefs if not xref.startswith(("MESH:", *known)))
        entry.add_xrefs([term.id, *_equivalents(term)])
        entry.icd_citations += tuple(xref.partition(":")[2] for xref in term.xrefs if xref.startswith("ICD10CM:"))
        entry.definition = entry.definition or term.definition
        draft.add_names(entry, clean_synonyms([term.name], term, frozenset()), Trust.LABEL)
        draft.add_names(entry, clean_synonyms(without_permutations(term.synonyms), term, gene_symbols), Trust.SYNONYM)
        draft.add_names(entry, clean_synonyms(term.loose_synonyms, term, gene_symbols), Trust.LOOSE)
        for predicate, other in term.relations:
            draft.relate(term.id, predicate, other, source)


def _undo_wrong_joins(draft: Draft, terms: Sequence[Term], twins: dict[str, Entry]) -> None:
    wrong = {(label.lower(), concept): bool(is_kind) for label, concept, *is_kind in read_table("wrong_joins.tsv")}
    for term in terms:
        if term.id in twins and (pair := (term.name.lower(), twins[term.id].name)) in wrong:
            twin = twins.pop(term.id)
            if wrong[pair]:
                draft.relate(term.id, "IS_A", twin.id, MODEL)


def _equivalents(term: Term) -> list[str]:
    """The cited ids that mean what the term does. Several ICD codes are its parts, and so are several of DO's ids."""
    counts = Counter(xref.partition(":")[0] for xref in term.xrefs)
    return [
        xref
        for xref in term.xrefs
        if not xref.startswith((*_OWN_IDS, "ICD10CM:")) and "-" not in xref
        if counts[xref.partition(":")[0]] == 1 or not (xref.startswith("ICD") or term.id.startswith("DOID:"))
    ]


def _find_twins(draft: Draft, terms: Sequence[Term]) -> dict[str, Entry]:
    holders = draft.holders("disorder")
    citations = Counter(xref for term in terms for xref in {term.id, *term.xrefs})
    twins: dict[str, Entry] = {}
    claims: dict[Entry, list[str]] = defaultdict(list)
    for term in terms:
        ids = [id_ for id_ in (term.id, *term.xrefs) if id_.startswith(_IDENTIFYING)]
        cited = list(dict.fromkeys(entry for id_ in ids for entry in holders.get(id_, ())))
        if twin := _by_name(draft, term, cited) or _by_id(term, ids, holders, citations):
            twins[term.id] = twin
        elif likely := _by_synonyms(draft, term, cited):
            claims[likely].append(term.id)
    taken = set(twins.values())
    return twins | {ids[0]: entry for entry, ids in claims.items() if len(ids) == 1 and entry not in taken}


def _by_name(draft: Draft, term: Term, cited: Sequence[Entry]) -> Entry | None:
    """The one disorder that already has the term's preferred name, as its own or as a MeSH entry term."""
    key = name_key(term.name)
    namesakes = [entry for entry in draft.named(key, Trust.LABEL) if entry.type == "disorder"]
    if not namesakes and not term.id.startswith("HP:"):  # MeSH adds a word to some diseases: "Trisomy 18 Syndrome".
        namesakes = [entry for entry in draft.named(f"{key} syndrome", Trust.PREFERRED) if entry.is_descriptor]
    if len(namesakes) > 1 or is_acronym(term.name):
        namesakes = [entry for entry in namesakes if entry in cited]
    return namesakes[0] if len(namesakes) == 1 else None


def _by_id(term: Term, ids: Sequence[str], holders: dict[str, list[Entry]], citations: Counter[str]) -> Entry | None:
    """The concept at the other end of an id that maps one to one."""
    for prefix in _IDENTIFYING:
        own = [id_ for id_ in ids if id_.startswith(prefix)]
        if len(own) == 1 and citations[own[0]] == 1 and len(found := holders.get(own[0], [])) == 1:
            # HPO cites the inherited disease that a finding is typical of, but to have the finding is not to have that.
            is_finding = term.id.startswith("HP:") and term.id not in found[0].citations
            if not (is_finding and any(id_.startswith("OMIM:") for id_ in found[0].citations)):
                return found[0]
    return None


def _by_synonyms(draft: Draft, term: Term, cited: Sequence[Entry]) -> Entry | None:
    """A concept with two of three signs: it is cited, it has the term's name, and the term has its name."""
    has_our_name = [entry for entry in draft.named(name_key(term.name), Trust.SYNONYM) if entry.type == "disorder"]
    if not cited and not has_our_name:
        return None
    keys = (name_key(synonym) for synonym in term.synonyms if not is_acronym(synonym))
    we_have_its_name = list(dict.fromkeys(entry for key in keys for entry in draft.named(key, Trust.LABEL)))
    signs = Counter([*cited, *has_our_name, *we_have_its_name])
    likely = [entry for entry, count in signs.items() if count >= 2]
    return min(likely, key=lambda entry: (not entry.is_descriptor, -signs[entry]), default=None)
