"""One's own terms, from a spreadsheet."""

import unicodedata

import openpyxl
import pytest

import kbgraph
from kbgraph.common.errors import InputError
from kbgraph.cypher.catalogue import knowledge_bases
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
    "decomposed": unicodedata.normalize(
        "NFD", CLEAN.replace(",,Ménière attack", ",,1.0").replace("leaflet", "leaflet\0")
    ),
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
    encodings = {"semicolons": "utf-8", "titled": "utf-8-sig", "decomposed": "utf-8", "reordered": "utf-8"}
    paths = [library.write(f"{way}/terms.csv", text.encode(encodings[way])) for way, text in SAVED.items()]
    for path in [*paths, library.folder / "terms.xlsx"]:
        library.load(path, replace=True)
        assert library.content("terms") == expected, path


def test_an_ambiguous_table_is_refused_with_the_cause(library):
    tables = {
        "asthma\ngout\n": "no column of terms",
        "name,type\nFever, mild,disorder\n": "more cells at line 2",
        "name,action\nGout,blok\n": "line 2: 'blok' is not an action",
        "id,name\n1.23457E+11,Gout\n1.23457E+11,Acne\n": "line 2: A spreadsheet has rounded the id",
        "name,type\nGout,disorder\nAcne,skin thing\n": "line 3: 'skin thing' is not a type",
        'name,type\n"Gout,disorder\nAcne,disorder\n': "line 2: This row has a stray quote mark",
    }
    for text, cause in tables.items():
        with pytest.raises(InputError, match=cause):
            library.load(library.write("terms.csv", text))
    assert library.loads() == {}


def test_synonyms_follow_the_concept_they_name_whenever_it_is_loaded(library):
    report = library.load(library.write("mine.csv", "cui,term\nmesh:d001249,wheezy chest\nC0004096,tight lungs\n"))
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


def write_workbook(library, name, **sheets):
    workbook = openpyxl.Workbook()
    for title, text in sheets.items():
        sheet = workbook.create_sheet(title)
        for line in text.splitlines():
            sheet.append(line.split(","))
    workbook.save(library.folder / name)
    return library.folder / name


def titles(library, name):
    return {id: concept["name"] for id, concept in library.concepts(name).items()}


def test_sheets_that_each_number_their_rows_from_one_are_kept_apart(library):
    signs, drugs = "id,name,parent\n1,Tech neck,\n2,Text neck,1", "name,id,notes,parent\nZorblax,1"
    library.load(write_workbook(library, "mine.xlsx", Signs=signs, Drugs=drugs, More="id,synonym\n2,phone neck"))
    assert titles(library, "mine") == {
        "mine:Signs/1": "Tech neck",
        "mine:Signs/2": "Text neck",
        "mine:Drugs/1": "Zorblax",
    }
    assert library.relations("mine") == [("mine:Signs/2", "IS_A", "mine:Signs/1")]
    assert "phone neck" in library.names("mine", "mine:Signs/2")
    with pytest.raises(InputError, match=r"sheet 'More', line 2: The id '1' is used on the sheets 'Signs' and 'Drugs'"):
        library.load(write_workbook(library, "mine.xlsx", Signs=signs, Drugs=drugs, More="id,synonym\n1,zorb"))
    with pytest.raises(InputError, match="'Zorblax' here, and 'Tech neck' on the sheet 'Signs'"):
        library.load(write_workbook(library, "mine.xlsx", Signs=signs, Drugs="id,name\n1,Zorblax"))


def test_a_formula_that_was_never_calculated_is_refused_only_where_it_is_read(library):
    assert library.load(write_workbook(library, "mine.xlsx", Terms="name,length\nGout,=LEN(A2)")).concepts == 1
    with pytest.raises(InputError, match=r"sheet 'Terms', line 2: .*formula"):
        library.load(write_workbook(library, "mine.xlsx", Terms="name,synonyms\nGout,=LOWER(A2)"))


def test_files_of_one_name_never_merge_their_rows(library):
    east = library.write("east/terms.csv", "id,name\n1,Tech neck\n2,Gamer thumb\n")
    west = library.write("west/terms.csv", "id,name\n1,Zorblax\n2,Gamer thumb\n")
    library.load(east)
    with pytest.raises(InputError, match=r"'1' is 'Tech neck' in .*east.*, and 'Zorblax' in .*west"):
        library.load(west)
    library.load(west, name="west")
    assert library.same_as() == [("terms:2", "terms:2")]


def test_a_missing_value_is_no_id_synonym_or_type(library):
    library.load(
        library.write("r.csv", "id,name,synonyms,type\nNA,Tech neck,NA,NA\nNA,Zorblax,NA,drug\n-,Sodium,Na,\n")
    )
    assert library.names("r") == {
        ("term:tech_neck", "Tech neck", "preferred"),
        ("term:zorblax", "Zorblax", "preferred"),
        ("term:sodium", "Sodium", "preferred"),
        ("term:sodium", "Na", "synonym"),
    }


