import csv
import io
import json
from dataclasses import replace
from html.parser import HTMLParser

import openpyxl
import pyoxigraph
import pytest
import rdflib
from hypothesis import example, given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape
from pyarrow import parquet

import kbgraph
from kbgraph import Document, Entity, LinkedConcept, TaggedText, Term
from kbgraph.jobs.destination import write_stream
from kbgraph.loader.identifiers import curie
from kbgraph.outputs import FormatName, nif, result_format, terminal, workbook
from kbgraph.results.iris import concept_iri

NIF = rdflib.Namespace("http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#")
ITS = rdflib.Namespace("http://www.w3.org/2005/11/its/rdf#")


def entity(text, words, type_, *ids, topic=False):
    start, end = text.index(words), text.index(words) + len(words)
    concepts = tuple(LinkedConcept(id_, "small", "A <name>", 0.9, start, end, ("T047",), ("A:1", "B:2")) for id_ in ids)
    return Entity(start, end, words, type_, topic, 0.5, concepts)


TEXT = "😀 <script>x</script> pain in my\r\nleft knee, =1+1 \x1b[2J\u2028"
ENTITIES = (
    entity(TEXT, "pain in my\r\nleft knee", "disorder", "HP:0030839", "dbr:Knee_pain", topic=True),
    entity(TEXT, "knee", "anatomy", "MESH:D007717"),
    entity(TEXT, "=1+1", "other"),
)
DOCUMENT = Document("=HYPERLINK(1)", TEXT, ENTITIES, (Term(38, 42, "knee"),))
HALF = Document(2**63 - 1, "cut \ud83d", (entity("cut \ud83d", "cut \ud83d", "other"),))


@pytest.fixture
def written(tmp_path):
    """Writes each result as a batch of its own."""

    def written(name, *results):
        form = result_format(FormatName(name), type(results[0]), to_file=True)
        write_stream((form.encode([result]) for result in results), form, tmp_path / name)
        return tmp_path / name

    return written


@pytest.mark.parametrize("name", FormatName)
def test_every_format_takes_half_an_emoji_and_tagged_texts(written, name):
    path = written(name, TaggedText("\ud83d", "asthma \ud83d", (Term(0, 8, "asthma \ud83d"),)))
    if name == "xlsx":
        content = str(list(openpyxl.load_workbook(io.BytesIO(path.read_bytes())).active.values))
    elif name == "parquet":
        content = str(parquet.read_table(path).to_pylist())
    else:
        content = (path / "text.ann" if name == "brat" else path).read_text(encoding="utf-8")
    assert ("asthma \\ud83d" if name == "jsonl" else "asthma \ufffd") in content


def test_json_lines_hold_each_document_whole_on_one_line(written):
    lines = written("jsonl", DOCUMENT, HALF).read_text(encoding="ascii").splitlines()
    assert list(map(json.loads, lines)) == [DOCUMENT.to_dict(), HALF.to_dict()]


def test_csv_has_a_column_for_each_vocabulary(written):
    codes = ("ICD10CM:M25.56", "UMLS:C1", "UMLS:C2", "dbr:Knee")
    entity = DOCUMENT.entities[0]
    coded = replace(entity, concepts=(replace(entity.concepts[0], xrefs=codes),))
    with written("csv", replace(DOCUMENT, entities=(coded,))).open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert [row[name] for name in ("hp", "icd10cm", "umls", "rxnorm")] == ["HP:0030839", "M25.56", "C1|C2", ""]


def test_csv_has_a_row_for_each_entity_and_no_formula(written):
    with written("csv", DOCUMENT).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["text"] for row in rows] == ["pain in my\r\nleft knee", "knee", "'=1+1"]
    assert [rows[0][name] for name in ("id", "concept_id", "xrefs", "other_concepts")] == [
        "'=HYPERLINK(1)",
        "HP:0030839",
        "A:1|B:2",
        "dbr:Knee_pain",
    ]


def test_a_workbook_keeps_text_as_text_and_long_ids_exact(written, monkeypatch):
    monkeypatch.setattr(workbook, "_SHEET_ROWS", 4)
    markup = Document("<r>&</r>", TEXT, ENTITIES[1:2])
    first, second = openpyxl.load_workbook(io.BytesIO(written("xlsx", DOCUMENT, HALF, markup).read_bytes()))
    assert [(cell.value, cell.data_type) for cell in (first["A2"], first["D4"])] == [
        ("=HYPERLINK(1)", "s"),
        ("=1+1", "s"),
    ]
    assert (first["B2"].value, first["F2"].value) == (ENTITIES[0].start, True)
    assert [row[0] for row in second.values] == ["id", str(2**63 - 1), "<r>&</r>"]


@given(st.lists(st.text(' a_\t\n\r\x1b<&"=😀\ufffe', min_size=1), min_size=1))
@example(["_x001B_", "_x001B\x1b", "_x005F_x0041_", "<r>&</r>", "=1+1"])
def test_any_text_comes_out_of_a_workbook_as_it_went_in(tmp_path_factory, cells):
    workbook.write_workbook(cells, [cells], path := tmp_path_factory.getbasetemp() / "any.xlsx")
    header, row = openpyxl.load_workbook(path).active.rows
    assert [unescape(cell.value) for cell in header] == [unescape(cell.value) for cell in row] == cells
    assert {(cell.data_type, cell.font.b) for cell in header} == {("s", True)} and not row[0].font.b


