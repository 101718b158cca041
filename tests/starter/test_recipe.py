"""The rules that join the sources, on small wheels in the real ones' formats."""

import pickle

import pytest
from small_wheels import ASTHMA, annotation, drug_list, phenotype, term

from kbgraph.loader.records import TypeRelation


def test_one_disease_in_four_sources_is_one_concept(build):
    built = build(
        mesh=[ASTHMA],
        mondo=[term("1", "wheezing disease", "MESH:D1", "UMLS:C1", "DOID:9")],
        doid=[term("DOID:9", "airway disease", "UMLS_CUI:C2", parent="DOID:4")],
        hpo=[phenotype("HP:1", "Asthma")],
    )
    xrefs = ("MONDO:1", "UMLS:C1", "DOID:9", "HP:1")
    assert [(c.id, c.type, c.xrefs) for c in built.concepts.values()] == [("MESH:D1", "disorder", xrefs)]
    assert built.claims("Asthma") == {"MESH:D1": "preferred"}
    assert built.claims("airway disease") == {"MESH:D1": "synonym"}


def test_an_id_that_two_diseases_cite_joins_neither(build):
    built = build(mesh=[ASTHMA], mondo=[term("1", "night asthma", "MESH:D1"), term("2", "day asthma", "MESH:D1")])
    assert {id_: concept.xrefs for id_, concept in built.concepts.items()} == {
        "MESH:D1": (),
        "MONDO:1": (),
        "MONDO:2": (),
    }


def test_names_settle_which_of_two_citing_diseases_is_meant(build):
    mondo = [term("1", "night asthma", "MESH:D1"), term("2", "airway disorder", "MESH:D1", synonyms=["asthma"])]
    assert build(mesh=[ASTHMA], mondo=mondo).concepts["MESH:D1"].xrefs == ("MONDO:2",)


def test_a_shared_icd_code_joins_nothing(build):
    built = build(
        mondo=[term("1", "night asthma", "ICD10CM:J45")],
        doid=[term("DOID:9", "day asthma", "ICD10CM:J45", parent="DOID:4")],
    )
    assert list(built.concepts) == ["MONDO:1", "DOID:9"]


def test_a_disease_that_cites_two_mesh_records_does_not_merge_them(build):
    built = build(
        mesh=[ASTHMA, ("D2", "Croup", "", "C08.3")], mondo=[term("1", "airway disease", "MESH:D1", "MESH:D2")]
    )
    assert list(built.concepts) == ["MESH:D1", "MESH:D2", "MONDO:1"]


def test_a_finding_is_not_joined_to_the_inherited_disease_that_shows_it(build):
    built = build(
        mondo=[term("1", "bleeder disease", "UMLS:C1", "OMIM:1")],
        hpo=[phenotype("HP:1", "Reduced factor activity", "xref: UMLS:C1")],
    )
    assert list(built.concepts) == ["MONDO:1", "HP:1"]


def test_what_is_not_human_medicine_is_left_out(build):
    built = build(
        mesh=[
            ASTHMA,
            ("D2", "Paris", "", "Z01.542"),
            ("D3", "Disease", "", "C23.550.288"),
            ("D4", "Mange", "", "C01|C22"),
        ],
        supplements=[("C1", "Ro 195686", "", "D2")],
        mondo=[term("1", "canine asthma", parent="0005583"), term("2", "obsolete wheeze")],
        hpo=[phenotype("HP:1", "Severe", parent="HP:0012823"), phenotype("HP:2", "Old", "is_obsolete: true")],
    )
    assert list(built.concepts) == ["MESH:D1"]


@pytest.mark.parametrize(
    ("trees", "expected"),
    [
        ("C08.381|C04.588", ("disorder", ("T191",))),
        ("C10.597|C23.888.592", ("disorder", ("T184",))),
        ("D20.215.894.899", ("drug", ("T121", "T129"))),
        ("E04.502|E01.370.372.250", ("diagnostic", ("T060",))),
        ("A03.620", ("anatomy", ("T023",))),
    ],
)
def test_types_come_from_tree_numbers(build, trees, expected):
    concept = build(mesh=[("D1", "Something", "", trees)]).concepts["MESH:D1"]
    assert (concept.type, concept.semantic_types) == expected


def test_inverted_names_get_their_natural_order_and_lose_index_forms(build):
    built = build(mesh=[ASTHMA, ("D2", "Wheeze, Nocturnal, Type 2", "", "C08.1")])
    assert "Asthma, Bronchial" not in built.spellings("MESH:D1")
    assert built.spellings("MESH:D2") == {"Wheeze, Nocturnal, Type 2", "Nocturnal Wheeze Type 2"}


