import csv
import io
import json
from dataclasses import asdict, replace

import pandas
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from collection.forum import KB, RECORDS, cypher, post
from kbgraph import InputError, ServerError
from kbgraph.collection.filing import SaveReport
from kbgraph.collection.records import Mention
from kbgraph.cypher.graph import query_text
from kbgraph.loader.loading import load_records
from kbgraph.loader.records import Concept, Name

POSTS = ["id,date,body", "1,2026-01-05,I am Zed and I have asthma", "2,2026-02-01,Is gout inherited?", "3,,Thanks"]
OTHERS = ["id,body", "1,Does naproxen cause nausea?", "2,My headache will not stop"]


def texts(kb):
    return [(one.collection, one.id, one.text) for one in kb.saved()]


def mention_count(kb):
    return cypher(kb.graph, "MATCH (:KbgraphDocument)-[m:MENTIONS]->() RETURN count(m)")[0][0]


@pytest.fixture
def save(command, tmp_path):
    """Writes a table, saves it, and gives the command's messages."""

    def run(name, lines, *options):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text("\n".join(lines))
        return command("link", path, "--save", "--kb", KB, *options)[2]

    return run


def test_every_entity_is_kept_with_its_context(kb):
    kb.save(post(7, "😀 No [-@asthma], maybe [?*zorbitis]", ("cause",), author="ann"))
    [saved] = kb.saved()
    assert (saved.id, saved.collection, saved.columns, saved.asks) == ("7", "default", {"author": "ann"}, ("cause",))
    assert saved.mentions == (
        Mention(5, 11, "asthma", "disorder", False, True, False, "other", KB, "CLINIC:asthma", 0.75),
        Mention(19, 27, "zorbitis", "disorder", True, False, True, "self", None, None, None),
    )
    stored = "MATCH (d:Document)-[m:MENTIONS]->(c) RETURN d.`column.author`, m.text, m.negated, m.experiencer, c.name"
    assert cypher(kb.graph, stored) == [("ann", "asthma", True, "other", "Asthma")]


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(codec="utf-8")), st.dictionaries(st.text("a`'.$ é😀", min_size=1), st.text("a\0\n'😀")))
def test_any_text_and_columns_come_back_as_they_were(kb, text, columns):
    kb.save(replace(post(1, ""), text=text), collection="odd", columns=[columns])
    assert [(saved.text, saved.columns) for saved in kb.saved()] == [(text, columns)]


def test_saving_takes_work_in_proportion_to_the_mentions(kb):
    def hits(plan):
        return plan["dbHits"] + sum(map(hits, plan.get("children", ())))

    def work(mentions):
        kb.save(post(1, "I have [asthma]. " * mentions), collection="long")
        assert mention_count(kb) == mentions
        cypher(kb.graph, "MATCH (:KbgraphDocument)-[m:MENTIONS]->() DELETE m")
        [load] = [one.load for one in kb.knowledge_bases() if one.name == KB]
        query = "PROFILE " + query_text("documents/join_mentions", load)
        return hits(kb.graph.driver.execute_query(query, keys=[next(kb.saved()).key], kb=KB).summary.profile)

    assert work(2_000) < 11 * work(200)


def test_a_save_that_fails_leaves_the_earlier_document_whole(kb):
    kb.save(post(1, "I have [asthma]"))
    cypher(kb.graph, "CREATE CONSTRAINT one FOR ()-[m:MENTIONS]-() REQUIRE m.text IS UNIQUE")
    try:
        with pytest.raises(ServerError):
            kb.save(post(1, "I have [gout] and [gout]"))
    finally:
        cypher(kb.graph, "DROP CONSTRAINT one")
    assert (texts(kb), mention_count(kb)) == ([("default", "1", "I have asthma")], 1)


