"""SKOS, OWL and OBO vocabularies of one's own."""

import json

EX = "http://example.org/"


def types(library, name):
    return {id.removeprefix(EX): concept.get("type") for id, concept in library.concepts(name).items()}


def test_skos_and_plain_rdf_get_the_best_type_that_can_be_inferred(library):
    statements = """
        ex:scheme a skos:ConceptScheme ; skos:prefLabel "Clinic terms" .
        ex:medicines skos:prefLabel "Medicines" ; skos:narrower ex:painkiller ; skos:inScheme ex:scheme .
        ex:painkiller skos:prefLabel "Painkiller" ; skos:altLabel "Analgesic" ; skos:definition "It eases pain." .
        ex:zorbex a skos:Concept ; xl:prefLabel ex:label ; skos:broader ex:painkiller ;
            skos:exactMatch <http://id.nlm.nih.gov/mesh/D000700> .
        ex:label xl:literalForm "Zorbex"@en .
        ex:wobbles a ex:RareDisease ; rdfs:label "The wobbles" .
        ex:elbow rdfs:label "Inflammation of the elbow" ; oio:hasDbXref "ICD-10:M77" .
        ex:knee rdfs:label "Bursitis of the knee" .
        ex:vertigo a ex:Film ; rdfs:label "Vertigo" .
        ex:quux a ex:OralMedication ; rdfs:label "Quux" .
        ex:leaflet rdfs:label "Leaflet" .
        ex:treats a owl:ObjectProperty ; rdfs:label "treats" .
        obo:DOID_1 a owl:Class ; rdfs:label "Gout" ; oio:hasBroadSynonym "Sore toe" ; rdfs:subClassOf obo:DOID_2 .
        obo:DOID_2 a owl:Class ; rdfs:label "Old name" ; owl:deprecated true .
    """
    assert library.load(library.turtle("clinic.ttl", statements)).name == "clinic"
    assert types(library, "clinic") == {
        **dict.fromkeys(["medicines", "painkiller", "zorbex", "quux"], "drug"),
        **dict.fromkeys(["wobbles", "elbow", "knee", "DOID:1"], "disorder"),
        **{"vertigo": None, "leaflet": "other"},
    }
    concepts = library.concepts("clinic")
    assert (concepts[EX + "zorbex"]["name"], concepts[EX + "zorbex"]["xrefs"]) == ("Zorbex", ["MESH:D000700"])
    assert concepts[EX + "painkiller"]["definition"] == "It eases pain."
    assert library.names("clinic", "DOID:1") == {"Gout": "preferred", "Sore toe": "related"}
    assert library.relations("clinic") == [
        (EX + "painkiller", "IS_A", EX + "medicines"),
        (EX + "zorbex", "IS_A", EX + "painkiller"),
    ]


def test_an_obo_file_gives_terms_synonyms_xrefs_and_relations(library):
    ontology = r"""format-version: 1.2
data-version: 2026-01-01

[Term]
id: HP:0000118
name: Phenotypic abnormality

[Term]
id: HP:9000001
name: Positive sweat test ! a comment
def: "Salty \"sweat\"." [PMID:1]
synonym: "Salty skin" EXACT layperson []
synonym: "Sweating" BROAD []
xref: SNOMEDCT_US_2016_03_01:123
xref: UMLS_CUI:C0000001
xref: url:http\://example.org
is_a: HP:0000118 ! Phenotypic abnormality
relationship: occurs_in UBERON:0002097

[Term]
id: UBERON:0002097
name: skin of body

[Term]
id: HP:9000002
name: obsolete thing
is_obsolete: true

[Typedef]
id: occurs_in
name: occurs in
"""
    library.load(library.write("signs.obo", ontology.replace("\n", "\r\n")))
    assert types(library, "signs") == {"HP:0000118": "disorder", "HP:9000001": "disorder", "UBERON:0002097": "anatomy"}
    term = library.concepts("signs")["HP:9000001"]
    assert (term["xrefs"], term["definition"]) == (["SNOMEDCT:123", "UMLS:C0000001"], 'Salty "sweat".')
    names = {"Positive sweat test": "preferred", "Salty skin": "synonym", "Sweating": "related"}
    assert library.names("signs", "HP:9000001") == names
    assert [predicate for _, predicate, _ in library.relations("signs")] == ["IS_A", "OCCURS_IN"]
    assert library.query("MATCH (kb:KnowledgeBase) RETURN kb.version") == [("2026-01-01",)]


