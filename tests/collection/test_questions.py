import csv
import io
import json

import openpyxl
import pytest
from scipy.stats import binomtest

from collection.forum import KB, cypher, id_of, post
from kbgraph import InputError
from kbgraph.collection.counting import Relation, lift_with_interval
from kbgraph.collection.months import date_width, months_of
from kbgraph.loader import records
from kbgraph.loader.loading import load_records
from kbgraph.loader.starter import RECIPE

POSTS = [
    post(1, "[*Gestational diabetes], and [diabetes] since", ("prognosis",), date="2026-01-05", board="a"),
    post(2, "Dad has [@insulin resistant diabetes], takes [@*metformin]", ("dosage",), date="2026-01-20", board="b"),
    post(3, "No [-diabetes], but a [*headache]", date="2026-02-01 10:30", board="a"),
    post(4, "[Painaway] for my [headache] gave me [*nausea]", date="2026-02-02", board="a"),
    post(5, "[ibuprofen], [ibuprofen] and [queasiness]", date="2026-02-03", board="b"),
    post(6, "[naproxen] and no [-nausea]", date="", board="=it's"),
    post(10, "<b>[asthma]</b> and [nausea]", date="2026-03-01", board="a"),
    post(11, "Thanks", date="2026-03-01", board="a"),
]


@pytest.fixture(scope="module", autouse=True)
def forum(shared_kb):
    shared_kb.save(POSTS, collection="forum")


def counted(kb, **options):
    return {row.concept_name: row.texts for row in kb.count(kbs=[KB], **options)}


def test_find_rolls_up_and_narrows(kb):
    def ids(*terms, **scope):
        return [int(text.id) for text in kb.find(*terms, kbs=[KB], **scope)]

    assert ids("diabetes") == [1, 2]
    assert ids("nsaid") == [4, 5, 6]
    assert ids("ibuprofen") == ids("NSAIDs", "queasiness") == [4, 5]
    assert ids("ICD10CM:J45") == ids(id_of("asthma")) == [10]
    assert ids("nausea") == [4, 5, 10]
    assert ids("diabetes", negated=True) == [1, 2, 3]
    assert ids("diabetes", topic=True) == ids("diabetes", where={"board": "a"}) == [1]
    assert ids("diabetes", experiencer="other") == ids("diabetes", asks="dosage") == [2]
    assert ids("nsaid", where={"board": ["b", "=it's"]}) == [5, 6]
    assert ids("nsaid", where={"date": "2026-02"}) == [4, 5] and ids("nsaid", where={"date": "2026"}) == []
    assert ids("headache", where={"date": "2026-02-01"}) == [3]
    kb.save(post(1, "[diabetes]"), collection="inbox")
    assert ids("diabetes", collection="inbox") == [1]


def test_find_gives_the_columns_and_the_mentions_that_matched(command):
    found = json.loads(command("find", "ibuprofen", "--kb", KB, "--format", "jsonl", "--limit", 1)[1])
    assert (found["id"], found["columns"]) == ("4", {"date": "2026-02-02", "board": "a"})
    assert [(one["text"], one["concept_name"]) for one in found["mentions"]] == [("Painaway", "Painaway")]
    shown = command("find", "ibuprofen", "--kb", KB, "--limit", 1)[1]
    assert "[Painaway] for my headache" in shown and "2 texts, of which these are the first 1" in shown


def test_count_counts_texts_and_gives_their_words_and_codes(kb):
    rows = {row.concept_name: row for row in kb.count(kbs=[KB])}
    assert {name: row.texts for name, row in rows.items() if row.texts > 1} == {
        "Nausea": 3,
        "Diabetes": 2,
        "Headache": 2,
        "Ibuprofen": 2,
    }
    assert (rows["Nausea"].forms, rows["Nausea"].percent) == (("nausea", "queasiness"), 37.5)
    assert (rows["Ibuprofen"].forms, rows["Asthma"].codes) == (("ibuprofen", "painaway"), ("ICD10CM:J45",))
    assert counted(kb, under="nsaid") == {"Nsaid": 3, "Ibuprofen": 2, "Naproxen": 1, "Painaway": 1}
    assert counted(kb, types=["drug"], topic=True) == {"Metformin": 1}
    assert counted(kb, limit=1, negated=True) == {"Nausea": 4}


