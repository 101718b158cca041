"""Puts the starter together from its sources."""

from collections.abc import Iterator
from itertools import chain

from kbgraph.common.normalise import name_key
from kbgraph.loader.records import Concept, Record, Relation
from kbgraph.loader.starter import codes, relations
from kbgraph.loader.starter.additions import add_concepts, read_additions
from kbgraph.loader.starter.disorders import add_terms
from kbgraph.loader.starter.draft import Draft, Entry
from kbgraph.loader.starter.drugs import add_drugs, read_drugs
from kbgraph.loader.starter.genes import add_genes, read_gene_diseases, read_genes
from kbgraph.loader.starter.hierarchy import Parents, sort_hierarchy
from kbgraph.loader.starter.kinds import name_records
from kbgraph.loader.starter.merging import merge_duplicates
from kbgraph.loader.starter.mesh import add_descriptors, add_supplements, restore_listed_types
from kbgraph.loader.starter.network import read_network
from kbgraph.loader.starter.ontologies import read_doid, read_hpo, read_mondo
from kbgraph.loader.starter.pages import add_pages, page
from kbgraph.loader.starter.products import Products
from kbgraph.loader.starter.sources import DOID, HPO, MONDO, Archives, read_table
from kbgraph.loader.starter.variants import add_acronyms, add_lay_names, add_variants, remove_wrong_names


def build_records(archives: Archives) -> Iterator[Record]:
    """The same wheels give the same records, in the same order."""
    return chain(read_network(archives.pykeen), draft_records(build_draft(archives)))


def build_draft(archives: Archives) -> Draft:
    draft = Draft()
    _add_concepts(draft, archives)
    relations.add_symptoms(draft, archives.pyhpo)
    codes.add_own_codes(draft)
    relations.add_drugcentral(draft)
    relations.add_fda_classes(draft)
    relations.add_facts(draft)
    codes.add_icd_codes(draft, codes.Icd(archives.icd))
    codes.drop_shared_xrefs(draft)
    add_pages(draft)
    return draft


def _add_concepts(draft: Draft, archives: Archives) -> None:
    mondo, drugs, additions = read_mondo(archives.indra), read_drugs(archives.drugs), list(read_additions())
    human_diseases = {xref for term in mondo for xref in term.xrefs}
    not_medical = add_descriptors(draft, archives.indra, human_diseases, additions)
    add_supplements(draft, archives.indra, {name.lower() for drug in drugs for name in (drug.name, *drug.variants)})
    add_lay_names(draft)  # Before the joins, which these names and the variants help.
    add_variants(draft)
    products = Products(draft)
    add_drugs(draft, products, drugs, not_medical)
    del drugs, not_medical  # Letting go of each source once it is used lowers the first run's peak memory.
    genes = read_genes(archives.indra)
    # Symbols of three letters are left out, as many name a disease first.
    symbols = frozenset(gene.symbol for gene in genes if len(gene.symbol) > 3)
    add_terms(draft, mondo, symbols, MONDO)
    del mondo
    add_terms(draft, read_doid(archives.indra), symbols, DOID)
    add_terms(draft, read_hpo(archives.pyhpo, archives.indra), symbols, HPO)
    remove_wrong_names(draft)
    add_concepts(draft, additions)
    merge_duplicates(draft)
    products.add_brands()
    restore_listed_types(draft)
    add_genes(draft, genes, read_gene_diseases(archives.pyhpo))
    draft.unknown += add_lay_names(draft)
    add_acronyms(draft)


def draft_records(draft: Draft) -> Iterator[Record]:
    everyday = {name_key(word) for (words,) in read_table("everyday_words.txt") for word in words.split("|")}
    kept = [entry for entry in draft.entries.values() if name_key(entry.name) not in everyday]
    edges, parents = sort_hierarchy(draft, draft.edges(set(kept)))
    for entry in kept:
        yield _concept(draft, entry, parents)
        yield from name_records(draft, entry, everyday)
    for edge in edges:
        yield Relation(edge.subject.id, edge.predicate, edge.object.id, edge.source)


def _concept(draft: Draft, entry: Entry, parents: Parents) -> Concept:
    # UMLS's types put proteins with genes, but gluten and ferritin are not genes.
    is_protein = entry.type == "gene" and "T028" not in entry.semantic_types
    return Concept(
        entry.id,
        "substance" if is_protein else entry.type,
        entry.semantic_types,
        entry.xrefs,
        entry.definition,
        page(entry, parents),
        tuple(sorted(draft.survivor(ingredient).name for ingredient in entry.ingredients)),
        tuple(codes.broader_codes(entry, parents)),
    )
