import csv
import gzip
import io
import json
from datetime import datetime

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from kbgraph import InputError
from kbgraph.common.tables.cell_formats import as_shown
from kbgraph.inputs import Columns, Texts
from kbgraph.jobs.destination import write_stream
from kbgraph.outputs import FormatName, result_format
from kbgraph.results import Document, Entity, TaggedText, Term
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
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


@given(st.lists(st.text(st.characters(exclude_categories=["Cs"])), min_size=1, max_size=4))
def test_any_text_comes_out_of_a_csv_file_as_it_went_in(tmp_path_factory, texts):
    rows = [(f"q{number}", text) for number, text in enumerate(texts)]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(table([("id", "text"), *rows]).encode())
    assert read(path) == (rows, [])


def texts(*paths, **columns):
    items, errors = read(*paths, **columns)
    assert errors == []
    return [text for _, text in items]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8"])
@pytest.mark.parametrize("ascii_lines", [0, 20_000])
def test_what_excel_and_notepad_save_is_read_however_late_its_first_accent(write, encoding, ascii_lines):
    wanted = ["plain"] * ascii_lines + ["I don’t have Ménière’s", "5\xa0µg"]
    lines = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\r\n" for text in wanted)
    assert texts(write("a.csv", table([["text"], *zip(wanted)]), encoding)) == wanted
    assert texts(write("a.jsonl", lines, encoding)) == texts(write("lines", lines, encoding)) == wanted
    assert texts(write("a.txt", "\r\n".join(wanted), encoding)) == ["\r\n".join(wanted)]


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\t")))
def test_any_text_comes_out_of_a_text_file_as_it_went_in(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(f"I have {text}".encode())
    assert texts(path) == [f"I have {text}"]


def test_a_bad_byte_costs_only_its_row(write):
    items, errors = read(write("a.csv", "id,text\n1,Ménière\n".encode() + b"2,caf\xe9 x\n" + "3,Sjögren\n".encode()))
    assert items == [("1", "Ménière"), ("3", "Sjögren")] and "line 3" in errors[0]


@pytest.mark.parametrize("repeats", [1, 9_000])
def test_utf_8_after_a_first_line_of_windows_1252_is_read_as_utf_8(write, repeats):
    windows, utf8 = ["I don’t have Ménière’s", "THE CAFÉ’S TEA"], ["Sjögren’s", "😀", "Łukasz", "5 μg"] * repeats
    content = table([["text"], *zip(windows)]).encode("cp1252") + table(zip(utf8)).encode()
    assert texts(write("a.csv", content)) == windows + utf8


def test_a_long_cell_is_read_and_the_callers_csv_limit_stays(write):
    assert texts(write("a.csv", f"id,text\n1,{'a' * 500_000}\n")) == ["a" * 500_000]
    assert csv.field_size_limit() == 131_072


@pytest.mark.parametrize(
    "content",
    [
        'user,day,body\nu,Mon,one\nv,Tue,"two\n\nQuestion:\n\nid|text\n1|x"\n',
        "post_id,kind,state,body\n1,question,ID,one\n2,question,CA,two\n",
        ",kind,body\n0,post,one\n1,comment,two\n",
        "Comment\ndate,body\nMay,one\nJune,two\n",
        "Post,,Author,\nid,body,name,age\n1,one,u,3\n2,two,v,4\n",
        "Exported by,admin\nRows,2\n\nid,body\n1,one\n2,two\n",
        "Exported by,admin\nid,body\n1,one\n2,two\n",
        "Forum export\n\nbody\none\ntwo\n",
        "sep=;\r\nday;body\r\nMon;one\r\nTue;two\r\n",
        "day,body\r\r\nMon,one\r\r\nTue,two\r\r\n",
        'id, body\n1, "one"\n2, two\n',
    ],
)
def test_the_header_is_found_below_titles_and_never_among_the_data(write, content):
    assert [text[:3] for text in texts(write("a.csv", content))] == ["one", "two"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("user,kind,story\nu,post,My gout\nv,comment,Mine too\n", "header was taken to be line 1. If it is line 2"),
        (",kind,story\n0,post,My gout\n1,comment,Mine too\n", "'kind', 'story'"),
        (",kind,state,story\n0,question,ID,My gout\n", "'state', 'story'"),
        ("kind,story\npost,My gout, again\ncomment,Mine too\n", "'kind', 'story'"),
        ('user,story\nu,"My gout\n\nQuestion:\nWhy?"\n', "'user', 'story'"),
        ("user,story\nu,My gout; question; why\nv,No\n", "'user', 'story'"),
        ("story\nMy gout\nquestion\nMine too\n", "--column"),
        ("1,question,My gout\n2,answer,Mine too\n", "looks like data"),
        ("u,post,My gout\nv,post,Mine too\n", "looks like data"),
        ("u,My gout\nv,Mine too\n", "--column"),
        ("1,gout\n2,flu\n", "--column"),
        ("gout\nflu\n", "--column"),
    ],
)
def test_a_table_in_doubt_is_refused_with_the_cause_and_no_text(write, content, cause):
    items, (error,) = read(write("a.csv", content))
    assert items == [] and cause in error and "gout" not in error


