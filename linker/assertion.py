"""Whether a text denies an entity, and whether it is the writer's or someone else's."""

import numpy as np

from kbgraph.linker.learning.arrays import Bools, Column, Ints, appended, covered
from kbgraph.linker.learning.segments import Segments
from kbgraph.linker.learning.weights import cross_features
from kbgraph.linker.text.analysis import Analysis, Tag
from kbgraph.linker.text.words import Is, key_set

_DENYING = """no not never without neither nor none nobody deny denied denying
    dont doesnt didnt havent hasnt hadnt isnt wasnt arent werent"""
_ENDED = "gone resolved disappeared"
_DENIALS, _GONE = key_set(_DENYING), key_set(_ENDED)
_CUES = key_set(f"{_DENYING} {_ENDED} negative ruled free o")  # Every rule needs one of these.
# A denial reaches an entity through these verbs alone: "don't have asthma", but not "can't control asthma".
_HAVING = key_set(
    """have has had having get got gotten take taking taken took use using used on been be feel feeling felt
    experience experienced experiencing suffer suffered suffering diagnosed show showed shown showing find found
    see seen notice noticed reveal revealed develop developed receive received given undergo undergone
    need needed require required any a an the or and nor other one"""
)
_LEADS_ON = key_set(
    """sign symptom history evidence trace indication diagnosis type kind form sort issue problem such
    suffer suffered suffering diagnosed positive"""
)
_NOT_DENIED = key_set("only just sure certain doubt idea matter cure help relief luck good better worse able enough")
_BELIEVING = key_set("think believe")
_SUPPOSING = key_set("if whether unless can could would will should may might must please how what why to")
_INVERTED = key_set("isnt arent wasnt doesnt")
_SUBJECTS = key_set("i im ive he she we")
_TESTS = key_set("test biopsy scan mri ct ray xray ultrasound culture screening mammogram panel")
_COPULAS = key_set("is was are were came come back been all both test tested result has have")
_PRESENT = key_set("required needed necessary present found seen detected done performed given")
_WHETHER = key_set("whether")
_NEGATIVE, _RULED, _OUT, _FOR, _FREE, _OF, _AND = map(key_set, "negative ruled out for free of and".split())
_W, _O = key_set("w"), key_set("o")

_PEOPLE = key_set(
    """mother mom mum mommy father dad daddy parent son daughter child kid baby infant toddler newborn boy girl
    brother sister sibling twin husband wife spouse partner boyfriend girlfriend fiance fiancee friend neighbor
    grandmother grandma grandfather grandpa grandparent grandson granddaughter grandchild aunt uncle cousin
    niece nephew relative stepson stepdaughter stepmother stepfather client student patient coworker colleague hubby
    bf gf member"""
)
_THIRD_PERSON = key_set("he she his her him")
_CLINICIANS = key_set("doctor dr doc physician surgeon specialist nurse dentist pharmacist gp")
_OWNERS = key_set("my our her his")
_FIRST_PERSON = key_set("i im ive")
_UNDERGOING = key_set(
    "had take took taking diagnosed suffer suffered suffering feel felt experience experienced experiencing "
    "got get started developed use used prescribed"
)
_HAVE = key_set("have has ive")
_MY, _MINE, _ME = map(key_set, ("my", "mine", "myself"))


def _unasserted(analysis: Analysis, opens: Bools, listing: Bools) -> Bools:
    """Where a denial is only supposed, asked about or advised: "if no fever", "can it heal without surgery"."""
    tokens = analysis.tokens
    key = tokens.trait("key")
    supposing = _SUPPOSING(key) & ~analysis.tagged(Tag.ADP)
    # A new subject ends the supposition, unless it is the supposition's own: "if I have no fever".
    fresh = listing | opens | (_SUBJECTS(key) & ~tokens.shifted(supposing, -1))
    place = tokens.by_text.previous_true_index(supposing)
    supposed = (
        (place >= 0)
        & (place >= tokens.by_text.previous_true_index(fresh))
        & (np.arange(len(key)) - place <= 7)
        & ~opens
    )
    return supposed | (opens & _INVERTED(key)) | (tokens.shifted(_WHETHER(key), -2) & tokens.shifted(listing, -1))