def header(library):
    return library.query("MATCH (kb:KnowledgeBase) RETURN kb.version, kb.licence")


def test_a_preferred_label_outranks_a_label_and_the_header_is_read(library):
    statements = """
        ex:other owl:versionInfo "of a term" .
        ex: dct:license <https://example.org/licence> ; owl:versionIRI ex:v2 ; owl:versionInfo "2.1" ; a owl:Ontology .
        ex:a skos:prefLabel "zorb disease"@en ; rdfs:label "a zorb"@en ; dct:title "A title" ; obo:RO_0002452 ex:b ;
            skos:exactMatch <http://id.nlm.nih.gov/mesh/2025/D001249>,
                <https://uts.nlm.nih.gov/uts/umls/concept/C0004096> .
        ex:b rdfs:label "Blorp" ; dct:title "A title" .
    """
    library.load(library.turtle("mine.ttl", statements))
    concepts = library.concepts("mine")
    assert library.names("mine", EX + "a") == {"zorb disease": "preferred", "a zorb": "synonym", "A title": "synonym"}
    assert (concepts[EX + "b"]["name"], concepts[EX + "a"]["xrefs"]) == ("Blorp", ["MESH:D001249", "UMLS:C0004096"])
    assert library.relations("mine") == [(EX + "a", "RO_0002452", EX + "b")]
    assert header(library) == [("2.1", "https://example.org/licence")]


def test_an_ontology_is_the_same_as_obo_and_as_obo_graphs_json(library):
    ontology = r"""data-version: 7
property_value: terms:license "CC BY 4.0" xsd:string

[Term]
id: X:2
name: blorp \
ache

[Typedef]
id: RO:0002452
name: has symptom

[Term]
id: X:1
name: zorb disease
exact_synonym: "old zorbs" []
narrow_synonym: "bad zorbs" []
xref_analog: MSH:D001249
def: "One.\nTwo\Wwords." []
relationship: RO:0002452 X:2
is_a: X:2 ! blorp ache"""
    library.load(library.write("mine.obo", ontology))
    concepts, _, relations = expected = library.content("mine")
    assert (concepts["X:1"]["definition"], concepts["X:1"]["xrefs"]) == ("One.\nTwo words.", ["MESH:D001249"])
    assert library.names("mine", "X:1") == {"zorb disease": "preferred", "old zorbs": "synonym", "bad zorbs": "related"}
    assert relations == [("X:1", "HAS_SYMPTOM", "X:2"), ("X:1", "IS_A", "X:2")] and header(library) == [
        ("7", "CC BY 4.0")
    ]

    one, two, old, symptom = (f"http://purl.obolibrary.org/obo/{id}" for id in ("X_1", "X_2", "X_3", "RO_0002452"))
    synonyms = [{"pred": "hasExactSynonym", "val": "old zorbs"}, {"pred": "hasNarrowSynonym", "val": "bad zorbs"}]
    details = {"synonyms": synonyms, "definition": {"val": "One.\nTwo words."}, "xrefs": [{"val": "MSH:D001249"}]}
    graph = {
        "meta": {"version": "7", "basicPropertyValues": [{"pred": "http://purl.org/dc/terms/license", "val": "CC0"}]},
        "nodes": [
            {"id": one, "lbl": "zorb disease", "type": "CLASS", "meta": details},
            {"id": two, "lbl": "blorp ache"},
            {"id": old, "lbl": "obsolete zorb", "meta": {"deprecated": True}},
            {"id": symptom, "lbl": "has symptom", "type": "PROPERTY"},
        ],
        "edges": [{"sub": one, "pred": predicate, "obj": two} for predicate in ("is_a", symptom)],
    }
    library.load(library.write("mine.json", json.dumps({"graphs": [graph]})), replace=True)
    assert library.content("mine") == expected and header(library) == [("7", "CC0")]


