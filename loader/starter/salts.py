"""A drug and its salts are one concept here, as they are to a patient."""

import re

COMMON_SALTS = (
    *("acetate", "besylate", "bitartrate", "bromide", "calcium", "citrate", "dimesylate", "fumarate", "hydrobromide"),
    *("hydrochloride", "maleate", "mesylate", "phosphate", "potassium", "sodium", "succinate", "sulfate", "tartrate"),
)
_RARER_SALTS = (
    "anhydrous|(?:mono|di|tri|hemi|hepta|penta|sesqui)hydrate|hydrate|dihydrochloride|disodium|dipotassium|magnesium|"
    "hyclate|oxalate|malate|lactate|tosylate|pamoate|tannate|bisulfate|nitrate|gluconate|tromethamine|meglumine|"
    "propionate|dipropionate|furoate|valerate|acetonide|xinafoate|trifenatate|polistirex|medoxomil|cilexetil|axetil|"
    "aspartate|saccharate|hemifumarate|propanediol|zinc|benzoate|cypionate|enanthate|etexilate|mofetil"
)
_SALT = re.compile(rf"(?:,? (?:{'|'.join(COMMON_SALTS)}|{_RARER_SALTS}))+$")
# In "calcium acetate" and "ferrous sulfate", the salt is the drug.
_METAL = re.compile(
    r"(calcium|sodium|potassium|magnesium|zinc|ferrous|ferric|aluminum|ammonium|barium|silver|cupric|dimethyl|lithium)"
    r"(?: \w+)?"
)


def without_salt(name: str) -> str:
    """A lower-case name without its salt, ester or water: "oxycodone hydrochloride" as "oxycodone"."""
    base = _SALT.sub("", name)
    return metal[0] if (metal := _METAL.match(name)) and " " not in base else base
