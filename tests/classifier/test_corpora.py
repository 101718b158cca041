import pytest

from kbgraph import Document, Entity, InputError
from kbgraph.classifier.corpora import read_corpus
from kbgraph.classifier.corpora.tasks import Task
from kbgraph.outputs import brat

TEXT = "Is sore throat from aspirin ?"
PUBTATOR = f"7|t|{TEXT}\n7\t3\t14\tsore throat\tDisease\tD010612\n7\t20\t27\taspirin\tChemical\t-1\n7\tCID\tD1\tD2\n"
BRAT = "T1\tDisease 3 14\tsore throat\nT2\tChemical 20 27\taspirin\nA1\tNegated T1\nN1\tReference T1 MESH:D010612\tx\n"
CONLL = "-DOCSTART- O\n\nIs O\nsore B-Disease\nthroat I-Disease\nfrom O\naspirin B-Chemical\n? O\n"
GARD = '<File>\n<Request docID="a">\n<Text>Is gout rare?</Text>\n<Focus start="3" len="{}"/></Request></File>'


def strings(corpus):
    return [[one.text[start:end] for start, end in one.spans] for one in corpus.examples]


@pytest.mark.parametrize("saved", [str, lambda text: (text.replace("\n", "\r\n") + "\r\n").encode("utf-16")])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.txt", PUBTATOR),
        ("c.tsv", f"7\n{TEXT}\n3\t14\tsore throat\tHP:1\n20\t27\taspirin\tHP:2\n"),
        ("c.conll", CONLL),
        ("c.tsv", CONLL.replace(" ", "\tNN\t").replace("I-Disease", "E-Disease").replace("B-Chem", "S-Chem")),
        ("a.ann", BRAT),
        ("c.jsonl", f'{{"text": "{TEXT}", "terms": [{{"start": 3, "end": 14}}, [20, 27, "Chemical"]]}}\n'),
    ],
)
def test_every_format_gives_the_same_spans(write, name, content, saved):
    write("a.txt", TEXT)
    assert strings(read_corpus(write(name, saved(content)))) == [["sore throat", "aspirin"]]


def test_pubtator_and_brat_keep_concept_ids(write):
    write("brat/a.txt", TEXT)
    for path in (write("c.txt", PUBTATOR), write("brat/a.ann", BRAT).parent):
        assert [mark.ids for mark in read_corpus(path).examples[0].marks] == [("MESH:D010612",), ()]


def test_pubtator_offsets_run_on_from_the_title_into_the_abstract(write):
    assert strings(read_corpus(write("c.txt", "1|t|Title.\n1|a|No gout.\n1\t10\t14\tgout\tDisease\tD1\n"))) == [
        ["gout"]
    ]


def test_brat_offsets_survive_a_checkout_that_lengthened_the_lines(write):
    write("a.txt", "Hello\r\nall\r\nmy gout")
    assert strings(read_corpus(write("a.ann", "T1\tDisease 13 17\tgout\n"))) == [["gout"]]


def test_adjacent_conll_spans_stay_apart(write):
    assert strings(read_corpus(write("c.conll", "gout B-X\nlupus B-X\n\nflu I-X\n"))) == [["gout", "lupus"], ["flu"]]


def test_a_label_selects_spans_and_an_unknown_one_lists_the_choice(write):
    path = write("c.conll", CONLL)
    assert strings(read_corpus(path, labels=["disease"])) == [["sore throat"]]
    with pytest.raises(InputError, match="chemical, disease"):
        read_corpus(path, labels=["Drug"])


def test_what_link_prints_is_a_corpus_for_either_task(write):
    entities = [{"start": 3, "end": 14, "topic": False}, {"start": 20, "end": 27, "topic": True}]
    path = write("linked.jsonl", [{"text": TEXT, "entities": entities, "terms": [{"start": 3, "end": 7}]}])
    assert strings(read_corpus(path, Task.TOPICS)) == [["aspirin"]]
    assert strings(read_corpus(path, Task.TERMS)) == [["sore"]]
    with pytest.raises(InputError, match="--task"):
        read_corpus(path)


