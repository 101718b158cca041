"""UMLS as it is downloaded."""

import gzip
import zipfile

import pytest
from loaded_graph import atom

from kbgraph.common.errors import InputError
from kbgraph.loader import loading
from kbgraph.loader.assembly.semantic_network import expand
from kbgraph.loader.records import Concept, Name, SemanticType, TypeRelation


def related(first, relation, second, label="", suppress="N"):
    return f"{first}|A1|SCUI|{relation}|{second}|A2|SCUI|{label}|R1||MSH|MSH|||{suppress}||\n"


MRCONSO = (
    atom("C0000001", "Asthma NOS", form="VO", vocabulary="ICD10CM", code="J45")
    + atom("C0000001", "Asthma, bronchial", code="D001249")
    + atom("C0000001", "Asthma (disorder)", "S", vocabulary="SNOMEDCT_US", code="195967001")
    + atom("C0000001", "Old asthma", "S", vocabulary="SNOMEDCT_US", code="1", suppress="O")
    + atom("C0000001", "Asma", language="SPA", vocabulary="MSHSPA", code="D001249")
    + atom("C0000002", "NA", vocabulary="RXNORM", code="9853")
    + atom("C0000002", "null", "S", vocabulary="OMIM", code="MTHU000001")
    + atom("C0000002", '5" of salt', "S", vocabulary="RXNORM", code="9853")
    + atom("C0000003", "Lung disease", code="D008171")
    + atom("C0000004", "France")
    + atom("C0000005", "Withdrawn", suppress="Y")
)
MRSTY = "".join(
    f"C000000{number}|{tui}|A1|Name|AT1||\n"
    for number, tui in [(1, "T047"), (2, "T197"), (2, "T121"), (3, "T047"), (4, "T083"), (5, "T047")]
)
MRREL = (
    related("C0000001", "PAR", "C0000003", "inverse_isa")
    + related("C0000003", "CHD", "C0000001", "isa")
    + related("C0000001", "RO", "C0000002", "may_treat")
    + related("C0000001", "SIB", "C0000004")
    + related("C0000001", "RO", "C0000004", suppress="O")
)
MRDEF = "C0000001|A1|AT1||MSHSPA|Asma.|N||\nC0000001|A1|AT2||MSH|Narrow airways.|N||\n"
SRDEF = (
    "STY|T046|Pathologic Function|B1|||||patf||\r\nSTY|T047|Disease or Syndrome|B1.1|||||dsyn||\r\n"
    "STY|T121|Pharmacologic Substance|A1|||||phsu||\r\nRL|T154|treats|R3|||||TS|treated_by|\r\n"
)
SRSTR = "Disease or Syndrome|isa|Pathologic Function|D|\nPharmacologic Substance|treats|Pathologic Function|D|"


def write_release(library, folder="2025AB"):
    meta = {"MRCONSO.RRF": MRCONSO, "MRSTY.RRF": MRSTY, "MRREL.RRF": MRREL, "MRDEF.RRF": MRDEF, "MRSAT.RRF": "x|"}
    paths = [library.write(f"{folder}/META/{name}", text) for name, text in meta.items()]
    return [*paths[:-1], library.write(f"{folder}/NET/SRDEF", SRDEF), library.write(f"{folder}/NET/SRSTR", SRSTR)]


def network(library):
    return sorted(tuple(row) for row in library.graph.run("link/type_relations")[0]["counts"])


def test_a_release_gives_concepts_names_types_codes_and_relations(library):
    write_release(library)
    report = library.load(library.folder)
    concepts = library.concepts("umls")
    assert concepts["UMLS:C0000001"] == {
        **{"id": "UMLS:C0000001", "kb": "umls", "name": "Asthma, bronchial", "definition": "Narrow airways."},
        **{"type": "disorder", "semantic_types": ["T047"]},
        "xrefs": ["ICD10CM:J45", "MESH:D001249", "SNOMEDCT:195967001"],
    }
    spellings = {"Asthma NOS", "Asthma, bronchial", "Asthma (disorder)", "Asthma"}
    assert set(library.names("umls", "UMLS:C0000001")) == spellings
    assert library.names("umls", "UMLS:C0000002") == {"NA": "preferred", "null": "synonym", '5" of salt': "synonym"}
    assert (concepts["UMLS:C0000002"]["type"], concepts["UMLS:C0000002"]["xrefs"]) == ("drug", ["RXNORM:9853"])
    assert "type" not in concepts["UMLS:C0000004"] and "UMLS:C0000005" not in concepts
    assert library.relations("umls") == [
        ("UMLS:C0000001", "IS_A", "UMLS:C0000003"),
        ("UMLS:C0000002", "MAY_TREAT", "UMLS:C0000001"),
    ]
    path = "MATCH (drug)-[:HAS_TYPE]->()-[:TREATS]->()<-[:HAS_TYPE]-({id: 'UMLS:C0000001'}) RETURN drug.name"
    assert library.query(path) == [("NA",)]
    assert network(library) == [("T121", "T046", 1), ("T121", "T047", 1)] and report.type_relations == 3
    assert library.query("MATCH (kb:KnowledgeBase) RETURN kb.version") == [("2025AB",)]


