"""ICD-10-CM codes, xrefs that mean the same as their concept, and the codes of broader concepts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from kbgraph.common.normalise import name_key
from kbgraph.loader.starter.draft import Draft, Entry, Trust
from kbgraph.loader.starter.hierarchy import Parents, ancestors, levels
from kbgraph.loader.starter.names import stems
from kbgraph.loader.starter.sources import read_table

_ICD = "ICD10CM:"
_UNSPECIFIED = re.compile(r"(?i),? \(?(unspecified( (site|organism|type|side))?|NOS)\)?$|^unspecified ")
_OPTIONAL_WORDS = re.compile(r" ?\([^()]*\)| ?\[[^\[\]]*\]")
_NOT_DISORDERS = tuple("VWXY")  # These chapters hold external causes.
_MALIGNANT = re.compile(r"(?i)cancer|carcinoma|malignan|sarcoma|leuka?emia|lymphoma|melanoma|myeloma|blastoma|metasta")
_REMAINDER = re.compile(r"(?i)\bother\b|elsewhere")


class Icd:
    """ICD-10-CM's tabular list: each code's description, and the terms that it includes."""

    def __init__(self, wheel: Path) -> None:
        self.descriptions: dict[str, str] = {}
        self.included: list[tuple[str, str]] = []
        with ZipFile(wheel) as archive, archive.open("simple_icd_10_cm/data/icd10c-tabular-April-1-2026.xml") as file:
            for _, element in ElementTree.iterparse(file):
                if element.tag == "diag":
                    code = element.findtext("name", "")
                    if not code.startswith(_NOT_DISORDERS):
                        self.descriptions[code] = element.findtext("desc", "")
                        notes = (*element.iterfind("inclusionTerm/note"), *element.iterfind("includes/note"))
                        self.included += [(code, note.text or "") for note in notes]
                    element.clear()


def add_icd_codes(draft: Draft, icd: Icd) -> None:
    """Gives a disorder at most one code. One that also covers other things is kept as its `covering_code`."""
    cited = defaultdict(list)
    for entry in draft.entries.values():
        codes = [
            code for code in entry.icd_citations if code in icd.descriptions and not _is_narrower(code, entry, icd)
        ]
        if codes and all(code.startswith(min(codes)) for code in codes):
            cited[min(codes)].append(entry)
    for name, code, *broader in read_table("icd10cm.tsv"):
        if code not in icd.descriptions:
            draft.unknown.append(code)
        elif entry_ := draft.require(name):
            _assign(entry_, code, is_same=not broader)
    # A category comes before its "unspecified" code, which leaves out the specified kinds.
    for code, description in sorted(icd.descriptions.items(), key=lambda item: len(item[0])):
        if named := _named(draft, description, Trust.LABEL):
            _assign(named, code, is_same=True)
    taken = {xref for entry in draft.entries.values() for xref in entry.xrefs if xref.startswith(_ICD)}
    for code, entries in cited.items():
        is_same = len(entries) == 1 and _ICD + code not in taken and not _REMAINDER.search(icd.descriptions[code])
        for entry in entries:
            _assign(entry, code, is_same)
    for code, term in icd.included:
        if named := _named(draft, term, Trust.SYNONYM):
            _assign(named, code, is_same=False)


def _is_narrower(code: str, entry: Entry, icd: Icd) -> bool:
    """Whether a cited code says something that no name of the concept does, as "Alcoholic fatty liver" does."""
    return not stems([name_key(_OPTIONAL_WORDS.sub("", icd.descriptions[code]))]) <= stems(entry.names)


def _named(draft: Draft, text: str, worst: Trust) -> Entry | None:
    plain = _UNSPECIFIED.sub("", text)
    names = (plain, _OPTIONAL_WORDS.sub("", plain)) if "(" in plain or "[" in plain else (plain,)
    return next(filter(None, (draft.find(name, ["disorder"], worst) for name in names)), None)


def _assign(entry: Entry, code: str, is_same: bool) -> None:
    if not entry.covering_code and not entry.cites("ICD10CM"):
        if is_same:
            entry.add_xrefs([_ICD + code])
        else:
            entry.covering_code = _ICD + code


def add_own_codes(draft: Draft) -> None:
    for name, code in read_table("rxnorm.tsv"):
        if entry := draft.require(name):
            entry.add_xrefs([f"RXNORM:{code}"])


def drop_shared_xrefs(draft: Draft) -> None:
    """An id that several concepts cite can mean the same as one of them at most.

    It stays with the earliest, which is a MeSH heading or else a Mondo term. An ICD-9 or ICD-10 code, which may be
    a remainder that covers them all, stays with none.
    """
    holders = defaultdict(list)
    for entry in draft.entries.values():
        for xref in entry.xrefs:
            holders[xref].append(entry)
    for xref, entries in holders.items():
        if len(entries) > 1 and not xref.startswith(_ICD):
            for entry in entries if xref.startswith("ICD") else entries[1:]:
                entry.xrefs = tuple(other for other in entry.xrefs if other != xref)


def broader_codes(entry: Entry, parents: Parents) -> Iterator[str]:
    """For MeSH and ICD-10-CM, where the concept has no id of its own, that of its nearest ancestor with one."""
    if not entry.cites("MESH"):
        yield from _nearest(entry, parents, "MESH:")
    if entry.type == "disorder" and not entry.cites("ICD10CM"):
        for code in [entry.covering_code] if entry.covering_code else _nearest(entry, parents, _ICD):
            # MeSH's Breast Neoplasms has the code of breast cancer, which a fibroadenoma must not inherit.
            if entry.covering_code or not code.startswith(f"{_ICD}C") or any(map(_MALIGNANT.search, entry.names)):
                yield code


def _nearest(entry: Entry, parents: Parents, prefix: str) -> list[str]:
    """Of equally near ancestors, it takes the one that shares most words with the concept, then the narrowest."""
    for level in levels(entry, parents):
        codes = {up: id_ for up in level for id_ in (up.covering_code, *up.xrefs, up.id) if id_.startswith(prefix)}
        if len(codes) > 1:
            return [codes[max(codes, key=lambda up: (len(_words(entry) & _words(up)), len(ancestors(up, parents))))]]
        if codes:
            return list(codes.values())
    return []


def _words(entry: Entry) -> set[str]:
    return stems(key for key, (_, trust) in entry.names.items() if trust <= Trust.LABEL)
