"""The runs of words that are worth asking a knowledge base about."""

from dataclasses import dataclass

import numpy as np

from kbgraph.linker.index.name_filter import LONGEST_BAG, LONGEST_NAME, Entry, NameFilter, extend
from kbgraph.linker.learning.arrays import Bools, Ints, appended, prefix_sums
from kbgraph.linker.mentions.correction import CorrectedWords
from kbgraph.linker.mentions.name_rules import Written, is_generic
from kbgraph.linker.text import english
from kbgraph.linker.text.analysis import Analysis, Tag
from kbgraph.linker.text.english import Listed, word_hash
from kbgraph.linker.text.words import Is, affix, listed_in

PAIN = "pain"

_DETERMINERS = listed_in("determiners")
_HURTS = listed_in("hurting")
_SIDES = listed_in("sides")


@dataclass(frozen=True, slots=True)
class Roles:
    """What each word of a words_ can be in a name."""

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


def _acronyms(analysis: Analysis, words_: CorrectedWords, listed: Ints, frequency: Ints) -> Bools:
    tokens, at = analysis.tokens, words_.first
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
    followed = tokens.shifted(analysis.tagged(Tag.DET, Tag.PRON, Tag.ADJ, Tag.ADV, Tag.NOUN), 1)[at]
    as_name = noun | (~grammatical & ~followed)
    marked = capitals & np.where(shouted, noun & (((listed & Listed.ACRONYM) > 0) | ~ordinary), as_name)
    is_number = (flags & Is.NUMBER) > 0
    unit = (
        (short | ((length <= 3) & ~capitals))
        & words_.by_text.shifted(is_number, -1)
        & words_.follows
        & ~words_.separated
        & ~tokens.touches[at]
    )
    acronym: Bools = is_number | (~unit & ~words_.respelled & (marked | ~(ordinary | short)))
    return acronym


def _nouns(analysis: Analysis) -> Bools:
    """With the adjectives that stand for one: "a cold", "my bad cold"."""
    noun, adjective = analysis.tagged(Tag.NOUN), analysis.tagged(Tag.ADJ)
    tokens = analysis.tokens
    opener = tokens.by_text.previous_true_index(~adjective)
    determined = (opener >= 0) & _DETERMINERS(tokens.trait("key"))[opener]
    return noun | (adjective & determined & ~tokens.shifted(noun, 1))


def roles(analysis: Analysis, words_: CorrectedWords) -> Roles:
    tokens, at = analysis.tokens, words_.first
    flags, length = tokens.flags[at], tokens.trait("length")[at]
    entries = tokens.english.take(at)
    entries[words_.respelled] = english.entries(words_.hashes[words_.respelled])
    listed, frequency = entries["listed"].astype(np.intp), entries["frequency"].astype(np.intp)
    everyday, letters = (listed & Listed.EVERYDAY) > 0, (flags & Is.LETTERS) > 0
    acronym = _acronyms(analysis, words_, listed, frequency)
    tagged = analysis.tagged(Tag.NOUN, Tag.ADJ, Tag.ADV)[at]
    nominal = letters & (tagged | (frequency < 47) | (acronym & (frequency < 50)) | (acronym & everyday))
    inflected = (flags & Is.INFLECTED) > 0
    # Letters and digits that touch are one word ("CD4"), unless the letters are long: "lisinopril20mg".
    glued = tokens.touches[at] & (at == words_.by_text.shifted(words_.stop, -1)) & words_.follows
    opens = ~glued | (letters & (length >= 5))
    # The "induced" of "drug-induced hypotension" belongs to the word before it.
    opens &= ~(tokens.touches[at] & words_.follows & everyday & (tokens.trait("suffix2")[at] == affix("ed")))
    closes = ~words_.by_text.shifted(glued, 1) | (letters & (length >= 5))
    next_is_nominal = words_.by_text.shifted(tagged, 1) & words_.by_text.shifted(words_.follows & ~words_.separated, 1)
    noun = _nouns(analysis)[at]
    # "Came back" and "cold water" name nothing, while "tired" and "pregnant" do.
    misleads = everyday & ~acronym & ~noun & (frequency >= 50)
    function = (flags & Is.FUNCTION) > 0
    special = letters & noun & ~everyday
    return Roles(
        nominal=nominal,
        alone=nominal & ~misleads & (length > 1) & ~is_generic(words_.hashes),
        eponym=special & (length >= 4) & (frequency < 40) & (inflected | ((listed & Listed.PROPER) == 0)),
        special=special,
        opens=opens,
        closes=closes,
        ends_phrase=~next_is_nominal,
        painful=_HURTS(words_.hashes),
        function=function | (_SIDES(words_.hashes) & words_.by_text.shifted(function, -1)),
        ordinariness=np.where(everyday, Written.EVERYDAY + Written.COMMON * (frequency >= 41), 0),
        acronym=acronym,
    )


def _join(found: list[tuple[Ints, int]]) -> tuple[Ints, Ints]:
    first = np.concatenate([starts for starts, _ in found])
    return first, np.concatenate([starts + length for starts, length in found])


def exact_runs(words_: CorrectedWords, role: Roles, names: NameFilter, entry: Entry, first: Ints) -> tuple[Ints, Ints]:
    """The first and stop word of the runs that begin at one of `first` and may be a name."""
    follows = appended(words_.follows, False)
    runs, found = words_.hashes[first], []
    for length in range(1, LONGEST_NAME + 1):
        found.append((first[names.holds(runs, entry)], length))
        goes_on = follows[first + length] & names.holds(runs, Entry.PREFIX)
        first = first[goes_on]
        if not len(first):
            break
        runs = extend(runs[goes_on], words_.hashes[first + length])
    first, stop = _join(found)
    nominal, separated = prefix_sums(role.nominal), prefix_sums(words_.separated)
    kept = np.where(stop - first == 1, role.alone[first], nominal[stop] > nominal[first]) & role.closes[stop - 1]
    # Vocabularies invert names ("Headache, Chronic"), and a list must not pass for one: "headache, chronic cough".
    kept &= (separated[stop] == separated[first + 1]) | role.ends_phrase[stop - 1]
    return first[kept], stop[kept]


def loose_runs(words_: CorrectedWords, role: Roles, names: NameFilter) -> tuple[Ints, Ints]:
    """The runs of allowed tags whose words may be a name's, in another order or less a dispensable one."""
    hashes = np.where(role.painful, np.uint64(word_hash(PAIN)), words_.hashes)
    content = ~role.function & (role.nominal | role.acronym | role.painful) & names.knows(hashes)
    usable = appended((content | role.function) & words_.follows & ~words_.separated, False)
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
    nominal = prefix_sums(role.nominal)
    kept = role.closes[stop - 1] & (nominal[stop] > nominal[first])
    return first[kept], stop[kept]


def how_written(role: Roles, first: Ints, stop: Ints) -> Ints:
    """The `Written` bits of each run."""
    plain, special = prefix_sums(~role.acronym), prefix_sums(role.special)
    bits: Ints = Written.PLAIN * (plain[stop] > plain[first])
    bits |= Written.SPECIAL * (special[stop] > special[first])
    return bits | role.ordinariness[first] * (stop - first == 1)
