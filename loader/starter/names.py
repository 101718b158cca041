"""Rules on the text of names: which are worth keeping, and how else people write them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from kbgraph.common.normalise import singular

_LONGEST_NAME = 90
_SYSTEMATIC = re.compile(r"\d'*,\d'*-[a-zA-Z(].*\d-|\)-\w.*\d-|\(\d*[RSEZ+-]\b[^ ]*\)-|\d-\(|[\[\]{}=]|-$|^\.")
_ACRONYM = re.compile(r"[A-Z][A-Z0-9]{1,7}")
_LINKING_WORDS = {"of", "the", "and", "with", "to", "in"}
_CLASS_WORD = re.compile(r"Acids|Agents|Compounds|Derivatives|Diseases|Disorders|Neoplasms|Infections")
_STEM = 5  # Letters, which "pancreas" and "pancreatic" share.
_GENERAL_WORDS = {
    *_LINKING_WORDS,
    *("other", "specified", "unspecified", "not", "elsewhere", "classified", "site"),
    *("disease", "disorder", "syndrome", "malignant", "neoplasm", "congenital", "malformation"),
}
_FORMS = (
    "patch|buccal|sublingual|vaginal|nasal|gel|gum|otic|implant|inhalers?|lozenges|intravesical|subcutaneous|"
    "intramuscular|transdermal|topical|ophthalmic|rectal|suppository|injections?|tablets?|spray|cream|ointment|"
    "inhalation|urogenital|eye drops|solution|suspension|powder"
)
_FORM = re.compile(rf"(?i)\s\((?!\d+\)).*?\)|(?:\s(?:{_FORMS}))+$|(?<=mab|tin|can|gol|ase|ept|tim|inA)-[a-z]{{4}}\b")
_TRAILS_THE_HEAD = re.compile(r"(?i)(type|group|stage|grade|class|with|without|due|and|or|in)\b|\d+[a-z]?$|[ivx]+$")


def is_writable(name: str) -> bool:
    """Whether a patient or an author might write this: no catalogue description or systematic chemical name."""
    return (
        1 < len(name) <= _LONGEST_NAME and name.count(",") < 4 and not name.isdigit() and not _SYSTEMATIC.search(name)
    )


def is_acronym(name: str) -> bool:
    return _ACRONYM.fullmatch(name) is not None


def without_form(name: str) -> str:
    """A drug's name without its dose form, an aside in brackets or a biosimilar's suffix. "Vitamin B(12)" is whole."""
    return _FORM.sub("", name)


def is_class_name(name: str) -> bool:
    """MeSH heads a class with a plural: "Salicylates", but "Codeine"."""
    head = natural_order(name).split()[-1].lower()
    return singular(head) != head or _CLASS_WORD.search(name) is not None


def stems(keys: Iterable[str]) -> set[str]:
    """The beginnings of the keys' words, less those of words that say little."""
    return {word[:_STEM] for key in keys for word in key.split() if word not in _GENERAL_WORDS}


def natural_order(name: str) -> str:
    """ "Leukemia, Myeloid, Acute" as "Acute Myeloid Leukemia". A part such as "Type 2" stays behind the head."""
    head, *parts = name.split(", ")
    before = [part for part in parts if not _TRAILS_THE_HEAD.match(part)]
    return " ".join([*reversed(before), head, *(part for part in parts if part not in before)])


def without_permutations(names: Sequence[str]) -> list[str]:
    """Drops index forms such as "Asthma, Bronchial" when the same words are also there without a comma."""
    plain = {frozenset(name.lower().split()) for name in names if ", " not in name}
    return [
        name
        for name in names
        if ", " not in name
        or _TRAILS_THE_HEAD.match(name.rpartition(", ")[2])
        or frozenset(name.lower().replace(",", "").split()) not in plain
    ]


def embedded_acronyms(names: Sequence[str]) -> Iterator[str]:
    """Acronyms that occur only inside a longer name, as in "MRI Scans", and spell the initials of another name."""
    inner = [word for name in names if " " in name for word in re.findall(r"\b[A-Z]{3,6}\b", name)]
    if inner:
        words = (re.findall(r"[^\W_]+", name) for name in names)
        initials = {"".join(word[0] for word in name if word not in _LINKING_WORDS).upper() for name in words}
        yield from (word for word in inner if word in initials)