def test_tables_one_at_a_time_and_a_zip_of_split_tables_give_the_same_graph(library):
    paths = write_release(library)
    for path in paths[::-1][:3]:
        library.load(path)
    library.load(*paths[:3])
    expected = library.content("umls"), network(library)
    with zipfile.ZipFile(library.folder / "meta.nlm", "w") as inner:
        for piece, text in (("ab", MRCONSO[100:]), ("aa", MRCONSO[:100])):
            inner.writestr(f"2025AB/META/MRCONSO.RRF.{piece}.gz", gzip.compress(text.encode()))
        for path in paths[1:]:
            inner.writestr(f"2025AB/{path.parent.name}/{path.name}.gz", gzip.compress(path.read_bytes()))
    with zipfile.ZipFile(library.folder / "umls-full.zip", "w") as outer:
        outer.write(library.folder / "meta.nlm", "2025AB-full/2025ab-1-meta.nlm")
    assert library.load(library.folder / "umls-full.zip").outcome == "unchanged"
    assert library.load(library.folder / "umls-full.zip", replace=True).outcome == "started afresh"
    assert (library.content("umls"), network(library)) == expected


def test_a_new_release_replaces_the_previous_one(library):
    library.load(write_release(library)[0].parent.parent)
    library.write("2026AA/META/MRCONSO.RRF", atom("C0000001", "Asthma") + atom("C0000003", "Lung disease"))
    library.write("2026AA/META/MRSTY.RRF", MRSTY)
    report = library.load(library.folder / "2026AA")
    assert [file.outcome for file in report.files] == ["replaced", "duplicate", "removed", "removed"]
    assert (report.concepts, report.names, report.relations, report.type_relations) == (2, 2, 0, 3)


def test_source_keeps_some_vocabularies(library):
    paths = write_release(library)
    library.load(*paths, vocabularies=["snomedct_us", "RXNORM"])
    concepts = library.concepts("umls")
    assert {id: concept["name"] for id, concept in concepts.items()} == {
        "UMLS:C0000001": "Asthma (disorder)",
        "UMLS:C0000002": "NA",
    }
    assert concepts["UMLS:C0000001"]["xrefs"] == ["SNOMEDCT:195967001"] and library.relations("umls") == []
    with pytest.raises(InputError, match=r"no vocabulary SNOMED\..*SNOMEDCT_US"):
        library.load(*paths, vocabularies="SNOMED")


def test_a_missing_piece_or_a_second_release_is_refused(library):
    first = library.write("split/MRCONSO.RRF.aa", MRCONSO[:100])
    library.write("split/MRCONSO.RRF.ac", MRCONSO[300:])
    with pytest.raises(InputError, match=r"\.ab is missing"):
        library.load(first)
    (library.folder / "split/MRCONSO.RRF.ac").unlink()
    with pytest.raises(InputError, match="last piece is missing"):
        library.load(first)
    with pytest.raises(InputError, match="MRCONSO twice"):
        library.load(write_release(library, "one")[0], write_release(library, "two")[0])


def test_a_full_release_repeats_mrrels_blank_fields_from_the_row_before_even_across_pieces(library):
    rows = [
        "C0000003|A1|AUI|CHD|C0000001|A2|AUI|isa|R1||MSH||||N||\n",
        "|||CHD|C0000002|A3||isa|R2||||||N||\n",
        "C0000001|A1|AUI|CHD|C0000002|A3|AUI|isa|R3||NCI||||N||\n",
        "|||CHD|C0000004|A4||isa|R4||||||N||\n",
    ]
    library.write("META/MRCONSO.RRF", "".join(atom(f"C000000{number}", f"Name {number}") for number in range(1, 5)))
    library.write("META/MRSTY.RRF", "C0000001|T047|||||\n")
    library.write("META/MRREL.RRF.aa", rows[0])
    library.write("META/MRREL.RRF.ab", "".join(rows[1:]))
    library.load(library.folder / "META", strict=True, vocabularies="MSH")
    assert library.relations("umls") == [(f"UMLS:C000000{number}", "IS_A", "UMLS:C0000003") for number in (1, 2)]