def test_an_id_replaces_its_text_and_without_one_the_text_is_the_document(kb):
    assert kb.save([post(1, "Zed has [gout]", name="Zed"), post(None, "[asthma]")]) == SaveReport("default", new=2)
    again = [post("1", "X has [gout]"), post(None, "[asthma]"), post(None, "[asthma]"), post(2, "[asthma]")]
    assert kb.save(again) == SaveReport("default", new=1, replaced=1, unchanged=2)
    assert mention_count(kb) == 3
    assert "Zed" not in str(cypher(kb.graph, "MATCH (d:KbgraphDocument) RETURN properties(d)"))


def test_texts_that_share_an_id_in_one_save_are_all_kept(kb):
    thread = [post("t", "[gout]"), post("t", "[asthma]"), post("t", "[nausea]")]
    assert kb.save(thread) == SaveReport("default", new=3, repeated_ids=2)
    assert kb.save(thread) == SaveReport("default", unchanged=3, repeated_ids=2)


@pytest.mark.parametrize("ids", [True, False])
def test_a_table_saved_by_another_path_with_a_row_added_doubles_nothing(kb, save, ids):
    lines = [line if ids else line.partition(",")[2] for line in [*POSTS, "4,,And nausea"]]
    assert "collection posts: 3 new, 0 replaced, 0 unchanged" in save("posts.csv", lines[:4])
    assert "collection posts: 1 new, 0 replaced, 3 unchanged" in save("copy.csv", [lines[0], lines[4], *lines[1:4]])
    assert (len(texts(kb)), mention_count(kb)) == (4, 3)


def test_a_redacted_table_replaces_the_original(kb, save):
    save("posts.csv", POSTS)
    assert "0 new, 1 replaced, 2 unchanged" in save("posts.csv", [line.replace("Zed", "X") for line in POSTS])
    assert texts(kb)[0] == ("posts", "1", "I am X and I have asthma")
    assert next(kb.saved()).columns == {"date": "2026-01-05"}


def test_a_redacted_text_file_replaces_the_original_but_another_text_in_it_does_not(kb, save):
    save("letter.txt", ["I am Zed, and I have had asthma for years."])
    assert "0 new, 1 replaced" in save("letter.txt", ["I am X, and I have had asthma for years."])
    assert "1 unchanged" in save("letter.txt", ["I am X, and I have had asthma for years."])
    assert "1 new" in save("letter.txt", ["Is gout inherited?"])
    assert sorted(text[:7] for _, _, text in texts(kb)) == ["I am X,", "Is gout"]


def test_unrelated_tables_that_number_from_1_never_overwrite_each_other(kb, save, command):
    save("a/posts.csv", POSTS)
    assert "collection posts-2: 2 new" in save("b/posts.csv", OTHERS)
    assert "unrelated texts under the same ids" in save("a/posts.csv", OTHERS)
    assert [(one.name, one.texts) for one in kb.collections()] == [("posts", 3), ("posts-2", 2)]
    assert "several collections (posts, posts-2)" in command("forget", 1)[2]
    assert "2 replaced" in save("a/posts.csv", OTHERS, "--collection", "posts")
    assert command("forget", "--all", "--collection", "posts")[1] == "Deleted 3 saved documents.\n"
    assert json.loads(command("saved", "--collections", "--format", "jsonl")[1])["name"] == "posts-2"
    assert "No collection is named 'posts'" in command("saved", "--collection", "posts")[2]


def test_workers_save_a_table_together(kb, kbgraph, tmp_path):
    (path := tmp_path / "many.csv").write_text("id,text\n" + "".join(f"{n},asthma or gout {n}\n" for n in range(2_100)))
    done = kbgraph("link", path, "--save", "--kb", KB, "--jobs", 2, "--output", tmp_path / "out.jsonl")
    assert "2,100 new" in done.stderr
    linked = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert mention_count(kb) == sum(len(entity["concepts"]) for text in linked for entity in text["entities"]) > 4_000


