"""Every syntax, packing and way of getting a file gives the same graph."""

import bz2
import gzip
import http.server
import io
import json
import lzma
import threading
import zipfile
from functools import partial

import pytest
import rdflib
from loaded_graph import atom, label

from kbgraph.common.errors import DownloadError, InputError

LABEL = "http://www.w3.org/2000/01/rdf-schema#label"


def rdf_xml(title, doctype=""):
    return (
        f'<?xml version="1.0"?>{doctype}<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        f'xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#"><rdf:Description '
        f'rdf:about="http://dbpedia.org/resource/{title}"><rdfs:label>{title}</rdfs:label></rdf:Description></rdf:RDF>'
    )


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def site(library):
    """The address at which the library's folder is served, and the paths that were asked for."""
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), partial(Handler, directory=library.folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_a_folder_of_every_syntax_and_packing_is_one_knowledge_base(library):
    files = {
        "a.nt": label("A1"),
        "b.nq": label("B1").replace(" .", " <http://example.org/graph> ."),
        "c.trig": f"<http://example.org/graph> {{ {label('C1')} }}",
        "d.rdf": rdf_xml("D1"),
        "e.owl": rdf_xml("E1"),
        "f.owl": f"@prefix dbr: <http://dbpedia.org/resource/> . dbr:F1 <{LABEL}> 'F1' .",
        "g.jsonld": json.dumps({"@context": {"label": LABEL}, "@id": "http://dbpedia.org/resource/G1", "label": "G1"}),
        "h.ttl.gz": gzip.compress(label("H1").encode()),
        "deeper/i.TTL.bz2": bz2.compress(label("I1").encode()) + bz2.compress(label("J1").encode()),
        "k.nt.xz": lzma.compress(label("K1").encode()),
        "l.zip": zipped({"x/l.nt.gz": gzip.compress(label("L1").encode()), "__MACOSX/x/._l.nt": "\0", "README": "x"}),
        "m.nt": "\ufeff# saved on Windows\r\n\r\n" + label("M1").replace("\n", "\r\n"),
        "empty.ttl.bz2": bz2.compress(b""),
        "checksums.csv": "file,md5\na.nt,0\n",
        "notes.txt": "Nothing to load.",
    }
    for name, content in files.items():
        library.write(name, content)
    report = library.load(library.folder, strict=True)
    assert set(library.concepts("dbpedia")) == {f"dbr:{letter}1" for letter in "ABCDEFGHIJKLM"}
    ignored = [file.location for file in report.files if file.outcome == "ignored"]
    assert ignored == [str(library.folder / name) for name in ("checksums.csv", "empty.ttl.bz2")]


def test_an_rdflib_graph_loads_like_a_file(library):
    library.load(rdflib.Graph().parse(data=label("Gout"), format="nt"))
    assert library.names("dbpedia") == {("dbr:Gout", "Gout", "preferred")}


def test_a_url_loads_and_its_secrets_are_not_stored(library, site):
    address, _ = site
    library.write("labels.nt.gz", gzip.compress(label("Gout").encode()))
    url = address.replace("://", "://me:hunter2@") + "/labels.nt.gz?apiKey=sesame"
    report = library.load(url)
    stored = str(library.query("MATCH (kb:KnowledgeBase) RETURN properties(kb)")) + str(report)
    assert "labels.nt.gz" in stored and "hunter2" not in stored and "sesame" not in stored
    library.write("labels.nt.gz", gzip.compress(label("Acne").encode()))
    assert library.load(url).files[0].outcome == "replaced"
    assert set(library.concepts("dbpedia")) == {"dbr:Acne"}
    with pytest.raises(DownloadError, match="404 Not Found"):
        library.load(address + "/missing.nt")


def test_nothing_that_a_file_names_is_fetched(library, site):
    address, asked = site
    with pytest.raises(InputError, match="remote @context"):
        library.load(library.write("a.jsonld", json.dumps({"@context": f"{address}/context", "@id": "x:y"})))
    with pytest.raises(InputError, match="external XML entity"):
        library.load(library.write("a.rdf", rdf_xml("&e;", f'<!DOCTYPE r [<!ENTITY e SYSTEM "{address}/entity">]>')))
    library.load(library.turtle("a.ttl", f"ex:o a owl:Ontology ; owl:imports <{address}/more.ttl> ."))
    assert asked == []


def test_other_languages_load_when_asked_for(library):
    path = library.turtle(
        "labels.ttl",
        """dbr:Gout rdfs:label "Gout"@en, "Gicht"@de, "Goutte"@fr .
           <http://de.dbpedia.org/resource/Zucker> dbo:wikiPageRedirects <http://de.dbpedia.org/resource/Diabetes> .""",
    )
    library.load(path)
    assert library.names("dbpedia") == {("dbr:Gout", "Gout", "preferred")}
    assert library.load(path, language=["de", "en"]).files[0].outcome == "replaced"
    assert library.names("dbpedia", "dbr:Gout") == {"Gicht": "preferred", "Gout": "synonym"}
    assert library.names("dbpedia", "dbr-de:Diabetes") == {"Diabetes": "preferred", "Zucker": "synonym"}


def test_bad_lines_of_a_dump_are_skipped_and_reported(library):
    lines = [label(f"Good{number}").encode() for number in range(10)]
    lines[1] = label("Bad space").encode()
    lines[3] = label("Undotted").replace(" .", "").encode()
    lines[5] = label("Latin", "é").encode("latin-1")
    lines[7] = label("Long", "x" * 3_000_000).encode()
    path = library.write("labels.ttl", b"".join(lines))
    with pytest.raises(InputError, match=r"labels\.ttl, line 2:.*without --strict"):
        library.load(path, strict=True)
    (file,) = library.load(path).files
    assert (file.statements, file.skipped, [bad.line for bad in file.bad_lines]) == (6, 4, [2, 4, 6, 8])
    assert set(library.concepts("dbpedia")) == {f"dbr:Good{number}" for number in (0, 2, 4, 6, 8, 9)}


def test_a_large_dump_keeps_its_line_numbers_and_may_turn_into_turtle(library):
    filler = f'<http://dbpedia.org/resource/X> <http://dbpedia.org/ontology/abstract> "{"x" * 10_000}" .\n'
    turtle = f'<http://dbpedia.org/resource/Late>\n  a <http://dbpedia.org/ontology/Drug> ;\n  <{LABEL}> "Late" .\n'
    parts = [label("First"), filler * 3500, label("Bad space"), filler * 300, turtle, filler * 1500, label("Last")]
    (file,) = library.load(library.write("mixed.ttl", "".join(parts))).files
    assert (file.statements, [bad.line for bad in file.bad_lines]) == (5304, [3502])
    assert set(library.concepts("dbpedia")) == {"dbr:First", "dbr:Late", "dbr:Last"}


def test_a_damaged_or_misnamed_file_is_refused_with_the_cause_and_changes_nothing(library):
    whole = "".join(label(f"Page{number}") for number in range(2000)).encode()
    nested = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(6))
    refused = {
        "cut.nt.gz": (gzip.compress(whole)[:-200], "cut off"),
        "cut.ttl.bz2": (bz2.compress(whole)[:-200], "cut off"),
        "cut.nt.xz": (lzma.compress(whole)[:-200], "cut off"),
        "cut.trig.gz": (gzip.compress(whole * 20)[:-200], "cut off"),
        "cut.zip": (zipped({"a.nt": whole})[:-200], "cut off"),
        "cut.rdf": (rdf_xml("A").removesuffix("</rdf:RDF>"), "cut off"),
        "cut.xlsx": (zipped({"a": whole})[:-200], "cut off"),
        "cut.nt": (whole[:-20], "middle of line 2,000"),
        "cut/MRCONSO.RRF": ((atom("C0000001", "Gout") * 3)[:-12], "middle of line 3"),
        "late-cut/MRCONSO.RRF": ((atom("C0000001", "Gout") * 3)[:-2], "middle of line 3"),
        "cut.obo": ("format-version: 1.2\n\n[Term]\nid: A:1\nname: gouty arth", "middle of a line"),
        "cut-link.obo": ("[Term]\nid: A:10\nname: gout\n\n[Term]\nid: A:20\nis_a: A:1", "middle of a line"),
        "cut.json": ('{"graphs": [{"nodes": [{"id"', "cut off"),
        "terms.json": ('[{"name": "Gout"}]', "neither JSON-LD nor OBO Graphs"),
        "a.ofn": ("Prefix(:=<http://example.org/>)\nOntology()", "OWL functional syntax"),
        "manchester.owl": ("# Saved\nPrefix: : <http://example.org/>\nOntology:", "Manchester syntax"),
        "desc2026.xml": ('<?xml version="1.0"?>\n<DescriptorRecordSet LanguageCode="eng">', "MeSH's XML"),
        "page.ttl.bz2": ("<!DOCTYPE html>\n<html><body>Not found</body></html>", "web page"),
        "page.zip": ("<html><body>Sign in</body></html>", "web page"),
        "MRCONSO.RRF": ("C0000001,Asthma\n" * 3, "3 of the 3 lines"),
        "denied.owl": ('<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>', "XML but not RDF"),
        "functional.owl": ('<?xml version="1.0"?><Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "OWL/XML"),
        "nested.rdf": (rdf_xml("A", f'<!DOCTYPE r [<!ENTITY e0 "word">{nested}]>'), "entities of over"),
        "prose.nt": (label("A") + "Some\x1b[2J prose.\n" * 5, "5 of the 6 lines"),
        "prose.obo": ("Some prose.\n", "not an OBO file"),
        "typo.ttl": ("@prefix ex: <http://example.org/> .\nex:a ex:b ex:c .\nex:a oops:b ex:c .\n", "Turtle at line 3"),
        "good.nt": ("", "now empty"),
        "picture.png": (b"\x89PNG", "Cannot tell the format"),
        "nothing.zip": (zipped({"README": "x"}), "holds nothing"),
    }
    library.load(library.write("good.nt", label("Gout")))
    before, more = library.loads(), library.write("more.nt", label("Acne"))
    for name, (content, cause) in refused.items():
        with pytest.raises(InputError, match=cause) as refusal:
            library.load(more, library.write(name, content))
        assert name in str(refusal.value) and str(refusal.value).isprintable()
    assert library.loads() == before and not library.debris()


def test_a_load_that_yields_no_names_says_so(library):
    empty = library.write("empty.ttl", "")
    assert "no names" in library.load(empty).notes[0] and not library.loads()
    assert "no names" in library.load(library.turtle("types.ttl", "dbr:Gout a dbo:Disease .")).notes[0]
    with pytest.raises(InputError, match="cannot replace dbpedia"):
        library.load(empty, name="dbpedia", replace=True)