def test_mesh_rdf_gives_its_records_with_their_terms_tree_and_types(library):
    statements = """
        @prefix : <http://id.nlm.nih.gov/mesh/2026/> . @prefix v: <http://id.nlm.nih.gov/mesh/vocab#> .
        :D000001 a v:TopicalDescriptor ; rdfs:label "Lung Troubles"@en ; v:treeNumber :C08.381 .
        :D000002 a v:TopicalDescriptor ; rdfs:label "Zorb Lung"@en ; v:treeNumber :C08.381.100 ;
            v:preferredConcept :M0000001 ; v:concept :M0000002 ; v:allowableQualifier :Q000175 ; v:active true .
        :M0000001 a v:Concept ; rdfs:label "Zorb Lung"@en ; v:scopeNote "It whistles."@en ; v:term :T000001 .
        :M0000002 a v:Concept ; rdfs:label "Mild Zorb"@en ; v:preferredTerm :T000002 .
        :T000001 a v:Term ; v:prefLabel "Zorbosis"@en ; v:altLabel "Lung, Zorb"@en, "Zorblunge"@de .
        :T000002 a v:Term ; v:prefLabel "Mild Zorb"@en .
        :Q000175 a v:Qualifier ; rdfs:label "diagnosis"@en ; v:treeNumber :Y01 .
        :C08.381 a v:TreeNumber ; rdfs:label "C08.381"@en .
        :D000002Q000175 a v:AllowedDescriptorQualifierPair ; rdfs:label "Zorb Lung/diagnosis"@en .
        :D000003 a v:TopicalDescriptor ; rdfs:label "Job Tests"@en ; v:treeNumber :N01.824 .
        :D000004 a v:TopicalDescriptor ; rdfs:label "[OBSOLETE] Zorb"@en ; v:active false .
        :D000005 a v:TopicalDescriptor ; rdfs:label "Solvents"@en ; v:treeNumber :D27.720.844 .
        :D000006 a v:TopicalDescriptor ; rdfs:label "Zorb Agents"@en ; v:treeNumber :D27.505.1 .
        :C000001 a v:SCR_Disease ; rdfs:label "Zorb 2"@en ; v:preferredMappedTo :D000002Q000175 .
        :C000002 a v:SCR_Chemical ; rdfs:label "zorbamol"@en ; v:pharmacologicalAction :D000006 .
        :C000003 a v:SCR_Chemical ; rdfs:label "zorbene"@en ; v:pharmacologicalAction :D000005 .
    """
    library.load(library.turtle("mesh2026.ttl", statements), name="mesh")
    assert types(library, "mesh") == {
        **dict.fromkeys(["MESH:D000001", "MESH:D000002", "MESH:C000001"], "disorder"),
        **dict.fromkeys(["MESH:D000006", "MESH:C000002"], "drug"),
        **{"MESH:D000005": "substance", "MESH:C000003": "substance", "MESH:D000003": None},
    }
    names = {"Zorb Lung": "preferred", "Zorbosis": "synonym", "Lung, Zorb": "synonym", "Mild Zorb": "related"}
    assert library.names("mesh", "MESH:D000002") == names
    assert library.concepts("mesh")["MESH:D000002"]["definition"] == "It whistles." and header(library)[0][0] == "2026"
    assert library.relations("mesh") == [
        ("MESH:C000001", "NARROWER_THAN", "MESH:D000002"),
        ("MESH:C000002", "PHARMACOLOGICAL_ACTION", "MESH:D000006"),
        ("MESH:C000003", "PHARMACOLOGICAL_ACTION", "MESH:D000005"),
        ("MESH:D000002", "IS_A", "MESH:D000001"),
    ]