def test_saved_documents_are_listed_and_deleted_but_not_the_users_own(kb, command):
    kb.save([post("q1", "[asthma]"), post(2, "[gout]"), post(None, "[nausea]")])
    cypher(kb.graph, "CREATE (:Document {id: 'q1', owner: 'the user'})")
    lines = [line.split("  ") for line in command("saved")[1].splitlines()]
    assert [line[1:3] for line in lines] == [["2", "gout"], ["q1", "asthma"], ["-", "nausea"]]
    with pytest.raises(InputError, match="'q9'"):
        kb.forget("q1", "q9")
    assert command("forget", "q1", lines[2][0])[1] == "Deleted 2 saved documents.\n"
    assert json.loads(command("saved", "--format", "jsonl")[1])["id"] == "2"
    assert command("forget")[0] == 1
    assert command("forget", "--all")[1] == "Deleted 1 saved document.\n"
    assert cypher(kb.graph, "MATCH (own:Document {owner: 'the user'}) DELETE own RETURN count(*)") == [(1,)]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_outputs_carry_the_users_columns_and_a_text_with_no_entity(command, tmp_path, suffix):
    frame = pandas.DataFrame({"id": [1, 2], "type": ["-ask", "reply"], "age": [40, None], "body": ["gout", "Bye"]})
    write = {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}.get(suffix)
    path = tmp_path / f"posts.{suffix}"
    write(path, index=False) if write else frame.to_json(path, orient="records", lines=True)
    out = command("link", path, "--kb", KB, "--keep", "type", "--format", "csv")[1]
    rows = [(row["id"], row["text"], row["column.type"]) for row in csv.DictReader(io.StringIO(out))]
    assert rows == [("1", "gout", "'-ask"), ("2", "", "reply")]
    command("link", path, "--kb", KB, "--keep", "age", "--output", tmp_path / "out.parquet")
    ages = [row["age"] for row in pandas.read_parquet(tmp_path / "out.parquet")["columns"]]
    assert ages == ["40.0" if suffix == "csv" else "40", ""]


def test_a_column_that_is_not_there_is_named(command, tmp_path):
    (path := tmp_path / "posts.csv").write_text("\n".join(POSTS))
    code, out, err = command("link", path, "--kb", KB, "--keep", "day", "--format", "csv")
    assert (code, out) == (1, "")
    assert "There is no column 'day' among 'id', 'date', 'body'" in err


def test_a_renamed_term_is_reported_and_linked_again(kb, command, request):
    request.addfinalizer(lambda: load_records(kb.graph, KB, RECORDS, version="1", licence="CC0"))

    def load(id_):
        records = [*RECORDS, Concept(id_, "disorder"), Name(id_, "zorbitis", "preferred")]
        return load_records(kb.graph, KB, records, version="1", licence="CC0")

    load("CLINIC:old")
    kb.save(kb.link_many(["I have zorbitis.", "I have gout."], kbs=[KB]))
    assert "1 saved text mentions a concept that is gone" in str(load("CLINIC:new").notes)
    _, out, err = command("relink", "--kb", KB, "--format", "jsonl")
    change = json.loads(out)
    assert (change["words"], change["before"][:10], change["after"][:10]) == ("zorbitis", "CLINIC:old", "CLINIC:new")
    assert "1 of 2 saved texts would change" in err
    assert mention_count(kb) == 1
    command("relink", "--kb", KB, "--yes")
    assert (mention_count(kb), kb.relink(kbs=[KB]).changed) == (2, 0)


def test_workers_link_saved_texts_again(kb, kbgraph):
    kb.save([post(number, f"I have gout, day {number}") for number in range(1_100)], collection="diary")
    before = kb.relink(kbs=[KB])
    done = kbgraph("relink", "--kb", KB, "--jobs", 2, "--yes", "--format", "jsonl")
    assert "1,100 of 1,100 saved texts changed" in done.stderr
    assert list(map(json.loads, done.stdout.splitlines())) == list(map(asdict, before.changes))
    assert mention_count(kb) == 1_100
