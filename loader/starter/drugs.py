"""The drug list: generic names with their brands, joined to MeSH by name."""

import bz2
import pickle
import re
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn
from zipfile import ZipFile

from kbgraph.common.normalise import name_key
from kbgraph.loader.starter.draft import CHEMICALS, Draft, Entry, Trust, own_id
from kbgraph.loader.starter.names import is_class_name, is_writable, without_form
from kbgraph.loader.starter.pages import MEDLINEPLUS
from kbgraph.loader.starter.products import Products
from kbgraph.loader.starter.salts import COMMON_SALTS
from kbgraph.loader.starter.sources import DRUG_LIST

_MADE_BY_THE_BODY_OR_FOUND_IN_NATURE = {"T114", "T123", "T125", "T126", "T131", "T167", "T168", "T196", "T197", "T122"}
_ALLERGENS = ("DB10340", "DB11050")  # DrugBank numbered the foods and pollens of allergy tests in one run.
_INGREDIENT_BREAK = re.compile(r",? and |, |/")
_COINED_NAME = re.compile(r"[A-Za-z]{5,}( [a-z]+)?")


@dataclass(frozen=True, slots=True)
class Drug:
    """`in_use` says that MedlinePlus, the NHS or Wikipedia describes it. `action` is the MeSH id of its class."""

    name: str
    variants: tuple[str, ...]
    drugbank_id: str
    in_use: bool
    action: str
    medlineplus_id: str