def test_a_relation_and_its_inverse_become_one_and_one_without_its_inverse_stays(library):
    def both_ways(first, second, label, inverse):
        return related(first, "RO", second, label) + related(second, "RO", first, inverse)

    one, two, three, four = (f"C000000{number}" for number in range(1, 5))
    rows = [
        both_ways(one, two, "may_be_treated_by", "may_treat") * 2,
        both_ways(one, two, "may_prevent", "may_be_prevented_by"),
        both_ways(three, two, "ingredient_of", "has_ingredient"),
        both_ways(four, one, "same_as_written", "same_as_written"),
        both_ways(four, three, "", ""),
        both_ways(one, one, "has_translation", "translation_of"),
        both_ways(three, four, "has_part", "part_of") + related(one, "RO", three, "part_of"),
        related(three, "RB", one) + related(one, "RN", three),
    ]
    library.write("META/MRCONSO.RRF", "".join(atom(cui, f"Name {cui}") for cui in (one, two, three, four)))
    library.write("META/MRREL.RRF", "".join(rows))
    library.load(library.folder / "META", strict=True)
    assert {f"{subject[-1]} {type} {target[-1]}" for subject, type, target in library.relations("umls")} == {
        *["1 MAY_TREAT 2", "2 MAY_PREVENT 1", "3 HAS_INGREDIENT 2", "1 SAME_AS_WRITTEN 4", "3 RELATED_TO 4"],
        *["4 HAS_PART 3", "3 PART_OF 4", "3 PART_OF 1", "3 NARROWER_THAN 1"],
    }


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (b"C0000002|A1|AUI|CHD|\n", "16 fields, and this line has 4"),
        (related("C0000002", "CHD", "C0000001", "é").encode("latin-1"), "not UTF-8"),
        (b"C0000002|" + b"x" * 3_000_000 + b"\n", "longer than"),
    ],
    ids=["too few fields", "not UTF-8", "too long"],
)
def test_the_rows_that_repeat_a_bad_line_are_not_given_to_the_concept_before_it(library, bad, reason):
    repeat = b"|||CHD|C0000004|A4||isa|R4||||||N||\r\n"
    first, last = (related(cui, "CHD", "C0000001").encode() for cui in ("C0000003", "C0000002"))
    library.write("META/MRCONSO.RRF", "".join(atom(f"C000000{number}", f"Name {number}") for number in range(1, 5)))
    library.write("META/MRREL.RRF", first * 2 + bad + repeat + last + b" \n" + repeat)
    file = library.load(library.folder / "META").files[1]
    assert [line.line for line in file.bad_lines] == [3, 4] and reason in file.bad_lines[0].reason
    assert [(subject[-1], target[-1]) for subject, _, target in library.relations("umls")] == [
        ("1", "2"),
        ("1", "3"),
        ("4", "2"),
    ]


def test_a_mesh_code_on_several_cuis_joins_the_one_with_its_main_heading(library):
    heading = atom("C0000002", "Acetaminophen", "S", code="D000082").replace("|PT|", "|MH|")
    atoms = atom("C0000001", "Tylenol", code="D000082") + atom("C0000002", "APAP", code="D000082") + heading
    library.load(library.write("MRCONSO.RRF", atoms))
    library.load(library.write("mine.csv", "id,synonyms\nMESH:D000082,fever pill\n"))
    assert library.concepts("mine")["MESH:D000082"]["name"] == "APAP"
    loading.unload(library.graph, "mine")
    library.records("starter", [Name("MESH:D000082", "Paracetamol", "preferred"), Name("MESH:D000082", "Tylenol")])
    assert library.same_as() == [("MESH:D000082", "UMLS:C0000002")]
    library.load(library.folder / "MRCONSO.RRF", replace=True)
    assert library.same_as() == [("MESH:D000082", "UMLS:C0000002")]


def test_nlms_network_replaces_the_starters_until_it_is_unloaded(library):
    types = [SemanticType("T047", "Disease or Syndrome"), SemanticType("T184", "Sign or Symptom")]
    relations = [TypeRelation("T184", "diagnoses", "T047"), TypeRelation("T184", "manifestation_of", "T047")]
    library.records("starter", [*types, *relations, Concept("A:1", None, ("T047",)), Name("A:1", "Gout")])
    assert network(library) == [("T184", "T047", 2)]
    library.load(*write_release(library)[-2:])
    assert network(library) == [("T121", "T046", 1), ("T121", "T047", 1)]
    loading.unload(library.graph, "umls")
    assert network(library) == [("T184", "T047", 2)]
    assert library.query("MATCH (c:Disorder)-[:HAS_TYPE]->(t) RETURN c.id, t.name") == [("A:1", "Disease or Syndrome")]


def test_relations_are_inherited_unless_blocked_or_marked_not_to_be():
    hierarchy = [("Plant", "isa", "Organism", "D"), ("Tree", "isa", "Plant", "D"), ("Organism", "isa", "", "D")]
    rules = [
        ("Thought", "process_of", "Organism", "D"),
        ("Thought", "process_of", "Plant", "B"),
        ("Plant", "part_of", "Garden", "DNI"),
        ("Plant", "adjacent_to", "Plant", "D"),
    ]
    assert expand(hierarchy + rules, {"Tree": "T001", "Plant": "T002"}, {"adjacent_to"}) == {
        *[("Plant", "isa", "Organism"), ("Tree", "isa", "Plant"), ("Tree", "isa", "Organism")],
        *[("Thought", "process_of", "Organism"), ("Plant", "part_of", "Garden")],
        *[("Plant", "adjacent_to", "Plant"), ("Tree", "adjacent_to", "Plant"), ("Tree", "adjacent_to", "Tree")],
    }
