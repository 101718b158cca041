"""The runs of words that are worth asking a knowledge base about."""

from dataclasses import dataclass

import numpy as np

from kbgraph.linker.index.name_filter import LONGEST_BAG, LONGEST_NAME, Entry, NameFilter, extend
from kbgraph.linker.mentions.correction import Reading
from kbgraph.linker.mentions.name_rules import Written, is_generic
from kbgraph.linker.text import english
from kbgraph.linker.text.analysis import Analysis, Tag
from kbgraph.linker.text.english import Listed, word_hash
from kbgraph.linker.text.tokens import Bools, Ints, appended, latest, running, shifted
from kbgraph.linker.text.words import Is, affix, key_set

PAIN = "pain"

_DETERMINERS = key_set("a the this my his her")
_HURTS = key_set("hurt hurting ache aching")
_SIDES = key_set("left right both")


@dataclass(frozen=True, slots=True)
class Roles:
    """What each word of a reading can be in a name."""

    nominal: Bools  # has a tag that a mention may have, or is too rare to mislead under another
    alone: Bools  # may be a mention by itself
    eponym: Bools  # may stand for a name that adds a generic word: "Crohn's"
    special: Bools  # a noun that is no everyday word
    opens: Bools
    closes: Bools
    ends_phrase: Bools
    painful: Bools  # stands for "pain" in a description: "my back hurts"
    function: Bools  # may be passed over: "pain in my left knee" is "knee pain"
    ordinariness: Ints  # its `Written.EVERYDAY` and `Written.COMMON` bits
    acronym: Bools  # may be an acronym, or the number in one


def _acronyms(analysis: Analysis, reading: Reading, listed: Ints, frequency: Ints) -> Bools:
    tokens, at = analysis.tokens, reading.first
    flags, length = tokens.flags[at], tokens.trait("length")[at]
    capitals = ((flags & Is.CAPITALS) > 0) | ((length == 1) & ((flags & Is.LOWER) == 0))
    ordinary = ((listed & (Listed.EVERYDAY | Listed.PROPER)) > 0) & ((length > 1) | (frequency >= 60))
    short = (length == 2) & ((frequency >= 45) | ((listed & Listed.LOWER_CASE) > 0))
    # In a sentence typed in capitals, capitals say nothing.
    sentence = tokens.sentence_of[at]
    loud = np.bincount(sentence, ordinary & capitals & (length > 1))[sentence]
    shouted = (loud >= 2) & (loud > np.bincount(sentence, ordinary & ~capitals)[sentence])
    noun = analysis.tagged(Tag.NOUN)[at]
    # "ALL" is a name in "my son has ALL.", and emphasis in "ALL the time".
    grammatical = analysis.tagged(Tag.CCONJ, Tag.SCONJ, Tag.PART, Tag.ADP, Tag.AUX)[at]
    followed = shifted(analysis.tagged(Tag.DET, Tag.PRON, Tag.ADJ, Tag.ADV, Tag.NOUN), 1)[at]
    followed &= shifted(tokens.text, 1)[at] == tokens.text[at]
    as_name = noun | (~grammatical & ~followed)
    marked = capitals & np.where(shouted, noun & (((listed & Listed.ACRONYM) > 0) | ~ordinary), as_name)
    is_number = (flags & Is.NUMBER) > 0
    unit = (
        (short | ((length <= 3) & ~capitals))
        & shifted(is_number, -1)
        & reading.follows
        & ~reading.separated
        & ~tokens.touches[at]
    )
    acronym: Bools = is_number | (~unit & ~reading.respelled & (marked | ~(ordinary | short)))
    return acronym


def _nouns(analysis: Analysis) -> Bools:
    """With the adjectives that stand for one: "a cold", "my bad cold"."""
    noun, adjective = analysis.tagged(Tag.NOUN), analysis.tagged(Tag.ADJ)
    place = np.arange(len(noun))
    opener = latest(~adjective)
    text_first, text_stop = (analysis.tokens.text_bounds[analysis.tokens.text + side] for side in (0, 1))
    determined = (opener >= text_first) & _DETERMINERS(analysis.tokens.trait("key"))[opener]
    return noun | (adjective & determined & ~(shifted(noun, 1) & (place + 1 < text_stop)))