@pytest.mark.parametrize("separator", ",\t")
def test_a_stray_quote_mark_does_not_join_rows(write, separator):
    rows = ["id;text", '1;"Flu is common', "2;I have gout", '3;He is 6"', "4;Why?", ""]
    items, (error,) = read(write("a.csv", "\n".join(rows).replace(";", separator)))
    assert items == [("2", "I have gout"), ("3", 'He is 6"'), ("4", "Why?")] and "line 2: A quote mark" in error


def test_a_quote_mark_that_never_closes_costs_no_other_row(write):
    rows = 'id;text\n1;"Flu" is common\n2;"Gout\n3;Why?\n'
    assert texts(write("a.tsv", rows.replace(";", "\t"))) == ['"Flu" is common', '"Gout', "Why?"]
    items, errors = read(write("a.csv", rows))
    assert items == [("3", "Why?")] and len(errors) == 2


def test_a_cell_of_several_lines_with_commas_stays_one_text(write):
    wanted = ["Hello\nI have gout, and flu", "Doses\nmorning,evening", "Hi,\n2, or 3?"]
    assert texts(write("a.csv", table([("id", "text"), *enumerate(wanted)]))) == wanted


def test_a_tab_separated_text_file_is_a_table_and_prose_with_tabs_is_not(write):
    assert read(write("a.txt", table([("Post ID", "text"), *ROWS], delimiter="\t"), "utf-16")) == (ROWS, [])
    assert "--column" in read(write("a.txt", "user\tstory\nu\tMy gout\n"))[1][0]
    for prose in "Question:\tIs it gout?\nAnswer:\tNo.\n", "\tI have gout.\n\tIt hurts.\n", "no\tfever\0":
        assert texts(write("a.txt", prose)) == [prose]


@pytest.mark.parametrize("count", [5, 5_000])
def test_a_wrong_field_name_is_reported_once(write, count):
    items, (error,) = read(write("a.jsonl", '{"user": "u", "story": "My gout"}\n' * count))
    assert items == [] and "'user', 'story'" in error


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (42, "000000", "000042"),
        (42, '"Q-"000', "Q-042"),
        (1234567, r"000\-0000", "123-4567"),
        (101.0, "General", "101"),
        (0.1 + 0.2, "General", "0.3"),
        (1.1, "0.00", "1.10"),
        (0.5, "0%", "50%"),
        (0, "0", "0"),
        (1234567, "#,##0_);[Red](#,##0)", "1,234,567"),
        (42, "@", "42"),
        (1.5e18, "General", "1500000000000000000"),
        (1234567890123456789, "0", "1234567890123456789"),
        (True, "General", "TRUE"),
        (datetime(2026, 3, 2), "yyyy-mm-dd", "2026-03-02"),
        (datetime(2026, 3, 2), "mm-dd-yy", "2026-03-02"),
        (datetime(2026, 3, 2), "[$-409]d-mmm-yy;@", "2-Mar-26"),
        (datetime(2026, 3, 2, 14, 5), "m/d/yyyy h:mm AM/PM", "3/2/2026 2:05 PM"),
    ],
)
def test_a_workbooks_value_is_written_as_its_sheet_shows_it(value, number_format, shown):
    assert as_shown(value, number_format) == shown


