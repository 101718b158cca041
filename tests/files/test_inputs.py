import csv
import gzip
import io
import json

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from kbgraph import InputError
from kbgraph.inputs import Columns, Texts
from kbgraph.runtime.batches import LONGEST_TEXT

ROWS = [("007", 'Is "Ménière’s" bad, or not;\nreally?'), ("q2", " Asthma\tagain")]


def read(*paths, **columns):
    errors = []
    return list(Texts(paths, lambda error: errors.append(str(error)), Columns(**columns))), errors


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("line_end", ["\r\n", "\n"])
def test_a_table_reads_the_same_however_it_was_saved(write, encoding, separator, line_end):
    rows = [
        ["Forum export"],
        [],
        ["Post ID", "date", "Question"],
        *[(id_, "", text) for id_, text in ROWS],
        ["", "", ""],
    ]
    assert read(write("a.csv", table(rows, delimiter=separator, lineterminator=line_end), encoding)) == (ROWS, [])


@given(st.lists(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")), min_size=1, max_size=4))
def test_any_text_comes_out_of_a_csv_file_as_it_went_in(tmp_path_factory, texts):
    rows = [(f"q{number}", text) for number, text in enumerate(texts)]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(table([("id", "text"), *rows]).encode())
    assert read(path) == (rows, [])


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.jsonl"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_and_not_guessed(write, name, encoding):
    items, errors = read(write(name, "text\nMénière\n" if name == "a.csv" else '{"text": "Ménière"}', encoding))
    assert items == [] and len(errors) == 1 and "UTF-8" in errors[0]


def test_a_single_column_keeps_its_commas(write):
    path = write("a.csv", 'text\nHi, question, here\n"Two, quoted"\n')
    assert read(path) == ([(f"{path}:2", "Hi, question, here"), (f"{path}:3", "Two, quoted")], [])


def test_a_cell_is_not_mistaken_for_the_header(write):
    items, errors = read(write("a.csv", "id,CHQ,kind\n1,Is it bad?,question\n2,No,answer\n"))
    assert items == [] and "'id', 'CHQ', 'kind'" in errors[0] and "--column" in errors[0]


def test_columns_in_doubt_must_be_named(write):
    path = write("a.csv", "user_id,post_id,question,body\nu,p,Why?,Because\n")
    assert "--column" in read(path)[1][0]
    assert "--id-column" in read(path, text="Body")[1][0]
    assert read(path, text="Body", id="post id") == ([("p", "Because")], [])


def test_bad_rows_are_reported_with_their_lines_and_the_rest_go_on(write):
    items, errors = read(write("a.csv", 'id,text\n1,a,b\n2,"two\nlines"\n3,"x"y\n4\n5,fine\n'))
    assert items == [("2", "two\nlines"), ("5", "fine")]
    assert sorted(error.split(":")[0].split(", ")[1] for error in errors) == ["line 2", "line 5", "line 6"]


def test_bad_json_lines_are_reported_with_their_lines_and_the_rest_go_on(write):
    lines = [b'{"id": 1, "Text": "a", "user_id": 2}', b"{", b"", b'{"text": 3}', b'{"text": "\xff"}', b"[]"]
    lines += json.dumps({"text": "a" * (LONGEST_TEXT + 1)}).encode(), b'{"text": "\\ud83d"}'
    path = write("a.jsonl", b"\xef\xbb\xbf" + b"\r\n".join(lines))
    items, errors = read(path)
    assert items == [(1, "a"), (f"{path}:8", "\ud83d")]
    assert [error.split(":")[0].split("line ")[1] for error in errors] == ["2", "4", "5", "6", "7"]


def test_a_workbook_gives_every_visible_sheet_that_has_texts(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this export"])
    for title, row in ("May", [7, "one_x000D_\ntwo"]), ("Hidden", [8, "no"]), ("June", [None, "three"]):
        sheet = book.create_sheet(title)
        for cells in ["Posts"], [], ["ID", "Text"], row:
            sheet.append(cells)
    book["Hidden"].sheet_state = "hidden"
    book.save(path := tmp_path / "a.xlsx")
    assert read(path) == ([("7", "one\r\ntwo"), (f"{path}:June:4", "three")], [])


def test_parquet_keeps_whole_number_ids_and_empty_texts(tmp_path):
    parquet.write_table(
        pa.table({"id": [1.0, None], "words": ["a", None], "n": [1, 2]}), path := tmp_path / "a.parquet"
    )
    assert read(path, text="words") == ([(1, "a"), (f"{path}:2", "")], [])
    assert "does not hold strings" in read(path, text="n")[1][0]


def test_a_folder_is_read_in_natural_order_without_its_clutter(write, tmp_path):
    for name in "q10.txt", "q2.TXT", "sub/q1.txt", ".hidden.txt", "~$open.xlsx", "scan.pdf":
        write(name, f"{name}\r\n")
    write("z.jsonl.gz", gzip.compress(b'{"text": "packed"}'))
    items, errors = read(tmp_path)
    assert ([text for _, text in items], errors) == (["q2.TXT\r\n", "q10.txt\r\n", "packed", "sub/q1.txt\r\n"], [])


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.xlsx", "a.parquet", "a.jsonl", "a.csv.gz"])
@pytest.mark.parametrize("content", [b"PK\3\4\0\0\x81\xff", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81"])
def test_a_damaged_file_is_reported_and_the_next_is_read(write, name, content):
    items, errors = read(write(name, content), write("b.txt", "fine"))
    assert [text for _, text in items] == ["fine"]
    assert errors and all(name in error for error in errors)


def test_what_cannot_be_read_is_refused_before_any_work(write, tmp_path):
    for path, cause in (tmp_path / "gone.txt", "no file"), (write("a.pdf", "x"), "cannot read"), (tmp_path, "has no"):
        with pytest.raises(InputError, match=cause):
            Texts([path], print)