def negated(analysis: Analysis, first: Ints, stop: Ints) -> Bools:
    """A denial runs on through a list, and ends at "but", at a new clause, or at a verb that is not of having."""
    tokens, tagged = analysis.tokens, analysis.tagged
    key, size = tokens.trait("key"), len(tokens)
    if not _CUES(key).any():
        return np.zeros(len(first), np.bool_)
    opens = np.zeros(size, np.bool_)
    opens[tokens.sentence_bounds[:-1]] = True

    def after(marked: Bools) -> Bools:
        return tokens.shifted(marked, -1) & ~opens

    in_entity = covered(size, first, stop)
    ruled_out = _OUT(key) & after(_RULED(key))
    denial = (_DENIALS(key) | (_O(key) & tokens.shifted(_W(key), -2))) & ~in_entity
    denial |= ruled_out | (_FOR(key) & after(_NEGATIVE(key))) | (_OF(key) & after(_FREE(key)))
    mark = (tokens.flags & (Is.SEPARATOR | Is.JOINER)) > 0
    listing = mark | tagged(Tag.CCONJ)
    denial &= ~_unasserted(analysis, opens, listing)
    passes = (tagged(Tag.NOUN, Tag.ADJ, Tag.ADV, Tag.NUM) & ~_NOT_DENIED(key)) | _HAVING(key) | in_entity | mark
    passes |= tagged(Tag.ADP) & after(_LEADS_ON(key))
    believing = _BELIEVING(key)  # "I don't think it is asthma"
    passes |= believing | ((after(believing) | after(after(believing))) & tagged(Tag.PRON, Tag.AUX, Tag.SCONJ))
    # A list goes on only from one of its items: not in "No, asthma is ..." or "no fever and have a cough".
    passes &= ~(mark & after(denial)) & ~(after(listing) & tagged(Tag.VERB, Tag.AUX, Tag.ADV) & ~in_entity)
    passes &= ~_AND(key) | ~tokens.shifted(tagged(Tag.DET), 1)
    reached = (
        tokens.by_text.previous_true_index(denial)[first]
        > tokens.by_text.previous_true_index((~passes & ~denial) | tokens.shifted(opens, 1))[first]
    )
    new_clause = after(listing)[first] & appended(tagged(Tag.AUX) & ~opens, False)[stop]
    reached &= ~appended(_NOT_DENIED(key) & tagged(Tag.NOUN) & ~opens, False)[stop]  # "no pain relief"

    # Or the verdict follows: "HIV was negative", "lupus has been ruled out", "surgery is not needed".
    verdict = appended(
        (_NEGATIVE(key) & ~tokens.shifted(_FOR(key), 1) | tokens.shifted(ruled_out, 1) | _GONE(key)) & ~opens, False
    )
    verdict[:-1] |= _DENIALS(key) & tokens.shifted(_PRESENT(key), 1) & ~opens
    linking = appended(_COPULAS(key) & ~opens, False)
    place = stop
    for _ in range(4):
        place = place + linking[place]
    # A test that came back negative was still done.
    was_done = _TESTS(key)[stop - 1] & appended(_NEGATIVE(key), False)[place]
    denied: Bools = (reached & ~new_clause) | (verdict[place] & (place > stop) & ~was_done)
    return denied


def of_another(analysis: Analysis, first: Ints, identity: Column) -> Bools:
    """An entity belongs to the person last spoken of. Mentions with one `identity` in a text follow each other."""
    tokens, tagged = analysis.tokens, analysis.tagged
    key, size = tokens.trait("key"), len(tokens)
    people, third_person = _PEOPLE(key), _THIRD_PERSON(key)
    if not (people | third_person).any():
        return np.zeros(len(first), np.bool_)
    text_first, text_stop = tokens.text_bounds[tokens.text], tokens.text_bounds[tokens.text + 1]
    position, sentence = np.arange(size), tokens.sentence_of

    def lately(marked: Bools, reach: int) -> Bools:
        place = tokens.by_text.previous_true_index(marked)
        near: Bools = (place >= text_first) & (position - place <= reach)
        return near

    noun_phrase = tagged(Tag.NOUN, Tag.ADJ, Tag.NUM) | ((tokens.flags & Is.JOINER) > 0)
    phrase_opener = tokens.by_text.previous_true_index(~noun_phrase)
    owned = (phrase_opener >= text_first) & _OWNERS(key)[phrase_opener]
    had = (phrase_opener > text_first) & tokens.shifted(_HAVE(key), -1)[phrase_opener] & tagged(Tag.DET)[phrase_opener]
    kin = people & (owned | had | (phrase_opener < text_first) | tokens.shifted(_MINE(key), 2))
    # "He" is the doctor, unless the text has brought in someone else.
    pronoun = third_person & (
        (tokens.by_text.previous_true_index(kin) >= text_first)
        | (tokens.by_text.previous_true_index(_CLINICIANS(key)) < text_first)
    )
    other = kin | pronoun
    writer = lately(_FIRST_PERSON(key), 3) & (_UNDERGOING(key) | (_HAVE(key) & tagged(Tag.VERB))) & ~lately(other, 2)
    in_entity = np.zeros(size, np.bool_)
    in_entity[first] = True
    writer |= _ME(key) | (in_entity & (phrase_opener >= text_first) & _MY(key)[phrase_opener] & ~lately(kin, 3))

    last_other, last_writer = (
        tokens.by_text.previous_true_index(other)[first],
        np.where(writer[first], first, tokens.by_text.previous_true_index(writer)[first]),
    )
    cue = np.maximum(last_other, last_writer)
    # Before anyone is spoken of, as in a subject line, the next person counts.
    next_other, next_writer = (
        size - 1 - Segments(size - tokens.text_bounds[::-1]).previous_true_index(marked[::-1])[::-1][first]
        for marked in (other, writer)
    )
    ahead = (next_other < text_stop[first]) & (next_other < next_writer)
    another = np.where(cue >= text_first[first], last_other > last_writer, ahead)
    direct = (cue >= text_first[first]) & (sentence[cue] == sentence[first])
    group = np.unique(cross_features(identity, tokens.text[first]), return_inverse=True)[1]
    theirs, mine = (np.bincount(group, direct & side)[group] > 0 for side in (another, ~another))
    result: Bools = np.where(direct | (theirs == mine), another, theirs)
    return result
