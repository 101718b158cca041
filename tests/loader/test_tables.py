"""One's own terms, from a spreadsheet."""

import openpyxl
import pytest

import kbgraph
from kbgraph.common.errors import InputError
from kbgraph.loader import loading
from kbgraph.loader.records import Concept, Name

CLEAN = """\
id,name,synonyms,type,parent
1,Ménière attack,spins; dizzy spell,Symptom,
2,"Fever, mild",NA|null,,Ménière attack
,Clinic leaflet,,,
"""
SAVED = {
    "semicolons": 'ID;Name;Synonyms;Type;Parent\r\n1;Ménière attack;"spins; dizzy spell";SYMPTOM;\r\n'
    "2;Fever, mild;NA|null;;1\r\n;Clinic leaflet;;;\r\n;;;;\r\n",
    "titled": "Terms\n\nExported on Monday,,\n" + CLEAN.replace("\n,", "\n\n,"),
    "reordered": "Preferred term\tNotes\tSynonym 1\tSynonym 2\tConcept ID\tEntity type\tBroader\n"
    " Ménière attack \tx\tspins\tdizzy spell\t1\tdisorder\nFever, mild\t\tNA\tnull\t2\t\t1\nClinic leaflet",
}


def asthma(name="Asthma"):
    return [Concept("MESH:D001249", "disorder", ("T047",), ("UMLS:C0004096",)), Name("MESH:D001249", name, "preferred")]


def test_a_table_gives_the_same_concepts_however_it_was_saved(library):
    library.load(library.write("terms.csv", CLEAN))
    concepts, names, relations = expected = library.content("terms")
    assert {id: (concept["name"], concept["type"]) for id, concept in concepts.items()} == {
        "terms:1": ("Ménière attack", "disorder"),
        "terms:2": ("Fever, mild", "disorder"),
        "term:clinic_leaflet": ("Clinic leaflet", "other"),
    }
    assert {text for _, text, kind in names if kind == "synonym"} == {"spins", "dizzy spell", "NA", "null"}
    assert relations == [("terms:2", "IS_A", "terms:1")]

    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet()
    sheet.append(["id", "name", "synonyms", "type", "parent"])
    sheet.append([1, "Ménière attack", "spins\ndizzy spell", "Symptom"])
    sheet.append([2, "Fever, mild", "NA|null", None, 1])
    sheet.append([None, "Clinic leaflet"])
    workbook.save(library.folder / "terms.xlsx")
    encodings = {"semicolons": "utf-8", "titled": "utf-8-sig", "reordered": "utf-8"}
    paths = [library.write(f"{way}/terms.csv", text.encode(encodings[way])) for way, text in SAVED.items()]
    for path in [*paths, library.folder / "terms.xlsx"]:
        library.load(path, replace=True)
        assert library.content("terms") == expected, path


def test_an_ambiguous_table_is_refused_with_the_cause(library):
    tables = {
        "asthma\ngout\n": "no column of terms",
        "name,type\nFever, mild,disorder\n": "more cells at line 2",
        "name,type\nGout,disorder\nAcne,skin thing\n": "line 3: 'skin thing' is not a type",
        'name,type\n"Gout,disorder\nAcne,disorder\n': "line 2: This row has a stray quote mark",
    }
    for text, cause in tables.items():
        with pytest.raises(InputError, match=cause):
            library.load(library.write("terms.csv", text))
    assert library.loads() == {}


def test_synonyms_follow_the_concept_they_name_whenever_it_is_loaded(library):
    report = library.load(library.write("mine.csv", "id,term\nmesh:d001249,wheezy chest\nC0004096,tight lungs\n"))
    assert "'MESH:D001249', 'UMLS:C0004096'" in report.notes[0]

    def borrowed():
        return {id: (c["name"], c["type"], c["semantic_types"]) for id, c in library.concepts("mine").items()}

    library.records("starter", asthma())
    assert borrowed() == dict.fromkeys(["MESH:D001249", "UMLS:C0004096"], ("Asthma", "disorder", ["T047"]))
    library.records("starter", asthma("Bronchial asthma"))
    assert borrowed()["MESH:D001249"] == ("Bronchial asthma", "disorder", ["T047"])
    assert set(library.names("mine", "MESH:D001249")) == {"wheezy chest"}

    mine = library.loads()["mine"]
    library.records("other", [Name("MESH:D006073", "Gout")])
    loading.unload(library.graph, "starter")
    assert library.loads()["mine"] == mine


def test_a_running_program_links_new_synonyms_to_the_concept_that_they_name(library, loader_home):
    library.records("mesh", asthma())
    with kbgraph.connect(home=loader_home) as kb:
        kb.unload("starter")

        def linked():
            entities = kb.link("Is a zorbling chest inherited?").entities
            return [(entity.type, concept.id, concept.name) for entity in entities for concept in entity.concepts]

        assert linked() == []
        library.load(library.write("mine.csv", "id,synonyms\nMESH:D001249,zorbling chest\n"))
        assert linked() == [("disorder", "MESH:D001249", "Asthma")]


def test_a_table_can_add_names_inside_the_knowledge_base_it_refers_to(library):
    library.records("mesh", asthma())
    library.load(library.write("mine.csv", "id,name\nMESH:D001249,Wheezy chest\n"), name="mesh")
    assert library.names("mesh", "MESH:D001249") == {"Asthma": "preferred", "Wheezy chest": "synonym"}
