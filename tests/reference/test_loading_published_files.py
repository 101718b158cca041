"""The loader on files as their publishers wrote them."""

import tarfile
from contextlib import ExitStack
from pathlib import Path

import pyoxigraph as ox
import pytest
from loaded_graph import Library

from kbgraph.common.errors import InputError
from kbgraph.common.progress import SILENT
from kbgraph.loader import loading
from kbgraph.loader.assembly.semantic_network import expand
from kbgraph.loader.formats import rdf_dumps, rdf_files
from kbgraph.loader.formats.reading import Options, read_source
from kbgraph.loader.inputs.sources import find_sources

NAME = "published"


@pytest.fixture
def library(graph, tmp_path):
    library = Library(graph, tmp_path)
    yield library
    if NAME in library.loads():
        loading.unload(graph, NAME)


def read(path, work, strict=False):
    with ExitStack() as archives:
        (source,) = find_sources([path], work, archives, SILENT)
        return read_source(source, Options(strict, ("en",), frozenset()), work, lambda amount: None)


def rows(path):
    return [line.split("|") for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize(("release", "size"), [(127, 6217), (133, 6704)])
def test_the_semantic_network_expands_to_nlms_own_rows(data, library, release, size):
    folder = data / "kb" / f"semantic-network-{release}"
    expected, definitions = {tuple(row[:3]) for row in rows(folder / "SRSTRE2")}, rows(folder / "SRDEF")
    tuis = {row[2]: row[1] for row in definitions if row[0] == "STY"}
    symmetric = {row[2] for row in definitions if row[2] == row[9]}
    assert expand([tuple(row[:4]) for row in rows(folder / "SRSTR")], tuis, symmetric) == expected
    assert len(expected) == size

    library.load(folder, name=NAME)
    stored = library.query("MATCH (a:SemanticType)-[r]->(b:SemanticType) RETURN a.name, type(r), b.name")
    assert sorted(stored) == sorted((a, r.upper().replace("-", "_"), b) for a, r, b in expected if a in tuis)


@pytest.mark.parametrize(("name", "bad"), [("faulty-char-instance-types_lang_ga", 56), ("instance-types_lang_cs", 995)])
def test_every_bad_line_of_a_malformed_dump_is_counted(data, tmp_path, name, bad):
    path = data / "kb" / "dbpedia-malformed" / f"{name}.ttl.bz2"
    part, report = read(path, tmp_path)
    assert (part.family, report.skipped, len(report.bad_lines)) == ("dbpedia", bad, bad)
    with pytest.raises(InputError, match=f"line {report.bad_lines[0].line}:"):
        read(path, tmp_path, strict=True)


def canonical(quads):
    dataset = ox.Dataset(quads)
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


@pytest.mark.parametrize(("suite", "size"), [("rdf-turtle", 313), ("rdf-n-triples", 70)])
def test_the_w3c_suite_passes_under_strict(data, tmp_path, monkeypatch, suite, size):
    with tarfile.open(data / "kb" / "w3c-rdf-tests.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    folder, base = tmp_path / "w3c-rdf-tests" / suite, f"https://w3c.github.io/rdf-tests/rdf/rdf11/{suite}/"
    manifest = ox.Store()
    manifest.load(path=folder / "manifest.ttl", base_iri=base)
    tests = manifest.query(
        """PREFIX mf: <http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#>
           SELECT ?kind ?action ?result { ?test a ?kind ; mf:action ?action OPTIONAL { ?test mf:result ?result } }"""
    )
    seen, add_statements = [], rdf_files.add_statements

    def watched(quads, *others):
        quads = list(quads)
        seen.extend(quads)
        return add_statements(quads, *others)

    passed = {}
    for kind, action, result in tests:
        seen.clear()
        for module in (rdf_dumps, rdf_files):
            monkeypatch.setattr(module, "BASE", action.value)
            monkeypatch.setattr(module, "add_statements", watched)
        try:
            read(folder / Path(action.value).name, tmp_path, strict=True)
        except InputError:
            passed[action.value] = "Negative" in kind.value
        else:
            same = result is None or canonical(seen) == canonical(ox.parse(path=folder / Path(result.value).name))
            passed[action.value] = same and "Negative" not in kind.value
    assert [test for test, fine in passed.items() if not fine] == [] and len(passed) == size


def test_a_whole_dump_with_its_ontology_holds_its_articles_and_nothing_medical(data, library):
    report = library.load(data / "kb" / "dbpedia-dump-2015-10", data / "kb" / "dbpedia-ontology", name=NAME)
    concepts = library.concepts(NAME)
    assert len(report.files) == 22 and not any(file.skipped for file in report.files)
    assert len(concepts) == 98 and not any("type" in concept for concept in concepts.values())
    assert not any("WIKI" in predicate for _, predicate, _ in library.relations(NAME))


def test_both_ontology_files_are_known_as_dbpedias(data, tmp_path):
    assert [read(path, tmp_path)[0].family for path in (data / "kb" / "dbpedia-ontology").iterdir()] == ["dbpedia"] * 2


def test_the_disease_ontology_is_all_disorders_with_their_ids(data, library):
    library.load(data / "kb" / "obo", name=NAME)
    concepts = library.concepts(NAME)
    assert {concept["type"] for concept in concepts.values()} == {"disorder"}
    assert {"MESH:D001249", "UMLS:C0004096"} <= set(concepts["DOID:2841"]["xrefs"])


def test_the_symptom_ontology_is_the_same_in_its_three_syntaxes(data, library):
    contents = []
    for syntax in ("obo", "owl", "json"):
        library.load(data / "kb" / "symptom-ontology" / f"symp.{syntax}.gz", name=NAME, replace=True)
        contents.append(library.content(NAME))
        ((version, licence),) = library.query(
            "MATCH (kb:KnowledgeBase {name: $name}) RETURN kb.version, kb.licence", name=NAME
        )
        assert "2026-07-30" in version and licence == "https://creativecommons.org/publicdomain/zero/1.0/"
    assert contents[0] == contents[1] == contents[2] and len(contents[0][0]) > 800


def test_nlms_sample_of_mesh_rdf_gives_typed_records_with_their_entry_terms(data, library):
    library.load(data / "kb" / "mesh-rdf-sample", name=NAME)
    types = {concept["name"]: concept.get("type") for concept in library.concepts(NAME).values()}
    assert len(types) == 62 and "Tylenol" in library.names(NAME, "MESH:D000082")
    expected = {"Acetaminophen": "drug", "Diabetes Mellitus": "disorder", "Abdomen": "anatomy", "Career Mobility": None}
    assert {name: types[name] for name in expected} == expected