def test_variants_and_acronyms_are_recovered_by_rule(build):
    built = build(
        mesh=[("D1", "Liver Neoplasms", "", "C04.1"), ("D2", "Deep Sound Imaging", "DSI Scans|NMR Scans", "E01.370.3")],
        mondo=[term("1", "liver cancer")],
    )
    assert built.best("liver cancer") == built.best("hepatic neoplasm") == ["MESH:D1"]
    assert built.best("DSI") == ["MESH:D2"]
    assert built.best("NMR") == []


def test_synonyms_lose_their_catalogue_marks(build):
    synonyms = [
        "brittle nose (disease)",
        "BNS1 - nose fragility",
        "bonds",
        "NOSE1",
        "nose, susceptibility to",
        "AT1",
        "BN",
    ]
    built = build(mondo=[term("1", "brittle old nose disease syndrome", synonyms=synonyms)], genes=["NOSE1"])
    expected = {"brittle old nose disease syndrome", "brittle nose", "BNS1", "nose fragility", "BONDS"}
    assert built.spellings("MONDO:1") == expected


def test_a_synonym_does_not_compete_with_another_disorders_own_name(build):
    built = build(mesh=[ASTHMA], mondo=[term("1", "night cough", synonyms=["bronchial asthma"])])
    assert built.claims("bronchial asthma") == {"MESH:D1": "synonym"}


def test_a_broad_synonym_is_only_related(build):
    lines = ['synonym: "Sore nose" EXACT layperson []', 'synonym: "Nose trouble" BROAD []']
    built = build(hpo=[phenotype("HP:1", "Rhinalgia", *lines)])
    assert (built.claims("sore nose"), built.claims("nose trouble")) == ({"HP:1": "synonym"}, {"HP:1": "related"})


def test_symptoms_are_those_often_seen_in_the_disease(build):
    built = build(
        mesh=[ASTHMA],
        mondo=[term("1", "asthma", "Orphanet:7")],
        hpo=[phenotype(f"HP:{number}", f"Sign {number}") for number in range(6)],
        annotations=[
            annotation("ORPHA:7", "HP:0", frequency="8/12"),
            annotation("ORPHA:7", "HP:4", frequency="HP:0040283"),
            annotation("ORPHA:7", "HP:5"),
            annotation("ORPHA:7", "HP:1", qualifier="NOT"),
            annotation("ORPHA:7", "HP:2", frequency="0/12"),
            annotation("ORPHA:7", "HP:3", aspect="I"),
        ],
    )
    assert built.relations == {("MESH:D1", "SYMPTOM", "HP:0")}


def test_where_sources_disagree_on_the_broader_disease_mesh_wins(build):
    built = build(
        mesh=[ASTHMA, ("D2", "Night Asthma", "", "C08.127.1")],
        mondo=[term("2", "night asthma"), term("1", "asthma", parent="2")],
    )
    assert built.relations == {("MESH:D2", "IS_A", "MESH:D1"), ("MESH:D1", "FILED_UNDER", "MESH:D2")}


def test_a_drug_joins_mesh_by_name_and_its_listed_id_is_its_action(build):
    data = {"name": "Zorbafil", "mesh_id": "D2", "drugbank_id": "DB1"}
    built = build(
        mesh=[("D1", "Zorbafil Citrate", "", "D03.1"), ("D2", "Vasodilators", "", "D27.505.954")],
        drugs=drug_list((data, "zorbex", "zbf", "heat", "1-(4-ethoxy-3-methyl)-piperazine")),
    )
    assert (built.concepts["MESH:D1"].type, built.concepts["MESH:D1"].xrefs) == ("drug", ("DRUGBANK:DB1",))
    assert built.spellings("MESH:D1") == {"Zorbafil Citrate", "Zorbafil", "zorbex", "ZBF"}
    assert built.relations == {("MESH:D1", "HAS_ACTION", "MESH:D2")}


def test_a_combination_is_one_concept_that_a_list_of_two_drugs_does_not_name(build):
    names = ("Alphacin", "Betacin Patch", "Alphacin and Betacin", "Betacin/alphacin")
    built = build(drugs=drug_list(*(({"name": name, "medline_plus_id": "a1"}, name.lower()) for name in names)))
    (product,) = built.best("betacin/alphacin")
    assert built.relations == {
        (product, "HAS_INGREDIENT", "DRUG:alphacin"),
        (product, "HAS_INGREDIENT", "DRUG:betacin"),
    }
    assert built.best("alphacin and betacin") == []


def test_the_drug_list_cannot_name_a_class_or_function(build):
    with pytest.raises(pickle.UnpicklingError, match="only data"):
        build(drugs={"drug_variant_to_canonical": len})


def test_the_network_is_stated_in_tuis(build):
    built = build(network=[("alga", "isa", "plant"), ("disease_or_syndrome", "co-occurs_with", "finding")])
    relations = [record for record in built.records if isinstance(record, TypeRelation)]
    assert relations == [TypeRelation("T003", "ISA", "T002"), TypeRelation("T047", "CO_OCCURS_WITH", "T033")]
