"""Reads DrugCentral's tables of 2016 (Ursu et al. 2017, CC BY 4.0) for codes, classes and indications."""

import csv
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from kbgraph.loader.starter.salts import without_salt

_LARGEST_SPECIFIC_CLASS = 260  # Drugs. Antihypertensive Agents is within it, and Central Nervous System Agents is not.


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

    An indication is dropped if a drug of another class, with which this one is sold, has it too.
    """
    stated: dict[str, set[str]] = defaultdict(set)
    for row in read_table(folder / "drug_indication.tsv"):
        stated[row["DRUG_NAME"]].add(f"{row['INDICATION_FDB']}={row['UMLS_CUI']}")
    sizes = Counter(id_ for found in classes.values() for id_ in found)
    names = defaultdict(set)
    for row in read_table(folder / "identifiers.tsv"):
        names[without_salt(row["DRUG_NAME"])].add(row["DRUG_NAME"])
    # DrugCentral uses international names, and FDA uses American ones.
    names |= {"acetaminophen": {"paracetamol"}, "aspirin": {"acetylsalicylic acid"}, "albuterol": {"salbutamol"}}
    own = defaultdict(set, {name: set(found) for name, found in stated.items()})
    for formula in formulas:
        drugs = {name for ingredient in formula for name in names.get(ingredient, ())}
        for drug in drugs:
            for other in drugs - {drug}:
                shared = classes[drug] & classes[other]
                if not any(sizes[id_] <= _LARGEST_SPECIFIC_CLASS for id_ in shared):
                    own[drug] -= stated[other]
    return own
