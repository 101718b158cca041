"""Names and mentions become keys here, so that two spellings of one name meet in the index."""

import re
import unicodedata
from functools import lru_cache

NORMALISATION_VERSION = 1
"""Raise this when any key changes: stored knowledge bases are then keyed again from their names."""

_APOSTROPHES = "'’‘ʼ`´′"
_LETTER = r"[^\W\d_ʼ]"
_LETTERS = rf"{_LETTER}+(?:[\u0300-\u036f\u00ad\u200b-\u200d\u2060]+{_LETTER}*)*"

WORD = re.compile(rf"{_LETTERS}(?:[{_APOSTROPHES}](?:[sStTdDmM]|ve|re|ll|VE|RE|LL)(?!{_LETTER}))?|\d+")
"""A run of letters with its clitic, or a run of digits: "B12", "B-12" and "B 12" are the same two words."""

_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "κ": "kappa", "ω": "omega"}
_UNDECOMPOSED = {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i"}
_FOLDS = str.maketrans(_GREEK | _UNDECOMPOSED | dict.fromkeys(_APOSTROPHES, "'"))

_BRITISH = re.compile(r"a(?=e[mdc]|esth|esar|etio)|o(?=ea$|ede|esop|estr|eliac|et[au]|eic)|(?<=[a-z]{3}o)u(?=r(al)?$)")
_WHOLE_WORDS = {
    **{"ii": "2", "iii": "3", "iv": "4", "vi": "6", "vii": "7", "viii": "8", "ix": "9", "xi": "11", "xii": "12"},
    **{"feet": "foot", "teeth": "tooth", "lice": "louse", "mice": "mouse", "calves": "calf", "testes": "testis"},
    **{"bacteria": "bacterium", "fungi": "fungus", "nevi": "nevus", "naevi": "nevus", "naevus": "nevus"},
    **{"emboli": "embolus", "thrombi": "thrombus", "calculi": "calculus", "bronchi": "bronchus"},
    **{"menisci": "meniscus", "diverticula": "diverticulum", "ganglia": "ganglion", "calories": "calorie"},
    **{"lenses": "lens", "gases": "gas", "irises": "iris", "pelvises": "pelvis", "penises": "penis"},
    **{word: word for word in ("diabetes", "herpes", "rabies", "scabies", "caries", "measles", "mumps", "lens")},
    **{word: word for word in ("pancreas", "shingles", "hives", "feces", "menses", "series", "species", "news")},
    **{word: word for word in ("this", "does", "iris", "axis", "piles", "runs", "blues", "bends", "glasses")},
    **{"faeces": "feces", "crises": "crisis", "cervices": "cervix", "appendices": "appendix", "atria": "atrium"},
    **{"ova": "ovum", "alveoli": "alveolus", "villi": "villus", "nuclei": "nucleus", "children": "child"},
    **{"women": "woman", "ssris": "ssri", "snris": "snri", "maois": "maoi", "disk": "disc", "disks": "disc"},
    **{"fibre": "fiber", "fibres": "fiber", "goitre": "goiter", "goitres": "goiter", "grey": "gray"},
}
# The first ending that fits decides. The last rules also drop the s of a possessive typed without its apostrophe.
_PLURAL_RULES = (
    (r"(?<=[a-z]{2})ies", "y"),
    (r"(?<=[a-z]{2}[hlnprt]u)ses", "s"),
    (r"(?<=[a-z]{3}o)ses(?<!doses)(?<!poses)(?<!closes)|(?<=[a-z]{2}the)ses|(?<=ly)ses|(?<=sta)ses|(?<=ia)ses", "sis"),
    (r"(?<=ss)es|(?<=sh)es|(?<=x)es|(?<=[^a]ch)es|(?<=[eo]ach)es|(?<=mach)es|(?<=[a-z]{3}[ai]to)es", ""),
    (r"(?<=[a-z]{3}a)e|(?<=oma)ta", ""),
    (r"(?<=^[a-z]{2}i)s|(?<=[a-z]{2}[^siu])s", ""),
)
_PLURAL = re.compile("(?:" + "|".join(f"({ending})" for ending, _ in _PLURAL_RULES) + ")$")


def fold(word: str) -> str:
    """A word without case, accents or typographic apostrophes."""
    if word.isascii():
        return word.lower().replace("`", "'")
    letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", word.translate(_FOLDS)).casefold())
    return "".join(letter for letter in letters.translate(_FOLDS) if letter.isalnum() or letter == "'")


def singular(word: str) -> str:
    """A folded word without its possessive or plural ending."""
    word = word.removesuffix("'s").replace("'", "")
    if word in _WHOLE_WORDS:
        return _WHOLE_WORDS[word]
    ending = _PLURAL.search(word, max(len(word) - 3, 0)) if word.endswith(("s", "ae", "ta")) else None
    if ending is None or ending.lastindex is None:
        return word
    return word[: ending.start()] + _PLURAL_RULES[ending.lastindex - 1][1]


def word_key(word: str) -> str:
    """The key of one match of `WORD`."""
    key = singular(fold(word))
    if "ae" in key or "oe" in key or "our" in key:  # The pattern needs one of these, and is slow to find that out.
        key = _BRITISH.sub("", key)
    return key.replace("sulph", "sulf").replace("isation", "ization")


# Names repeat their words. Users' words, with their endless misspellings, would only crowd these out.
_name_word_key = lru_cache(maxsize=1 << 16)(word_key)


def name_key(name: str) -> str:
    """The key of a name: its words' keys, with one space between them. Empty if it has no word."""
    return " ".join(filter(None, map(_name_word_key, WORD.findall(name))))
