"""The vocabulary that an id comes from, and its page there for a person to read."""

import re
from dataclasses import dataclass
from urllib.parse import quote

_VOCABULARIES = {
    "MESH": ("MeSH", "https://meshb.nlm.nih.gov/record/ui?ui={}"),
    "ICD10CM": ("ICD-10-CM", "https://icd10cmtool.cdc.gov/?query={}"),
    "ICD10": ("ICD-10", "https://icd.who.int/browse10/2019/en#/{}"),
    "ICD9": ("ICD-9-CM", "https://purl.bioontology.org/ontology/ICD9CM/{}"),
    "SNOMEDCT": ("SNOMED CT", "http://snomed.info/id/{}"),
    "UMLS": ("UMLS", "https://uts.nlm.nih.gov/uts/umls/concept/{}"),
    "RXNORM": ("RxNorm", "https://mor.nlm.nih.gov/RxNav/search?searchBy=RXCUI&searchTerm={}"),
    "DRUGBANK": ("DrugBank", "https://go.drugbank.com/drugs/{}"),
    "OMIM": ("OMIM", "https://omim.org/entry/{}"),
    "ORPHA": ("Orphanet", "https://www.orpha.net/en/disease/detail/{}"),
    "MONDO": ("Mondo", "https://monarchinitiative.org/MONDO:{}"),
    "DOID": ("Disease Ontology", "https://disease-ontology.org/?id=DOID:{}"),
    "HP": ("Human Phenotype Ontology", "https://hpo.jax.org/browse/term/HP:{}"),
    "HGNC": ("HGNC", "https://www.genenames.org/data/gene-symbol-report/#!/hgnc_id/HGNC:{}"),
    "dbr": ("DBpedia", "https://dbpedia.org/page/{}"),
    "wd": ("Wikidata", "https://www.wikidata.org/wiki/{}"),
    **{
        prefix: (name, f"http://purl.obolibrary.org/obo/{prefix}_{{}}")
        for prefix, name in {
            "CHEBI": "ChEBI",
            "GO": "Gene Ontology",
            "MAXO": "Medical Action Ontology",
            "NCBITaxon": "NCBI Taxonomy",
            "NCIT": "NCI Thesaurus",
            "SYMP": "Symptom Ontology",
            "UBERON": "Uberon",
        }.items()
    },
}


@dataclass(frozen=True, slots=True)
class IdSource:
    """`vocabulary` and `url` are None for an id that no public vocabulary has, such as one of your own terms."""

    vocabulary: str | None
    url: str | None


def id_source(id_: str) -> IdSource:
    prefix, _, code = id_.partition(":")
    if prefix in _VOCABULARIES:
        name, page = _VOCABULARIES[prefix]
        return IdSource(name, page.format(quote(code, safe="", errors="replace")))
    if re.fullmatch("dbr-[a-z-]+", prefix):
        return IdSource("DBpedia", f"http://{prefix[4:]}.dbpedia.org/resource/{quote(code, errors='replace')}")
    return IdSource(None, id_ if prefix in ("http", "https") else None)