def test_a_workbook_keeps_its_formatted_ids_and_reports_formulas_without_a_value(tmp_path):
    book = openpyxl.Workbook()
    for cells in ["id", "text", "length"], [42, "gout", "=LEN(B2)"], [2, "=B2"], ["=A3+1", "flu"], [4, "#NAME?"], [5]:
        book.active.append(cells)
    book.active["A2"].number_format = book.active["B6"].number_format = "0000"
    book.save(path := tmp_path / "a.xlsx")
    items, errors = read(path)
    assert items == [("0042", "gout"), ("5", "")]
    causes = "row 3: A formula", "row 4: A formula", "row 5: A cell in this row shows an error"
    assert all(cause in error for cause, error in zip(causes, errors, strict=True))


def test_earlier_outputs_in_a_folder_are_left_out_unless_they_are_named(write, tmp_path):
    write("post.txt", "My gout")
    linked = Document("q", "My gout", (Entity(3, 7, "gout", "disorder", True, 0.9, ()),))
    for result in linked, TaggedText("q", "My gout", (Term(3, 7, "gout"),)):
        for name in "jsonl", "csv", "tsv", "xlsx", "parquet", "brat", *["text"] * (result is linked):
            form = result_format(FormatName(name), type(result), to_file=True)
            path = tmp_path / f"{type(result).__name__}.{name.replace('text', 'txt')}"
            write_stream([form.encode([result])], form, path)
    assert texts(tmp_path) == texts(tmp_path / "Document.jsonl") == texts(tmp_path / "Document.brat") == ["My gout"]


def test_the_file_that_standard_output_goes_to_is_not_read(write, tmp_path, monkeypatch):
    write("post.txt", "My gout")
    with write("out.txt", "so far").open("a") as output:
        monkeypatch.setattr("sys.stdout", output)
        assert texts(tmp_path) == ["My gout"]
        with pytest.raises(InputError, match="both an input and the output"):
            read(tmp_path / "out.txt")


def test_a_linked_folder_is_read_once_even_in_a_loop(write, tmp_path):
    write("elsewhere/b.txt", "two")
    folder = write("posts/a.txt", "one").parent
    (folder / "more").symlink_to(tmp_path / "elsewhere")
    (folder / "more" / "back").symlink_to(folder)
    assert texts(folder) == ["one", "two"]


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


def test_json_lines_from_pandas_keep_whole_number_ids_and_empty_texts(write):
    assert read(write("a.jsonl", '{"id": 7.0, "text": null}')) == ([(7, "")], [])


def test_indented_json_is_refused_once(write):
    items, (error,) = read(write("a.jsonl", json.dumps([{"text": "a"}, {"text": "b"}], indent=1)))
    assert items == [] and "one object a line" in error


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


def test_parquet_as_other_programs_write_it(tmp_path):
    def written(columns, names, **options):
        parquet.write_table(pa.table(columns, names=names), path := tmp_path / "a.parquet.gzip")
        return read(path, **options)

    items, errors = written([[1.0, float("nan")], ["é".encode(), b"b"]], ["id", "text"])
    assert (items, errors) == ([(1, "é"), (f"{tmp_path}/a.parquet.gzip:2", "b")], [])

    damaged = pa.array([b"a", b"\xe9", b"c"]).view(pa.string())
    items, [error] = written([[b"k1", b"k2", b"\xff"], damaged], ["id", "text"])
    assert items == [("k1", "a"), ("ff", "c")] and "row 2: The text is not UTF-8" in error

    never = pa.array([2**58], pa.timestamp("us"))
    [(origin, _)], errors = written([["a"], ["one"], ["two"], never], ["text", "x", "x", "until"], wants_others=True)
    assert (origin.columns, errors) == ({"x": "one", "x 3": "two", "until": str(2**58)}, [])

    [error] = written([[["a"], ["b"]]], ["text"])[1]
    assert "does not hold strings" in error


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
