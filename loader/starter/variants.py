"""Names that the sources lack: everyday ones from our table, and regular variants made by rule.

Our copy of MeSH holds only the terms closest to each heading, so "Breast Cancer" and "MRI" are not in it.
"""

from collections.abc import Iterator

from kbgraph.common.normalise import WORD, name_key, word_key
from kbgraph.loader.starter.draft import Draft, Trust
from kbgraph.loader.starter.names import embedded_acronyms
from kbgraph.loader.starter.sources import read_table

_SAME_MEANING = (
    *(("kidney", "renal"), ("liver", "hepatic"), ("heart", "cardiac"), ("lung", "pulmonary"), ("stomach", "gastric")),
    *(("eye", "ocular"), ("muscle", "muscular"), ("prostate", "prostatic"), ("hemorrhage", "bleeding")),
)
_SWAPS = {
    **{word: (other,) for pair in _SAME_MEANING for word, other in (pair, pair[::-1])},
    **{"neoplasms": ("cancer", "tumor"), "transplantation": ("transplant",), "calculi": ("stones",)},
}
_ADJECTIVE_ENDINGS = (("tension", "tensive"), ("emia", "emic"), ("phrenia", "phrenic"), ("penia", "penic"))


def add_lay_names(draft: Draft) -> list[str]:
    """Gives each row's names to the concept that it names first, and returns those that are not there yet."""
    missing = []
    for heading, names in read_table("lay_names.tsv"):
        if entry := draft.preferred(heading):
            draft.add_names(entry, names.split("|"), Trust.LAY)
        else:
            missing.append(heading)
    return missing


def remove_wrong_names(draft: Draft) -> None:
    """Drops the synonyms that our table lists, and corrects the sources' typos, which would pass for known words."""
    for heading, names in read_table("wrong_names.tsv"):
        if entry := draft.require(heading):
            for key in entry.names.keys() & map(name_key, names.split("|")):
                draft.remove_name(entry, key)
    typos = {name_key(typo): word for word, found in read_table("typos.tsv") for typo in found.split("|")}
    for entry in draft.entries.values():
        for key in [key for key in entry.names if not typos.keys().isdisjoint(key.split())]:
            name, trust = entry.names[key]
            draft.remove_name(entry, key)
            corrected = WORD.sub(lambda word: typos.get(word_key(word[0]), word[0]), name)
            entry.name = corrected if trust is Trust.PREFERRED else entry.name
            draft.add_names(entry, [corrected], trust)


def add_variants(draft: Draft) -> None:
    """Gives MeSH descriptors the regular variants of their names that no other record has."""
    for entry in draft.entries.values():
        if entry.is_descriptor and entry.type in ("disorder", "procedure", "diagnostic"):
            names = [name for name, trust in entry.names.values() if "," not in name and trust is not Trust.LAY]
            variants = [variant for name in names for variant in _variants(name)]
            draft.add_names(entry, (name for name in variants if not draft.named(name_key(name))), Trust.LABEL)


def add_acronyms(draft: Draft) -> None:
    for entry in draft.entries.values():
        if len(entry.names) > 1:
            names = [name for name, trust in entry.names.values() if trust is not Trust.LOOSE]
            draft.add_names(entry, embedded_acronyms(names), Trust.SYNONYM)


def _variants(name: str) -> Iterator[str]:
    words = name.lower().split()
    if len(words) == 1:
        yield from (name.removesuffix(noun) + ending for noun, ending in _ADJECTIVE_ENDINGS if name.endswith(noun))
    else:
        for place, word in enumerate(words):
            for other in _SWAPS.get(word, ()):
                yield " ".join([*name.split()[:place], other, *name.split()[place + 1 :]])