def test_what_link_writes_for_brat_teaches_only_its_topics(tmp_path):
    throat, aspirin = (
        Entity(3, 14, "sore\nthroat", "disorder", True, 0.9, ()),
        Entity(20, 27, "aspirin", "drug", False, 0, ()),
    )
    text = TEXT.replace("sore ", "sore\n")
    brat.write_folder(
        [brat.encode([Document("a", text, (throat, aspirin)), Document("b", text, (aspirin,))])],
        folder := tmp_path / "out",
    )
    assert strings(read_corpus(folder, Task.TERMS)) == [["sore\nthroat", "aspirin"], ["aspirin"]]
    assert strings(read_corpus(folder / "b.ann", Task.TOPICS)) == [[]]
    (folder / "annotation.conf").unlink()
    assert strings(read_corpus(folder, Task.TOPICS)) == [["sore\nthroat"], []]


def test_without_a_topic_attribute_every_brat_span_is_a_topic(write):
    write("a.txt", TEXT)
    assert strings(read_corpus(write("a.ann", BRAT), Task.TOPICS)) == [["sore throat", "aspirin"]]


def test_nlms_table_is_read_as_a_spreadsheet_saves_it_again(write):
    rows = "Questions\r\n\r\nQ_ID;NLM question;Question focus\r\n1;Is Ménière’s rare?;Ménière’s\r\n"
    assert strings(read_corpus(write("validation.csv", rows.encode("cp1252")))) == [["Ménière’s"]]


def test_bear_keeps_its_medical_tags_only(write):
    entities = {"a": {"tag": "medC", "begin": 3, "end": 14}, "b": {"tag": "env_dietary", "begin": 20, "end": 27}}
    path = write("bear.jsonl", [{"doc_id": "t", "doc_text": TEXT, "entities": entities}])
    assert strings(read_corpus(path)) == [["sore throat"]]


def test_human_focus_strings_count_only_where_all_occur_as_written(write):
    rows = "q_id,NLM Question,Question Focus\n1,Gout or lupus?,gout; lupus\n2,Gout or lupis?,gout; lupus\n"
    corpus = read_corpus(write("validation.csv", rows))
    assert (strings(corpus), corpus.model_labelled) == ([["Gout", "lupus"]], False)


def test_gard_gives_topics(write):
    corpus = read_corpus(write("gard.xml", GARD.format(4)))
    assert (corpus.task, strings(corpus)) == (Task.TOPICS, [["gout"]])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.jsonl", '{"text": "a", "terms": []}\n{"text": "ab", "terms": [[0, 9]]}', "line 2: .* outside the text"),
        ("c.jsonl", '{"text": "ab", "terms": [[2, 1]]}', "line 1: .* backwards"),
        ("c.jsonl", '{"text": "ab", "terms": [[0.5, 1]]}', "line 1: expected"),
        (
            "c.jsonl",
            '{"text": "a b", "terms": [{"start": 0, "end": 1, "text": "b"}]}',
            "line 1: .* does not hold the words",
        ),
        ("c.jsonl", '{"text": "a", "terms": []}\n\n[1]', "line 3: expected"),
        ("c.jsonl", '{"text": 5, "terms": []}', "line 1: expected"),
        ("c.jsonl", '{"text": "No gout", "terms": [[4, 7]]}', ": 1 of 1 spans cut through a word, as 4 to 7"),
        ("c.jsonl", '{"text": "a", "terms": []},', "line 1: this is not JSON"),
        ("c.jsonl", "", " holds no labelled text"),
        ("c.txt", PUBTATOR.replace("20\t27", "20\t99"), "line 3: .* outside the text"),
        ("c.txt", PUBTATOR.replace("3\t14", "0\t7"), "line 2: .* does not hold the words"),
        ("c.txt", PUBTATOR.replace("7\t20", "8\t20"), r"line 3: no `8\|t\|`"),
        ("c.conll", "gout B-X\nlupus\n", "line 2: expected a CoNLL line"),
        ("a.ann", "T1\tDisease 3 99\tsore\n", "line 1: .* outside the text"),
        ("a.ann", "\nT1\tDisease three\n", "line 2: expected a brat line"),
        ("b.ann", "", " has no b.txt"),
        ("g.xml", GARD.format(40), "line 2: .* outside the text"),
        ("g.xml", "<File>", " is not well-formed XML"),
    ],
)
def test_a_malformed_corpus_is_refused_with_its_file_line_and_cause(write, name, content, message):
    write("a.txt", TEXT)
    with pytest.raises(InputError, match=f"{name}(, )?{message}"):
        read_corpus(write(name, content))