def test_a_limit_keeps_the_concepts_with_the_most_texts_not_the_most_mentions(kb):
    kb.save(post(1, "[gout] " * 9), collection="more")
    kb.save(post(2, "[metformin] " * 8), collection="more")
    assert counted(kb, limit=2) == {"Nausea": 3, "Diabetes": 2}
    nothing = kb.count(collection="more", topic=True, kbs=[KB])
    assert (nothing, nothing.total) == ([], 2)


def test_forms_are_read_from_a_sample_of_many_mentions(kb, monkeypatch):
    monkeypatch.setattr("kbgraph.collection.counting._SAMPLE", 10)
    kb.save([post(n, "[nausea]" if n % 7 == 3 else "[Queasiness]") for n in range(100)], collection="more")
    assert [(row.texts, row.forms) for row in kb.count(collection="more", kbs=[KB])] == [
        (100, ("queasiness", "nausea"))
    ]


def test_count_splits_by_a_column_or_by_month(kb):
    def split(term, by):
        return [(row.group, row.texts, row.percent) for row in kb.count(under=term, by=by, limit=1, kbs=[KB])]

    assert split("nausea", "board") == [("a", 2, 40), ("b", 1, 50)]
    assert split("nsaid", "date") == [("", 1, 100), ("2026-02", 2, 66.67)]


def test_what_a_drug_treats_stands_apart_from_what_people_report_on_it(kb, command):
    nausea, headache = kb.count(with_="ibuprofen", kbs=[KB])
    assert (nausea.texts, nausea.texts_overall, nausea.percent, nausea.lift, nausea.relations) == (2, 3, 100, 2.67, ())
    assert (headache.lift, headache.relations) == (2, (Relation("Ibuprofen", "TREATS", "Headache", None),))
    assert headache.lift_low < 1 < headache.lift_high
    assert kb.count(with_="painaway", kbs=[KB])[0].relations == headache.relations
    # Nobody mentions ketoprofen, the member of the class that treats nausea.
    assert [row.relations for row in kb.count(with_="nsaid", kbs=[KB])] == [(), headache.relations]
    shown = command("count", "--with", "ibuprofen", "--kb", KB)[1]
    assert "Ibuprofen TREATS Headache" in shown and "co-mentions" in shown


def test_the_interval_is_the_exact_binomial_one():
    exact = binomtest(12, 40).proportion_ci()
    assert lift_with_interval(12, 100, 40, 1000) == (3, round(exact.low * 10, 2), round(exact.high * 10, 2))


def test_the_queries_run_as_they_are_printed(kb, command):
    narrowed = "--kb", KB, "--cypher", "--where", "board==it's", "--where", "board=b"
    assert [row[2] for row in cypher(kb.graph, command("find", "nsaid", *narrowed)[1])] == ["5", "6"]
    rows = cypher(kb.graph, command("count", "--with", "nsaid", "--by", "date", *narrowed)[1])
    assert [(row[1], row[4], row[-1][0]["name"]) for row in rows] == [("Nausea", 1, "2026-02")]


def test_answers_are_exported_and_users_text_stays_text(command, tmp_path):
    out = command("count", "--under", "naproxen", "--by", "board", "--kb", KB, "--format", "csv")[1]
    assert [(row["concept_name"], row["board"]) for row in csv.DictReader(io.StringIO(out))] == [("Naproxen", "'=it's")]
    book, page = tmp_path / "found.xlsx", tmp_path / "found.html"
    command("find", "asthma", "--kb", KB, "--output", book, "--html", page)
    header, row = openpyxl.load_workbook(book).active.values
    assert dict(zip(header, row, strict=True)).items() >= {"id": "10", "mentions": "asthma", "board": "a"}.items()
    assert "&lt;b&gt;asthma" in page.read_text() and "<b>" not in page.read_text()
    assert "--overwrite" in command("count", "--html", page)[2]
    for options, charts in (("--by", "date"), 1), (("--with", "nsaid"), 2):
        command("count", *options, "--kb", KB, "--html", page, "--overwrite")
        assert page.read_text().count("<svg") == charts


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["find", "zorbitis"], "No concept is named 'zorbitis'"),
        (["find", "CLINIC:nothing"], "No concept has the id"),
        (["find", "gout", "--where", "board"], "COLUMN=VALUE"),
        (["count", "--by", "day"], "No saved text has a column 'day' (saved: 'board', 'date')"),
        (["count", "--collection", "inbox"], "No collection is named 'inbox' (saved: forum)"),
        (["count", "--asks", "why"], "not a type of question"),
        (["count", "--type", "pill"], "not an entity type"),
    ],
)
def test_a_mistake_does_not_pass_for_an_answer(command, arguments, cause):
    code, out, err = command(*arguments, "--kb", KB)
    assert (code, out) == (1, "")
    assert cause in err


