"""Brands and combination products. All products with the same ingredients are one concept."""

import re
from collections.abc import Iterable, Sequence
from itertools import permutations

from kbgraph.common.normalise import name_key
from kbgraph.loader.starter.draft import CHEMICALS, Draft, Entry, Trust
from kbgraph.loader.starter.salts import COMMON_SALTS, without_salt
from kbgraph.loader.starter.sources import DRUG_LIST, FDA, MESH, MODEL, read_table

_MOST_INGREDIENTS_IN_ANY_ORDER = 3  # Four would have 24 names.


class Products:
    """Finds or makes the one concept for a set of ingredients."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._by_ingredients: dict[frozenset[Entry], Entry] = {}

    def add_mesh_combinations(self) -> None:
        """Reads the ingredients of MeSH's products from their names."""
        for entry in list(self._draft.entries.values()):
            is_medicine = entry.type == "drug" or entry.name.lower().endswith("combination")
            if is_medicine and entry.id.startswith("MESH:"):
                parts = re.split(r" ?[,/-] ?| and ", re.sub(r"(?i),? (drug )?combination$", "", entry.name))
                if len(self.ingredients(parts)) > 1:
                    self.combine(parts, MESH, entry)

    def add_listed_combination(self, parts: Sequence[str], id_: str) -> Entry | None:
        """A combination of the drug list, if its ingredients are known."""
        if len(ingredients := self.ingredients(parts)) < 2:
            return None
        entry = self._draft.entries.get(id_) or self._draft.add(id_, "/".join(parts), ("T121",))
        if known := self._by_ingredients.get(frozenset(ingredients)):
            self._draft.merge(entry, into=known)
        return self.combine(parts, DRUG_LIST, known or entry)

    def add_brands(self) -> None:
        """Ours come first: they settle what a brand with many formulas, such as NyQuil, means on its own."""
        settled: set[str] = set()
        for parts, names in read_table("products.tsv"):
            if not self._add_brands(parts.split("|"), names.split("|"), Trust.LAY, MODEL):
                self._draft.unknown.append(parts)
            settled.update(map(name_key, names.split("|")))
        for parts, names in read_table("derived/fda_products.tsv"):
            if new := [name for name in names.split("|") if name_key(name) not in settled]:
                new += [name.replace("hydrochloride", "HCl") for name in new if "hydrochloride" in name]
                self._add_brands(parts.split("|"), new, Trust.LABEL, FDA)

    def ingredients(self, parts: Iterable[str]) -> list[Entry]:
        """The concept of each part, or nothing unless every part is one chemical."""
        found = [find_drug(self._draft, part) for part in parts]
        return [] if None in found else list(dict.fromkeys(filter(None, found)))

    def combine(self, parts: Sequence[str], source: str, product: Entry | None = None) -> Entry:
        """The product with these ingredients. None is named "A and B", which is how people list two drugs."""
        ingredients = self.ingredients(parts)
        known = self._by_ingredients.get(frozenset(ingredients))
        known = known and self._draft.survivor(known)
        if product and known and product is not known and not known.id.startswith("MESH:"):
            self._draft.merge(known, into=product)
            known = None
        product = product or known or self._draft.add_own("DRUG", _generic_name(parts), ("T121",))
        self._by_ingredients[frozenset(ingredients)] = known or product
        product.ingredients = tuple(ingredients)
        if product.type != "drug":
            product.add_type("T121")
        orders = permutations(parts) if len(parts) <= _MOST_INGREDIENTS_IN_ANY_ORDER else [parts]
        self._draft.add_names(known or product, map("/".join, orders), Trust.SYNONYM)
        for ingredient in ingredients:
            self._draft.relate(product.id, "HAS_INGREDIENT", ingredient.id, source)
        return product

    def _add_brands(self, parts: Sequence[str], names: Sequence[str], trust: Trust, source: str) -> bool:
        draft, ingredients = self._draft, self.ingredients(parts)
        if not ingredients or (len(ingredients) == 1 and source == FDA and ingredients[0].type != "drug"):
            return False
        # A source may have a record for the brand itself, which says nothing of what is in it.
        found = (draft.find(name, CHEMICALS, Trust.PREFERRED) for name in names)
        records = [entry for entry in found if entry and not entry.ingredients and entry not in ingredients]
        product = ingredients[0]
        if len(ingredients) > 1:
            for record in records:
                if record.id.startswith("MESH:"):
                    self.combine(parts, source, record)
                    if self.combine(parts, source) is record and not record.is_descriptor:
                        draft.rename(record, _generic_name(parts))
            product = self.combine(parts, source)
        for record in records:
            if not record.id.startswith("MESH:"):
                if record.id in draft.entries and record is not product:
                    draft.merge(record, into=product)
            elif len(ingredients) == 1 and not record.is_descriptor:
                record.add_type("T121")
                record.ingredients = (product,)
                draft.relate(record.id, "HAS_INGREDIENT", product.id, source)
        draft.add_names(product, names, trust)
        return True


def _generic_name(parts: Sequence[str]) -> str:
    return "/".join(part.title() for part in parts)


def find_drug(draft: Draft, name: str) -> Entry | None:
    """The chemical with this name, with or without a salt."""
    base = without_salt(name.lower())
    for trust in (Trust.LABEL, Trust.SYNONYM):
        for candidate in (name, base):
            if entry := draft.find(candidate, CHEMICALS, trust):
                return entry
    salts = {draft.find(f"{base} {salt}", ["drug"], Trust.PREFERRED) for salt in COMMON_SALTS} - {None}
    return salts.pop() if len(salts) == 1 else None