def test_no_row_is_lost_where_a_sheet_is_too_large_or_a_workbook_is_empty(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "_SHEET_BYTES", 2_000)
    rows = [(number, 1.0, True) for number in range(30)]
    workbook.write_workbook("abc", rows, tmp_path / "full.xlsx")
    book = openpyxl.load_workbook(tmp_path / "full.xlsx")
    assert len(book.worksheets) > 1 and [row for sheet in book for row in list(sheet.values)[1:]] == rows
    workbook.write_workbook("abc", [], tmp_path / "empty.xlsx")
    assert list(openpyxl.load_workbook(tmp_path / "empty.xlsx").active.values) == [("a", "b", "c")]


def test_parquet_holds_what_json_lines_do(written):
    assert parquet.read_table(written("parquet", DOCUMENT, DOCUMENT)).to_pylist() == [DOCUMENT.to_dict()] * 2


def test_brat_offsets_are_true_and_ids_stay_inside_the_folder(written):
    folder = written("brat", *[Document("../../a.txt", TEXT, ENTITIES)] * 2)
    assert {path.name for path in folder.iterdir()} == {"a.txt", "a.ann", "a~2.txt", "a~2.ann", "annotation.conf"}
    text = (folder / "a.txt").read_bytes().decode()
    lines = [line.split("\t") for line in (folder / "a.ann").read_text(encoding="utf-8").splitlines()]
    spans = {words: place.split(" ", 1)[1] for name, place, *rest in lines if name[0] == "T" for words in rest}
    assert list(spans) == ["pain in my left knee", "knee", "=1+1"]
    for words, offsets in spans.items():
        assert " ".join(text[slice(*map(int, part.split()))] for part in offsets.split(";")) == words
    assert ["A1", "Topic T1"] in lines and ["N3", "Reference T2 MESH:D007717", "A <name>"] in lines


def test_nif_anchors_are_true_and_texts_with_one_id_stay_apart(written):
    graph = rdflib.Graph().parse(written("nif", DOCUMENT, Document(DOCUMENT.id, "other", ())), format="turtle")
    assert {str(text) for text in graph.objects(None, NIF.isString)} == {TEXT, "other"}
    anchors = {}
    for phrase, words in graph.subject_objects(NIF.anchorOf):
        assert TEXT[int(graph.value(phrase, NIF.beginIndex)) : int(graph.value(phrase, NIF.endIndex))] == str(words)
        anchors[str(words)] = graph.value(phrase, ITS.taIdentRef)
    assert len(anchors) == 3 and str(anchors["knee"]) == "http://id.nlm.nih.gov/mesh/D007717"


@settings(max_examples=500)
@given(st.text('a"\\\n\r\0', max_size=8))
def test_any_text_stays_one_string_in_turtle(text):
    turtle = nif.HEAD.encode() + nif.encode([TaggedText("q", text, ())])
    triples = pyoxigraph.parse(turtle, pyoxigraph.RdfFormat.TURTLE)
    assert [one.object.value for one in triples if one.predicate.value == str(NIF.isString)] == [text]


@pytest.mark.parametrize(
    "id_",
    ['dbr:Ménière\'s_"50%"?', "dbr-de:Asthma", "MESH:D1", "UMLS:C1", "HP:1", "OMIM:1", "DRUGBANK:DB1", "RXNORM:1"],
)
def test_a_concept_iri_loads_back_as_its_id(id_):
    assert curie(concept_iri(id_)) == id_


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.open, self.marks, self.text = set(), [], [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag in ("p", "mark"):
            self.open.append("")

    def handle_data(self, data):
        self.open = [text + data for text in self.open]

    def handle_endtag(self, tag):
        if tag == "mark":
            self.marks.append(self.open.pop())
        elif tag == "p":
            self.text = self.open.pop()


def test_the_page_nests_entities_and_shows_markup_as_text(written):
    page = Page(written("html", DOCUMENT).read_text(encoding="utf-8").partition("</header>")[2])
    assert page.marks == ["knee", "pain in my\nleft knee", "=1+1"]
    assert "<script>x</script>" in page.text
    assert page.tags.isdisjoint({"script", "name", "link", "img"})


@given(st.text("ab <&>\"'", min_size=8, max_size=8), st.lists(st.tuples(st.integers(0, 7), st.integers(1, 8))))
def test_a_notebook_shows_the_whole_text_however_spans_overlap(text, places):
    spans = sorted({(start, end) for start, end in places if start < end}, key=lambda span: (span[0], -span[1]))
    page = Page(TaggedText(None, text, tuple(Term(a, b, text[a:b]) for a, b in spans))._repr_html_())
    assert page.text == text and not page.open
    assert set(page.marks) <= {text[a:b] for a, b in spans} and bool(page.marks) == bool(spans)


def test_text_is_plain_in_a_file_and_fits_a_narrow_terminal(written):
    plain = written("text", DOCUMENT).read_text(encoding="utf-8")
    assert "\x1b" not in plain and "[[pain in my\nleft knee]]" in plain
    narrow = terminal.table(["Name", "Id"], [["a long name of many words", "MESH:D001249"]], terminal.Screen(width=24))
    assert max(map(len, narrow.splitlines())) <= 24 and "words" in narrow


def test_results_become_a_typed_dataframe():
    frame = kbgraph.to_dataframe(iter([Document(None, "", ()), Document(None, TEXT, ENTITIES), HALF]))
    assert frame["id"].tolist() == [1, 1, 1, HALF.id]
    assert frame[frame.topic].concept_id.tolist() == ["HP:0030839"] and frame.score.isna().sum() == 2
    assert DOCUMENT.to_dataframe().text.tolist()[-1] == "=1+1"
    assert list(kbgraph.to_dataframe([])) == list(frame)
