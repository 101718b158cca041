"""What the sentence decides."""

import pytest


def names(kb, text):
    return [entity.concepts[0].name for entity in kb.link(text).entities if entity.concepts]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("I have been in recovery from my ED (anorexia) for 2 years", "Feeding and Eating Disorders"),
        ("Viagra no longer helps my ED", "Erectile Dysfunction"),
        ("He has MS with a diastolic murmur and atrial fibrillation after rheumatic fever", "Mitral Valve Stenosis"),
        ("I have PsA and take Humira", "Arthritis, Psoriatic"),
        ("Do I need an epi for my peanut allergy", "Epinephrine"),
        ("PSA is up, does that mean prostrate cancer", "Prostatic Neoplasms"),
        ("ECG showed ST depression", "ST segment depression"),
        ("I have chron's disease", "Crohn Disease"),
        ("I had lapband surgery", "Gastric banding"),
        ("I was given tPA for my stroke", "Tissue Plasminogen Activator"),
        ("I want to kill myself", "Suicidal Ideation"),
        ("He says he wants to kill himself", "Suicidal Ideation"),
        ("I want to end it all", "Suicidal Ideation"),
        ("I have been cutting myself", "Self-Injurious Behavior"),
        ("I can't breathe", "Dyspnea"),
        ("I can't sleep", "Sleep Initiation and Maintenance Disorders"),
        ("It burns when I pee", "Dysuria"),
        ("I gained weight on Zoloft", "Weight Gain"),
        ("my hair is falling out", "Alopecia"),
        ("my sugar is high all the time and my feet tingle", "Hyperglycemia"),
        ("the sulfur burps are awful", "Eructation"),
    ],
)
def test_the_sentence_gives_a_word_its_sense_and_a_description_its_concept(kb, text, name):
    assert name in names(kb, text)


@pytest.mark.parametrize(
    ("text", "only"),
    [
        ("Went to the ED last night with chest pain", ["Chest Pain"]),
        ("My PCP put me on lisinopril", ["Lisinopril"]),
        ("My Drs don't know what is wrong", []),
        ("How serious is her disease?", []),
        ("Can I take oxycodone hcl?", ["Oxycodone"]),
        ("Can I take Sudafed PE?", ["Phenylephrine"]),
        ("headache, nausea, ect.", ["Headache", "Nausea"]),
        ("I fell off the roof while replacing shingles and now my back hurts", ["Back Pain"]),
        ("My duedate is in March.", []),
        ("I have piles of laundry to do.", []),
        ("I slept well and my appetite is fine.", []),
    ],
)
def test_words_that_mean_something_else_get_no_disease_or_drug(kb, text, only):
    entities = [one for one in kb.link(text).entities if one.concepts and one.type in ("disorder", "drug")]
    assert [one.concepts[0].name for one in entities] == only


def test_a_suffix_that_may_change_a_drug_lowers_its_score(kb):
    plain, salt, other = (
        kb.link(f"I take {name} daily.").entities for name in ("metformin", "metformin XR", "metformin PM")
    )
    assert [len(plain), len(salt), len(other)] == [1, 1, 1]
    assert other[0].concepts[0].score < 0.7 < min(plain[0].concepts[0].score, salt[0].concepts[0].score)


def test_a_defined_abbreviation_is_no_surer_than_its_long_form(kb):
    long, *short = kb.link("I have chronic widespread pain (CWP). Is CWP curable?").entities
    assert short and all(one.concepts[0].score <= long.concepts[0].score for one in short)


def test_a_description_finds_a_concept_of_any_knowledge_base(load, concepts):
    from kbgraph.loader.records import Concept, Name

    load("plain", [Concept("x:1", "disorder"), Name("x:1", "Elbow pain", "preferred")])
    assert list(concepts("My elbow hurts.", ["plain"]).values()) == ["x:1"]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("The doctors have not ruled out cancer.", ["hypothetical"]),
        ("no hx of diabetes", ["negated"]),
        ("Fever: no. Cough: none. Rash: denied.", ["negated"] * 3),
        ("I am pain free and seizure-free.", ["negated"] * 2),
        ("I can't sleep without melatonin", ["", ""]),
        ("ive been so depressed since having my baby", [""]),
        ("I have a family history of colon cancer", ["other"]),
        ("I have gout. Could it be lupus?", ["", "hypothetical"]),
        ("My doc wants me on a statin but lipitor gave my dad muscle aches", ["hypothetical", "other", "other"]),
        ("Sertraline lifted my depression", ["", ""]),
        ("I don&#39;t have a fever", ["negated"]),
    ],
)
def test_assertions(kb, text, flags):
    def flagged(entity):
        return (
            "negated" * entity.negated + "hypothetical" * entity.hypothetical + entity.experiencer.replace("self", "")
        )

    assert [flagged(entity) for entity in kb.link(text).entities] == flags


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("I don't have diabetes. Why do I get headachs?", ["headachs"]),
        ("I don't have a fever anymore but the cough won't go away", ["cough"]),
        ("Can I take ibuprofen with warfarin?", ["ibuprofen", "warfarin"]),
        ("can a drug remove a growth on the neck?", ["growth on the neck"]),
    ],
)
def test_a_topic_is_not_what_is_denied_and_may_be_two_drugs_or_a_description(kb, text, topics):
    assert [entity.text for entity in kb.link(text).topics] == topics


def test_foreign_words_are_not_entities(kb):
    assert [entity.text for entity in kb.link("My doctor says I have asthma. Спасибо большое").entities] == ["asthma"]