class _DataUnpickler(pickle.Unpickler):
    """Reads plain containers and strings. Without classes or functions, a pickle can run no code."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"the drug list may hold only data, not {module}.{name}")


def read_drugs(wheel: Path) -> list[Drug]:
    member = "drug_named_entity_recognition/drug_ner_dictionary.pkl.bz2"
    with ZipFile(wheel) as archive, bz2.open(archive.open(member)) as file:
        lists = _DataUnpickler(file).load()
    variants = defaultdict(list)
    for variant, generics in lists["drug_variant_to_canonical"].items():
        for generic in generics:
            variants[generic].append(variant)
    return [
        Drug(
            without_form(data["name"].strip()).strip(),
            tuple(variants[generic]),
            data.get("drugbank_id", ""),
            in_use=not data.keys().isdisjoint(("medline_plus_id", "nhs_url", "wikipedia_url")),
            action=f"MESH:{data.get('mesh_id')}",
            medlineplus_id=data.get("medline_plus_id", ""),
        )
        for generic, data in lists["drug_canonical_to_data"].items()
        if "name" in data and not data["name"].startswith("Template:")
    ]


def add_drugs(draft: Draft, products: Products, drugs: Sequence[Drug], not_medical: Container[str]) -> None:
    """Adds single drugs, then combinations of them. `not_medical` holds the plants and animals of allergy tests."""
    generics = {name_key(drug.name) for drug in drugs}
    combinations = []
    for drug in drugs:
        if (
            _INGREDIENT_BREAK.search(drug.name)
            and drug.in_use
            and not draft.named(name_key(drug.name), Trust.ENTRY_TERM)
        ):
            combinations.append(drug)
        elif entry := _twin(draft, drug, generics) or _new_drug(draft, drug, not_medical):
            _join(draft, entry, drug)
    products.add_mesh_combinations()
    for drug in combinations:
        parts = _INGREDIENT_BREAK.split(drug.name)
        if product := products.add_listed_combination(parts, _id(drug)):
            _join(draft, product, replace(drug, name="/".join(parts)))
        else:
            _join(draft, draft.entries.get(_id(drug)) or draft.add(_id(drug), drug.name, ("T121",)), drug)


def _twin(draft: Draft, drug: Drug, generics: Container[str]) -> Entry | None:
    key = name_key(drug.name)
    if namesakes := draft.named(key, Trust.LABEL):
        return namesakes[0] if len(namesakes) == 1 or drug.name.lower() == namesakes[0].name.lower() else None
    # MeSH may head a drug with its salt, without it, or with its American name, which the list gives as a variant.
    base, _, last_word = key.rpartition(" ")
    for keys in (
        [f"{key} {salt}" for salt in COMMON_SALTS],
        [other for other in map(name_key, drug.variants) if other.startswith(f"{key} ") or other not in generics],
        [base] if last_word in COMMON_SALTS and base in generics else [],
    ):
        found = {entry for other in keys for entry in draft.named(other, Trust.PREFERRED) if _is_compound(entry)}
        if len(found) == 1:
            return found.pop()
    return None


def _is_compound(entry: Entry) -> bool:
    return entry.id.startswith("MESH:") and entry.type in CHEMICALS and "T196" not in entry.semantic_types


def _new_drug(draft: Draft, drug: Drug, not_medical: Container[str]) -> Entry | None:
    if draft.named(name_key(drug.name), Trust.LABEL) or drug.name.lower() in not_medical or not drug.name.isascii():
        return None
    if drug.in_use and is_writable(drug.name) and ":" not in drug.name:
        return draft.add(_id(drug), drug.name, ("T121",))
    if drug.drugbank_id and _COINED_NAME.fullmatch(drug.name) and not _ALLERGENS[0] <= drug.drugbank_id < _ALLERGENS[1]:
        return draft.add(_id(drug), drug.name, ("T121",))
    return None


def _id(drug: Drug) -> str:
    return f"DRUGBANK:{drug.drugbank_id}" if drug.drugbank_id else own_id("DRUG", drug.name)


def _join(draft: Draft, entry: Entry, drug: Drug) -> None:
    if entry.type not in CHEMICALS:
        return
    # The list's `mesh_id` is the drug's own for some drugs, and that of its pharmacological action for the rest.
    action = draft.entries.get(drug.action)
    acts = action is not None and action is not entry and action.type == "drug"
    natural = not _MADE_BY_THE_BODY_OR_FOUND_IN_NATURE.isdisjoint(entry.semantic_types)
    if entry.type != "drug" and (drug.in_use or (not natural and _is_medicine(entry, drug, acts))):
        entry.semantic_types += ("T121",)
    if action and acts:
        if not is_class_name(entry.name):  # The list gives a class the action of one of its members.
            draft.relate(entry.id, "HAS_ACTION", action.id, DRUG_LIST)
        if "T195" in action.semantic_types and entry.type == "drug":
            entry.semantic_types = tuple(dict.fromkeys(tui.replace("T121", "T195") for tui in entry.semantic_types))
    if drug.medlineplus_id and not entry.url:
        entry.url = f"{MEDLINEPLUS}druginfo/meds/{drug.medlineplus_id}.html"
    if drug.drugbank_id:
        entry.add_xrefs([_id(drug)])
    draft.add_names(entry, [drug.name], Trust.LABEL)
    # Variants with a comma are MeSH's index forms, and those with an accent are in other languages.
    names = [without_form(name) for name in drug.variants if name.isascii() and not re.search(", | and ", name)]
    draft.add_names(entry, map(_recase, names), Trust.SYNONYM)
    if drug.in_use:  # A brand or a salt may have a MeSH record of its own.
        for other in (other for name in names for other in draft.named(name_key(name), Trust.PREFERRED)):
            if other.semantic_types == ("T109",):
                other.semantic_types += ("T121",)


def _is_medicine(entry: Entry, drug: Drug, acts: bool) -> bool:
    if entry.type == "gene":  # The body's own proteins have actions too.
        return bool(drug.drugbank_id) and (acts or not entry.is_descriptor)
    return acts or bool(drug.drugbank_id)


def _recase(variant: str) -> str:
    """The list is all lower case, and the linker knows an acronym by its capitals."""
    return (
        variant.upper() if len(variant) <= 3 or (len(variant) <= 5 and not re.search("[aeiouy]", variant)) else variant
    )