def test_a_bare_code_is_meshs_only_if_its_name_or_its_heading_says_so(library):
    report = library.load(library.write("own.csv", "code,name\nD001249,Gamer thumb\n"))
    assert "'D001249': taken as your own codes" in report.notes[0]
    library.load(library.write("named.csv", "code,name,synonyms\nD001249,asthma,wheezy chest\nD006073,Gout,\n"))
    library.records("starter", asthma())
    library.load(library.write("headed.csv", "MeSH id,name\nD001249,tight lungs\n"))
    assert titles(library, "own") == {"own:D001249": "Gamer thumb"}
    assert titles(library, "named") == {"MESH:D001249": "Asthma", "MESH:D006073": "Gout"}
    assert titles(library, "headed") == {"MESH:D001249": "Asthma"}


def test_a_table_cut_down_to_its_header_does_not_empty_its_knowledge_base(library):
    library.load(library.write("terms.csv", CLEAN))
    with pytest.raises(InputError, match="now empty"):
        library.load(library.write("terms.csv", CLEAN.splitlines()[0]))
    assert len(library.concepts("terms")) == 3


def test_action_and_near_are_stored_on_the_names(library):
    library.records("starter", asthma())
    table = """id,name,synonyms,action,near
MESH:D001249,,puffs,,"Inhalers; blue pump, wheeze"
MESH:D001249,,puffs; wheezy chest,Link,breath
MESH:D001249,,wheezy chest,,
MESH:D001249,Asthma,cardiac asthma,block,
,,apple; Big Apple,BLOCK,
,cold,,block,weather
,Screen headache,,,monitor
"""
    report = library.load(library.write("mine.csv", table))
    rows = library.query("MATCH ()-[n:NAMES]->(c {kb: 'mine'}) RETURN n.text, c.id, c.type, n.near, n.blocks")
    assert sorted(rows) == [
        ("Big Apple", "blocked:apple", None, None, True),
        ("Screen headache", "term:screen_headache", "other", ["monitor"], None),
        ("apple", "blocked:apple", None, None, True),
        ("cardiac asthma", "MESH:D001249", "disorder", None, True),
        ("cold", "blocked:cold", None, ["weather"], True),
        ("puffs", "MESH:D001249", "disorder", ["blue pump", "breath", "inhaler", "wheeze"], None),
        ("wheezy chest", "MESH:D001249", "disorder", None, None),
    ]
    assert report.notes == ()


def test_the_catalogue_says_which_knowledge_bases_are_the_users_own_terms(library):
    library.records("starter", asthma())
    library.load(library.write("terms.csv", CLEAN))
    library.load(library.write("links.csv", "subject,relation,object\nasthma,causes,spins\n"))
    library.write("ontology/checksums.csv", "file,md5\na.obo,0\n")
    library.load(library.write("ontology/a.obo", "[Term]\nid: A:1\nname: gout\n").parent)
    # Earlier versions stored no such property.
    library.query("MATCH (kb:KnowledgeBase) REMOVE kb.is_own")
    assert [kb.name for kb in knowledge_bases(library.graph) if kb.is_own] == ["terms"]


def test_relations_join_concepts_of_any_knowledge_base_by_id_or_name(library):
    table = """Subject,Relation,Object,Source
Zorblax,side effect,C0004096; fevers,Our survey
7,is a,zorb,
zorblax,side effect,asthma,Label
Calmivex,treats,cold,
Calmivex,,asthma,
"""
    report = library.load(library.write("links.csv", table))
    assert "No other knowledge base holds" in report.notes[0] and report.files[0].bad_lines[0].line == 6
    others = {"A:1": ["Fever"], "A:2": ["Common cold", "cold"], "A:3": ["COPD", "COLD"], "A:4": ["Zorb"]}
    names = [Name(id, text, "synonym" if i else "preferred") for id in others for i, text in enumerate(others[id])]
    library.records("starter", [*asthma(), *names, Name("A:2", "fever")])
    library.load(library.write("drugs.csv", "id,name,type\n7,Zorblax,drug\n"))
    joined = """MATCH (a)-[:SAME_AS]-({kb: 'links'})-[r]->({kb: 'links'})-[:SAME_AS]-(b)
                RETURN a.kb, a.id, type(r), b.kb, b.id, r.source"""
    assert sorted(library.query(joined)) == [
        ("drugs", "drugs:7", "IS_A", "starter", "A:4", "links.csv"),
        ("drugs", "drugs:7", "SIDE_EFFECT", "starter", "A:1", "Our survey"),
        ("drugs", "drugs:7", "SIDE_EFFECT", "starter", "MESH:D001249", "Label; Our survey"),
    ]
    report = library.load(library.folder / "links.csv", replace=True)
    assert (report.names, report.relations) == (0, 4)
    assert "holds 'Calmivex'." in report.notes[0] and "More than one concept is called 'cold'" in report.notes[1]


def test_a_folder_of_terms_and_relations_refers_to_its_own_ids_and_to_parents_elsewhere(library):
    library.records("starter", asthma())
    library.write("mine/nodes.csv", "id,name,parent\n1,Zorblax,\n2,Gym wheeze,Asthma\n")
    library.load(library.write("mine/edges.csv", "subject,predicate,object\n1,ex:mayTreat,gym wheezes\n").parent)
    assert library.relations("mine") == [("nodes:1", "MAY_TREAT", "nodes:2"), ("nodes:2", "IS_A", "MESH:D001249")]
    assert library.concepts("mine")["nodes:2"]["type"] == "disorder" and library.names("mine", "MESH:D001249") == {}