def roles(analysis: Analysis, reading: Reading) -> Roles:
    tokens, at = analysis.tokens, reading.first
    flags, length = tokens.flags[at], tokens.trait("length")[at]
    entries = tokens.english.take(at)
    entries[reading.respelled] = english.entries(reading.hashes[reading.respelled])
    listed, frequency = entries["listed"].astype(np.intp), entries["frequency"].astype(np.intp)
    everyday, letters = (listed & Listed.EVERYDAY) > 0, (flags & Is.LETTERS) > 0
    acronym = _acronyms(analysis, reading, listed, frequency)
    tagged = analysis.tagged(Tag.NOUN, Tag.ADJ, Tag.ADV)[at]
    nominal = letters & (tagged | (frequency < 47) | (acronym & (frequency < 50)) | (acronym & everyday))
    inflected = (flags & Is.INFLECTED) > 0
    # Letters and digits that touch are one word ("CD4"), unless the letters are long: "lisinopril20mg".
    glued = tokens.touches[at] & (at == shifted(reading.stop, -1)) & reading.follows
    opens = ~glued | (letters & (length >= 5))
    # The "induced" of "drug-induced hypotension" belongs to the word before it.
    opens &= ~(tokens.touches[at] & reading.follows & everyday & (tokens.trait("suffix2")[at] == affix("ed")))
    closes = ~shifted(glued, 1) | (letters & (length >= 5))
    next_is_nominal = shifted(tagged, 1) & shifted(reading.follows & ~reading.separated, 1)
    noun = _nouns(analysis)[at]
    # "Came back" and "cold water" name nothing, while "tired" and "pregnant" do.
    misleads = everyday & ~acronym & ~noun & (frequency >= 50)
    function = (flags & Is.FUNCTION) > 0
    special = letters & noun & ~everyday
    return Roles(
        nominal=nominal,
        alone=nominal & ~misleads & (length > 1) & ~is_generic(reading.hashes),
        eponym=special & (length >= 4) & (frequency < 40) & (inflected | ((listed & Listed.PROPER) == 0)),
        special=special,
        opens=opens,
        closes=closes,
        ends_phrase=~next_is_nominal,
        painful=_HURTS(reading.hashes),
        function=function | (_SIDES(reading.hashes) & shifted(function, -1)),
        ordinariness=np.where(everyday, Written.EVERYDAY + Written.COMMON * (frequency >= 41), 0),
        acronym=acronym,
    )


def _join(found: list[tuple[Ints, int]]) -> tuple[Ints, Ints]:
    first = np.concatenate([starts for starts, _ in found])
    return first, np.concatenate([starts + length for starts, length in found])


def exact_runs(reading: Reading, role: Roles, names: NameFilter, entry: Entry, first: Ints) -> tuple[Ints, Ints]:
    """The first and stop word of the runs that begin at one of `first` and may be a name."""
    follows = appended(reading.follows, False)
    runs, found = reading.hashes[first], []
    for length in range(1, LONGEST_NAME + 1):
        found.append((first[names.holds(runs, entry)], length))
        goes_on = follows[first + length] & names.holds(runs, Entry.PREFIX)
        first = first[goes_on]
        if not len(first):
            break
        runs = extend(runs[goes_on], reading.hashes[first + length])
    first, stop = _join(found)
    nominal, separated = running(role.nominal), running(reading.separated)
    kept = np.where(stop - first == 1, role.alone[first], nominal[stop] > nominal[first]) & role.closes[stop - 1]
    # Vocabularies invert names ("Headache, Chronic"), and a list must not pass for one: "headache, chronic cough".
    kept &= (separated[stop] == separated[first + 1]) | role.ends_phrase[stop - 1]
    return first[kept], stop[kept]


def loose_runs(reading: Reading, role: Roles, names: NameFilter) -> tuple[Ints, Ints]:
    """The runs of allowed tags whose words may be a name's, in another order or less a dispensable one."""
    hashes = np.where(role.painful, np.uint64(word_hash(PAIN)), reading.hashes)
    content = ~role.function & (role.nominal | role.acronym | role.painful) & names.knows(hashes)
    usable = appended((content | role.function) & reading.follows & ~reading.separated, False)
    first = np.flatnonzero(content & role.opens)
    bags = hashes[first]
    found = [(first[role.eponym[first] & names.holds(bags, Entry.BAG)], 1)]
    for length in range(2, LONGEST_BAG + 3):
        goes_on = usable[first + length - 1]
        first = first[goes_on]
        if not len(first):
            break
        last = first + length - 1
        bags = bags[goes_on] + hashes[last] * content[last]
        found.append((first[content[last] & names.holds(bags, Entry.BAG)], length))
    first, stop = _join(found)
    nominal = running(role.nominal)
    kept = role.closes[stop - 1] & (nominal[stop] > nominal[first])
    return first[kept], stop[kept]


def how_written(role: Roles, first: Ints, stop: Ints) -> Ints:
    """The `Written` bits of each run."""
    plain, special = running(~role.acronym), running(role.special)
    bits: Ints = Written.PLAIN * (plain[stop] > plain[first])
    bits |= Written.SPECIAL * (special[stop] > special[first])
    return bits | role.ordinariness[first] * (stop - first == 1)
