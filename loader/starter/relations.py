"""Treatments, symptoms, tests and drug classes, from the open sources and then from our own table."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from kbgraph.common.normalise import name_key
from kbgraph.loader.starter.draft import Draft, Entry, Trust
from kbgraph.loader.starter.names import is_class_name, stems
from kbgraph.loader.starter.products import find_drug
from kbgraph.loader.starter.sources import DOID, DRUGCENTRAL, FDA, HPO, MODEL, read_rows, read_table

# HPO calls a sign frequent from 30% of patients on. Rarer ones would be most of the graph, and say little.
_FREQUENT_SHARE = 0.3
_FREQUENT_TERMS = ("HP:0040280", "HP:0040281", "HP:0040282")
_FEWEST_PATIENTS = 3  # A sign of one or two patients may be chance.


def read_symptoms(pyhpo: Path) -> Iterator[tuple[str, str]]:
    """Pairs of an OMIM or Orphanet disease and a frequent sign of it.

    A sign with no stated frequency counts only if the disease has no sign that is known to be frequent.
    """
    frequent, unstated = [], []
    for row in read_rows(pyhpo, "pyhpo/data/phenotype.hpoa"):
        disease, _, qualifier, symptom, _, _, _, frequency, _, _, aspect, *_ = row
        if aspect == "P" and qualifier != "NOT":
            if not frequency:
                unstated.append((disease, symptom))
            elif _is_frequent(frequency):
                frequent.append((disease, symptom))
    described = {disease for disease, _ in frequent}
    yield from frequent
    yield from (pair for pair in unstated if pair[0] not in described)


def _is_frequent(frequency: str) -> bool:
    if counts := re.fullmatch(r"(\d+)/(\d+)", frequency):
        return int(counts[1]) >= max(_FEWEST_PATIENTS, _FREQUENT_SHARE * int(counts[2]))
    return float(frequency[:-1]) >= 100 * _FREQUENT_SHARE if frequency.endswith("%") else frequency in _FREQUENT_TERMS


def add_symptoms(draft: Draft, pyhpo: Path) -> None:
    holders = draft.holders("disorder")
    for disease, symptom in read_symptoms(pyhpo):
        if len(diseases := holders.get(disease, [])) == 1:
            draft.relate(diseases[0].id, "SYMPTOM", symptom, HPO)
    for disease, names in read_table("derived/doid_symptoms.tsv"):
        for name in names.split("|"):
            if entry := draft.find(name, ["disorder"]):
                draft.relate(disease, "SYMPTOM", entry.id, DOID)


def add_drugcentral(draft: Draft) -> None:
    """Gives drugs their RxNorm codes, CUIs, classes and indications."""
    drugs, disorders = draft.holders("drug"), draft.holders("disorder")
    wrong = set(draft.require_pairs(read_table("wrong_indications.tsv")))
    rows = [(find_drug(draft, row[0]), row) for row in read_table("derived/drugcentral.tsv")]
    # The row with the concept's own name comes first, so that its code is the drug's and not a salt's.
    rows.sort(key=lambda pair: pair[0] is None or pair[0].name.lower() != pair[1][0])
    for named, (_, ids, xrefs, classes, indications) in rows:
        cited = next((drugs[id_][0] for id_ in ids.split("|") if id_ in drugs), None)
        # "Nicotinic acid" has the key of the class Nicotinic Acids.
        if drug := named if named and not (cited and is_class_name(named.name)) else cited:
            drug.add_xrefs(filter(None, xrefs.split("|")))
            for number in classes.split("|"):
                _add_class(draft, drug, draft.entries.get(f"MESH:{number}"), DRUGCENTRAL)
            for name, _, cui in (indication.rpartition("=") for indication in indications.split("|")):
                disorder = _indication(draft, name, disorders.get(f"UMLS:{cui}", []))
                if disorder and (drug, disorder) not in wrong:
                    draft.relate(drug.id, "TREATS", disorder.id, DRUGCENTRAL)


def _indication(draft: Draft, name: str, cited: Sequence[Entry]) -> Entry | None:
    """The disorder with this name, or else the one with its CUI, if their words show that to be no slip."""
    is_plausible = len(cited) == 1 and stems([name_key(name)]) & stems([name_key(cited[0].name)])
    return draft.find(name, ["disorder"]) or (cited[0] if is_plausible else None)


def add_fda_classes(draft: Draft) -> None:
    for name, classes in read_table("derived/fda_classes.tsv"):
        if drug := find_drug(draft, name):
            for class_ in classes.split("|"):
                _add_class(draft, drug, draft.find(class_, ["drug"], Trust.ENTRY_TERM), FDA)


def _add_class(draft: Draft, drug: Entry, class_: Entry | None, source: str) -> None:
    if class_ and class_.is_descriptor and class_.type == drug.type == "drug":
        draft.relate(drug.id, "HAS_ACTION", class_.id, source)


def add_facts(draft: Draft) -> None:
    for subject, predicate, objects in read_table("facts.tsv"):
        for object_ in objects.split("|"):
            draft.relate_names(subject, predicate, object_, MODEL)
    for parent, child in draft.require_pairs(read_table("kinds.tsv")):
        draft.relate(child.id, "IS_A", parent.id, MODEL)
