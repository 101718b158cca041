"""Reads DrugCentral's tables of 2016 (Ursu et al. 2017, CC BY 4.0) for codes, classes and indications."""

import csv
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from pathlib import Path

from kbgraph.loader.starter.salts import without_salt

_LARGEST_SPECIFIC_CLASS = 260  # Drugs. Antihypertensive Agents is within it, and Central Nervous System Agents is not.
_FEWEST_WITNESSES = 4  # With fewer other drugs for an indication, a drug may well be the only one of its class.
_LEAST_ALIKE = 0.15  # The share of those drugs that must be of its class.


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def drug_rows(folder: Path, formulas: Iterable[Sequence[str]]) -> Iterator[list[str]]:
    """Each drug's name, the ids to find it by, its codes, its MeSH classes and its indications.

    `formulas` are the ingredients of the products on sale.
    """
    ids: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in read_table(folder / "identifiers.tsv"):
        ids[row["DRUG_NAME"]][row["ID_TYPE"]].append(row["IDENTIFIER"])
    classes = defaultdict(set)
    for row in read_table(folder / "pharm_class.tsv"):
        if row["SOURCE"] == "MeSH":
            classes[row["DRUG_NAME"]].add(row["CLASS_SOURCE_ID"])
    indications = _own_indications(folder, classes, formulas)
    in_order = _in_order([(int(d["RXNORM"][0]), d["UMLSCUI"][0]) for d in ids.values() if d["RXNORM"] and d["UMLSCUI"]])
    for name, codes in sorted(ids.items()):
        keys = [f"MESH:{id_}" for id_ in codes["MESH_DESCRIPTOR_UI"]]
        keys += [f"DRUGBANK:{id_}" for id_ in codes["DRUGBANK_ID"]]
        xrefs = [f"RXNORM:{id_}" for id_ in codes["RXNORM"]]
        xrefs += [f"UMLS:{cui}" for cui in codes["UMLSCUI"] if cui in in_order]
        if xrefs or classes[name] or indications[name]:
            yield [name, *("|".join(sorted(cells)) for cells in (keys, xrefs, classes[name], indications[name]))]


def _in_order(pairs: list[tuple[int, str]]) -> set[str]:
    """The CUIs of the longest run of pairs in which both codes rise.

    DrugCentral gives many drugs the CUI of a salt or a brand. RxNorm numbered its concepts in the order of their CUIs,
    so a CUI that is out of order belongs to something else.
    """
    runs: list[tuple[str, ...]] = []
    for _, cui in sorted(pairs):
        place = bisect_left(runs, cui, key=lambda run: run[-1])
        runs[place : place + 1] = [(*(runs[place - 1] if place else ()), cui)]
    return set(runs[-1])


def _own_indications(
    folder: Path, classes: dict[str, set[str]], formulas: Iterable[Sequence[str]]
) -> dict[str, set[str]]:
    """DrugCentral gives a product's indications to each of its ingredients, so that caffeine treats a runny nose.

    An indication is dropped if a drug of another class, with which this one is sold, has it too. It is also dropped
    if several drugs have it and few are of this one's class, which is how the table's slips show.
    """
    stated: dict[str, set[str]] = defaultdict(set)
    treated_by = defaultdict(set)
    for row in read_table(folder / "drug_indication.tsv"):
        indication = f"{row['INDICATION_FDB']}={row['UMLS_CUI']}"
        stated[row["DRUG_NAME"]].add(indication)
        treated_by[indication].add(row["DRUG_NAME"])
    sizes = Counter(id_ for found in classes.values() for id_ in found)
    names = defaultdict(set)
    for row in read_table(folder / "identifiers.tsv"):
        names[without_salt(row["DRUG_NAME"])].add(row["DRUG_NAME"])
    # DrugCentral uses international names, and FDA uses American ones.
    names |= {"acetaminophen": {"paracetamol"}, "aspirin": {"acetylsalicylic acid"}, "albuterol": {"salbutamol"}}
    specific = {
        name: {id_ for id_ in found if sizes[id_] <= _LARGEST_SPECIFIC_CLASS} for name, found in classes.items()
    }

    def are_alike(drug: str, other: str) -> bool:
        return not specific.get(drug, set()).isdisjoint(specific.get(other, ()))

    own = defaultdict(set, {name: set(found) for name, found in stated.items()})
    for formula in formulas:
        for drug, other in permutations({name for ingredient in formula for name in names.get(ingredient, ())}, 2):
            if not are_alike(drug, other):
                own[drug] -= stated[other]
    for indication, drugs in treated_by.items():
        for drug in drugs if len(drugs) > _FEWEST_WITNESSES else ():
            alike = sum(are_alike(drug, other) for other in drugs - {drug})
            if alike < _LEAST_ALIKE * len(drugs):
                own[drug].discard(indication)
    return own
