"""Products, genes, the hierarchy, codes and pages, on small sources."""

from small_wheels import ASTHMA, drug_list, icd_code, phenotype, term

DRUGS = [("D1", "Alphacin", "", "D27.505.1"), ("D2", "Betacin Sodium", "", "D27.505.2")]


def test_our_brands_overrule_the_sources_and_share_a_product(build):
    built = build(
        mesh=DRUGS,
        drugs=drug_list(({"name": "Alphacin", "medline_plus_id": "a1"}, "zorbex pm")),
        tables={
            "products.tsv": [("alphacin|betacin", "Zorbex PM")],
            "derived/fda_products.tsv": [("betacin|alphacin", "Nightol"), ("alphacin|unheardin", "Halfknown")],
        },
    )
    assert built.claims("Zorbex PM") == built.claims("Nightol") == {"DRUG:alphacin_betacin": "synonym"}
    assert built.concepts["DRUG:alphacin_betacin"].ingredients == ("Alphacin", "Betacin Sodium")
    assert built.claims("Halfknown") == {}


def test_a_gene_symbol_does_not_take_a_word_or_an_abbreviation(build):
    symbols = ["ZORB1", "ZRB", "REST", "NAPS", "IDLE9"]
    built = build(
        mesh=[("D1", "Night Asthma", "NAPS", "C08.1")],
        mondo=[term("1", "night asthma", "OMIM:1")],
        genes=symbols,
        gene_diseases=[(symbol, "OMIM:1") for symbol in symbols[:-1]],
        tables={"derived/gene_words.txt": [("REST",)]},
    )
    kinds = [built.claims(symbol).get(f"HGNC:{number}") for number, symbol in enumerate(symbols)]
    assert kinds == ["synonym", "related", None, "related", None]
    assert ("HGNC:0", "ASSOCIATED_WITH", "MESH:D1") in built.relations


def test_a_concept_in_other_words_is_merged_and_keeps_its_id_as_an_xref(build):
    built = build(mesh=[("D1", "Venous Spasm", "", "C14.1")], hpo=[phenotype("HP:1", "Spasm of the vein")])
    assert {id_: concept.xrefs for id_, concept in built.concepts.items()} == {"MESH:D1": ("HP:1",)}


def test_parts_derivatives_and_features_are_only_filed_under_a_heading(build):
    built = build(
        mesh=[
            *(ASTHMA, ("D2", "Night Asthma", "", "C08.127.1"), ("D3", "Airway Scar", "", "C08.127.2")),
            *(("D4", "Heart", "", "A07.1"), ("D5", "Heart Valves", "", "A07.1.1")),
            *(("D6", "Zorbates", "", "D03.1"), ("D7", "Zorbine", "", "D03.1.1"), ("D8", "Oxyzorbone", "", "D03.1.1.1")),
        ],
        supplements=[("C1", "Zorb syndrome", "", "D1")],
    )
    assert {(a, b) for a, predicate, b in built.relations if predicate == "IS_A"} == {
        ("MESH:D2", "MESH:D1"),
        ("MESH:D7", "MESH:D6"),
    }
    filed = {a for a, predicate, _ in built.relations if predicate == "FILED_UNDER"}
    assert filed == {"MESH:D3", "MESH:D5", "MESH:D8", "MESH:C1"}


def test_a_narrower_code_is_no_xref_and_a_kind_gets_its_parents_codes_as_broader(build):
    built = build(
        mesh=[ASTHMA, ("D2", "Croup", "", "C08.2")],
        mondo=[
            term("1", "asthma", "ICD10CM:J40-J47"),
            term("2", "night wheeze", parent="1"),
            term("3", "croup", "ICD10CM:J05.1"),
        ],
        icd=[icd_code("J45.9", "Asthma, unspecified"), icd_code("J45", "Asthma"), icd_code("J05.1", "Winter croup")],
    )
    assert built.concepts["MESH:D1"].xrefs == ("MONDO:1", "ICD10CM:J45")
    assert built.concepts["MESH:D2"].xrefs == ("MONDO:3",)
    assert built.concepts["MONDO:2"].broader == ("MESH:D1", "ICD10CM:J45")


def test_a_benign_growth_does_not_inherit_the_code_of_a_cancer(build):
    built = build(
        mesh=[("D1", "Nose Neoplasms", "", "C04.1")],
        mondo=[
            term("1", "nose neoplasm"),
            term("2", "nose adenoma", parent="1"),
            term("3", "nose sarcoma", parent="1"),
        ],
        icd=[icd_code("C30", "Malignant neoplasm of nasal cavity")],
        tables={"icd10cm.tsv": [("Nose Neoplasms", "C30")]},
    )
    assert [built.concepts[id_].broader for id_ in ("MONDO:2", "MONDO:3")] == [("MESH:D1",), ("MESH:D1", "ICD10CM:C30")]


def test_a_wrong_join_is_undone(build):
    mondo = [term("1", "womb tumor", "MESH:D1")]
    built = build(mesh=[ASTHMA], mondo=mondo, tables={"wrong_joins.tsv": [("womb tumor", "Asthma")]})
    assert (built.best("womb tumor"), built.relations) == (["MONDO:1"], set())


def test_a_sources_typo_is_corrected(build):
    mondo = [term("1", "night wheeze", synonyms=["zorbn-like wheeze"])]
    built = build(mondo=mondo, tables={"typos.tsv": [("zorbin", "zorbn")]})
    assert built.spellings("MONDO:1") == {"night wheeze", "zorbin-like wheeze"}


def test_a_page_is_medlinepluss_or_else_the_vocabularys(build):
    built = build(
        mesh=[ASTHMA],
        hpo=[phenotype("HP:1", "Rhinalgia", 'def: "Pain in the \\"nose\\"." [PMID:1]')],
        tables={"derived/medlineplus.tsv": [("asthma.html", "Asthma")]},
    )
    assert [(concept.url, concept.definition) for concept in built.concepts.values()] == [
        ("https://medlineplus.gov/asthma.html", ""),
        ("https://hpo.jax.org/browse/term/HP:1", 'Pain in the "nose".'),
    ]