def test_dates_are_read_as_spreadsheets_write_them_unless_ambiguous():
    for dates in (
        ["2026-03-02T10:00:00Z", "2026-03-31"],
        ["02/03/2026", "31/03/2026 10:00"],
        ["3/2/26 9:05", "3/31/26"],
        ["2.3.2026", "31.3.2026"],
        ["March 2, 2026", "March 31, 2026"],
        ["2-Mar-26", "31-Mar-26"],
        ["Mon, 2 Mar 2026 10:00:00 +0000", "Tue, 31 Mar 2026 09:15:00 +0100"],
        ["Monday, March 2nd, 2026", "Tuesday, March 31st, 2026"],
        ["1772409600", "1775001599.0"],
        ["1772409600000", "1775001599999"],
    ):
        values = [date[: date_width(dates[0], "date")] for date in dates]
        assert list(months_of(values, "date").values()) == ["2026-03"] * 2, dates
    assert date_width("board 3", "date") == date_width("1772409600", "thread") == 0
    with pytest.raises(InputError, match="day or the month first"):
        months_of(["01/02/2026", "03/04/2026"], "date")


# This comes last, as a load makes the server plan every query again.
def test_a_concept_of_two_knowledge_bases_has_one_row_and_the_kinds_of_both(kb):
    own = [records.Concept("OWN:1", "disorder", (), (id_of("diabetes"),)), records.Concept("OWN:2", "disorder")]
    own += [records.Name("OWN:1", "Diabetes", "preferred"), records.Name("OWN:2", "Zorbitis", "preferred")]
    load_records(kb.graph, "own", [*own, records.Relation("OWN:2", "IS_A", "OWN:1")], version="1", licence="CC0")
    try:
        kbs = [KB, "own"]
        kb.save(kb.link_many(["I have zorbitis", "I have diabetes"], kbs=kbs), collection="more")
        assert len(kb.find(id_of("diabetes"), kbs=kbs)) == len(kb.find("OWN:1", kbs=kbs)) == 4
        rows = [(row.concept_id, row.texts) for row in kb.count(collection="more", kbs=kbs)]
        assert rows == [(id_of("diabetes"), 2), ("OWN:2", 1)]
    finally:
        kb.unload("own")


def test_umls_places_only_what_the_starter_lacks_and_by_two_steps_at_most(kb):
    """Its hierarchies, mixed, have cycles: here each concept is a kind of every other."""
    names, ids = ["asthma", "zorbitis", "quenchitis", "blarnitis"], [f"UMLS:C{number}" for number in range(4)]
    umls = [records.Concept(id_, "disorder") for id_ in ids] + list(map(records.Name, ids, names))
    umls += [records.Relation(ids[place], "IS_A", ids[place - 1]) for place in range(4)]
    starter = [records.Concept("MESH:D1", "disorder", (), ids[:1]), records.Name("MESH:D1", "asthma")]
    load_records(kb.graph, "cyclic", umls, version="1", licence="CC0")
    load_records(kb.graph, "starter", starter, version="1", licence="CC0", recipe=RECIPE)

    def found(id_, *kbs):
        return sorted(text.id for text in kb.find(id_, kbs=kbs, collection="more"))

    try:
        kbs = "starter", "cyclic"
        kb.save(kb.link_many([(name, f"I have {name}") for name in names], kbs=kbs), collection="more")
        assert found("MESH:D1", *kbs) == ["asthma", "quenchitis", "zorbitis"]
        assert found(ids[3], *kbs) == ["blarnitis", "zorbitis"]
        assert found(ids[3], "cyclic") == ["asthma", "blarnitis", "zorbitis"]
        counts = {row.concept_id: row.texts for row in kb.count(collection="more", kbs=kbs)}
        assert counts == {"MESH:D1": 3, ids[1]: 3, ids[2]: 2, ids[3]: 2}
    finally:
        kb.unload("cyclic")
        kb.unload("starter")
