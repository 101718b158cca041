import csv
import json
import os
import signal
import subprocess
import sysconfig
from collections import Counter
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psutil
import pytest
from pyarrow import parquet
from small_graph import KB, alive, kb, questions, wait_for  # noqa: F401

from kbgraph import InputError, ServerError, connect
from kbgraph.cypher.server.local import LocalServer
from kbgraph.jobs import Job, patiently, run
from kbgraph.jobs.destination import OutputFile
from kbgraph.jobs.graph_state import GraphChangedError
from kbgraph.loader.loading import load_records
from kbgraph.loader.records import Concept, Name
from kbgraph.outputs import FormatName, result_format
from kbgraph.results import Document

pytestmark = pytest.mark.usefixtures("kb")

TEXTS = questions(4_500)
LINES = [json.dumps({"id": id_, "text": text}) + "\n" for id_, text in TEXTS]
LINK = "link", "-", "--kb", KB


@pytest.fixture(scope="module")
def expected(request):
    return [document.to_dict() for document in request.getfixturevalue("kb").link_many(TEXTS, kbs=[KB])]


def parsed(lines):
    return list(map(json.loads, lines.splitlines()))


def command(*arguments):
    return [Path(sysconfig.get_path("scripts"), "kbgraph"), *map(str, arguments)]


@contextmanager
def in_mid_job(output, *arguments, env=None):
    """A job that has written something, and cannot finish until it is given its last texts."""
    arguments = command(*(arguments or LINK), "--jobs", 2, "--output", output)
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A shell makes its background jobs ignore Ctrl-C, and their children inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(arguments, **pipes, env=os.environ | (env or {}), start_new_session=True) as job:
        try:
            job.stdin.write("".join(LINES[:4_200]).encode())
            job.stdin.flush()
            record = output.with_name(output.name + ".resume")
            wait_for(lambda: record.exists() and json.loads(record.read_bytes())["texts"])
            workers = psutil.Process(job.pid).children()
            assert len(workers) >= 2
            yield job, workers
            wait_for(lambda: not any(map(alive, workers)))
        finally:
            job.kill()


def finish(job):
    errors = job.communicate("".join(LINES[4_200:]).encode(), timeout=120)[1].decode()
    return job.returncode, errors


@pytest.mark.parametrize("jobs", [1, 3])
def test_results_are_those_of_link_many_with_any_number_of_workers(kbgraph, expected, jobs):
    done = kbgraph(*LINK, "--format", "jsonl", "--jobs", jobs, stdin="".join([*LINES[:9], "{\n", *LINES[9:]]))
    assert parsed(done.stdout) == expected
    assert done.returncode == 1 and done.stderr.startswith("Error: stdin, line 10:")
    assert expected[0]["entities"][0]["concepts"][0]["id"] == "MESH:D001249"


def test_a_killed_job_resumes_with_nothing_lost_or_doubled(kbgraph, expected, tmp_path):
    output = tmp_path / "out.jsonl"
    with in_mid_job(output) as (job, _):
        job.kill()
    assert "asthma" not in (tmp_path / "out.jsonl.resume").read_text()
    with output.open("ab") as file:
        file.write(b'{"id": "half a li')
    refused = kbgraph(*LINK, "--output", output, "--min-score", 0.5, stdin="".join(LINES))
    assert refused.returncode == 1 and "another --min-score" in refused.stderr
    done = kbgraph(*LINK, "--output", output, stdin="".join(LINES))
    assert done.returncode == 0 and "Resuming" in done.stderr
    assert parsed(output.read_text()) == expected
    assert list(tmp_path.iterdir()) == [output]


def test_ctrl_c_ends_cleanly_and_a_packed_format_resumes(kbgraph, expected, tmp_path):
    output = tmp_path / "out.parquet"
    with in_mid_job(output) as (job, _):
        os.killpg(job.pid, signal.SIGINT)
        assert job.wait(60) == 130
        assert job.stderr.read().decode() == "Stopped. Run the same command to go on from here.\n"
    assert not output.exists()
    assert "Resuming" in kbgraph(*LINK, "--output", output, stdin="".join(LINES)).stderr
    assert parquet.read_table(output).to_pylist() == expected
    assert list(tmp_path.iterdir()) == [output]


def test_a_killed_worker_fails_the_job_in_one_line(tmp_path):
    with in_mid_job(tmp_path / "out.csv") as (job, workers):
        for worker in workers:
            worker.kill()
        code, errors = finish(job)
    assert code == 1 and errors.startswith("Error: A worker process ended") and errors.count("\n") == 1


def test_a_server_restart_in_mid_job_is_survived(graph, home, expected, tmp_path):
    """One job takes the server for a user's own, and can only wait. The other starts it again."""
    own = {"NEO4J_URI": graph.uri, "NEO4J_PASSWORD": graph.password_file.read_text().strip()}
    with (
        in_mid_job(tmp_path / "own.jsonl", env=own) as (waiting, _),
        in_mid_job(tmp_path / "local.jsonl") as (local, _),
    ):
        LocalServer(home).stop()
        waiting.stdin.write("".join(LINES[4_200:]).encode())
        waiting.stdin.close()
        assert finish(local)[0] == 0
        assert waiting.wait(120) == 0 and b"Trying again" in waiting.stderr.read()
    assert parsed((tmp_path / "own.jsonl").read_text()) == parsed((tmp_path / "local.jsonl").read_text()) == expected


def test_a_closed_pipe_ends_quietly_and_leaves_no_workers(tmp_path):
    (tmp_path / "in.jsonl").write_text("".join(LINES))
    arguments = command("tag", tmp_path / "in.jsonl", "--kb", KB, "--jobs", 2)
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        assert job.stdout.readline() == b"q0\n"
        workers = psutil.Process(job.pid).children()
        job.stdout.close()
        assert job.stderr.read() == b""
    assert len(workers) >= 2 and not any(map(alive, workers))


def test_a_table_keeps_its_ids_and_an_output_is_never_silently_replaced(kbgraph, tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("Post ID;Words;Date\n007;Is asthma inherited?;May\n")
    output.write_text("precious")
    link = partial(kbgraph, "link", source, "--kb", KB, "--column", "words", "--output")
    assert "--overwrite" in link(output).stderr
    assert "not an entity type" in link(output, "--overwrite", "--type", "illness").stderr
    assert "from 0 to 1" in link(output, "--overwrite", "--min-score", "nan").stderr
    assert "both an input and the output" in link(source, "--overwrite").stderr
    assert "other things in it" in link(tmp_path, "--overwrite", "--format", "brat").stderr
    assert output.read_text() == "precious"
    assert link(output, "--overwrite").returncode == 0
    assert output.read_text(encoding="utf-8-sig").splitlines()[1].startswith("007,3,9,asthma,disorder,")


def test_terms_are_counted_by_workers_and_a_killed_count_resumes(kbgraph, expected, tmp_path):
    terms, output = ("terms", "-", "--kb", KB, "--top", 9_999), tmp_path / "terms.csv"
    with in_mid_job(output, *terms) as (job, _):
        job.kill()
    assert "Resuming" in kbgraph(*terms, "--output", output, stdin="".join(LINES)).stderr
    counts = {row["term"]: int(row["count"]) for row in csv.DictReader(output.read_text("utf-8-sig").splitlines())}
    assert counts == Counter(term["text"].lower() for document in expected for term in document["terms"])
    assert max(counts.values()) == len(TEXTS) / 4


def test_a_driver_of_ones_own_is_used_and_left_open(graph, expected):
    with connect(driver=graph.driver) as connection:
        assert connection.link(TEXTS[0][1], id="q0", kbs=[KB]).to_dict() == expected[0]
        driver = connection.graph.driver
    assert driver is graph.driver and driver.execute_query("RETURN 1").records[0][0] == 1


def test_one_question_imports_nothing_heavy(kbgraph):
    done = kbgraph("link", "--text", "Is asthma inherited?", "--kb", KB, env={"PYTHONPROFILEIMPORTTIME": 1})
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "[[asthma]]" in done.stdout and "numpy" in imported
    assert imported.isdisjoint({"pandas.core", "pyarrow.lib", "rich.console", "multiprocessing", "sklearn", "rdflib"})
    assert imported.isdisjoint({"pydantic", "kbgraph.cli.training"})


class Stop(Exception):
    pass


def write(output, texts, name="jsonl", stop_at=None, overwrite=False):
    def work(connection, batch):
        if batch and batch[0][0] == stop_at:
            raise Stop
        return [Document(id_, text, ()) for id_, text in batch]

    form = result_format(FormatName(name), Document, to_file=True)
    return run(Job(connect, work, form, {}, [KB]), texts, OutputFile(output, form, overwrite), workers=1)


def test_a_job_does_not_resume_on_other_texts_or_a_changed_output(tmp_path):
    output = tmp_path / "out"
    with pytest.raises(Stop):
        write(output, TEXTS, stop_at="q2000")
    before = output.read_bytes()
    for others in TEXTS[1:], TEXTS[:10], [("q0", "Edited"), *TEXTS[1:]]:
        with pytest.raises(InputError, match="other texts"):
            write(output, others)
    assert output.read_bytes() == before
    output.write_bytes(before.replace(b"asthma", b"eczema"))
    with pytest.raises(InputError, match="has been changed"):
        write(output, TEXTS)
    assert write(output, TEXTS[:3], overwrite=True) == len(parsed(output.read_text())) == 3


@pytest.mark.parametrize("name", ["csv", "html"])
@pytest.mark.parametrize("stop_at", ["q0", "q1000"])
def test_a_resumed_file_has_one_head_and_one_tail(tmp_path, name, stop_at):
    with pytest.raises(Stop):
        write(tmp_path / "resumed", TEXTS, name, stop_at)
    write(tmp_path / "resumed", TEXTS, name)
    write(tmp_path / "whole", TEXTS, name)
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "whole").read_bytes()


def test_a_resumed_job_spares_a_file_that_was_put_in_its_place(tmp_path):
    output = tmp_path / "out.xlsx"
    with pytest.raises(Stop):
        write(output, TEXTS, "xlsx", stop_at="q1000")
    output.write_text("precious")
    with pytest.raises(InputError, match="another file in its place"):
        write(output, TEXTS, "xlsx")
    assert output.read_text() == "precious"


def reload(graph, name):
    load_records(graph, name, [Concept("x:1", "drug"), Name("x:1", "zorb", "preferred")], version="1", licence="CC0")


def test_a_job_whose_knowledge_base_is_replaced_stops_and_does_not_resume(kbgraph, request, graph, tmp_path):
    output, link = tmp_path / "out.jsonl", ("link", "-", "--kb", KB, "--kb", "changing")
    reload(graph, "changing")
    with in_mid_job(output, *link) as (job, _):
        reload(graph, "changing")
        code, errors = finish(job)
    assert code == 1 and "changing was loaded or unloaded during the job" in errors and "--overwrite" in errors
    assert len(parsed(output.read_text())) <= 4_000
    assert "another version of the knowledge bases" in kbgraph(*link, "--output", output, stdin=LINES[0]).stderr
    request.getfixturevalue("kb").unload("changing")


def test_only_a_change_to_a_knowledge_base_that_it_uses_stops_a_job(graph, tmp_path):
    def work(connection, batch):
        if batch and batch[0][0] == "q1000":
            connection.unload("changing")
        return [Document(id_, text, ()) for id_, text in batch]

    def job(kbs, output):
        reload(graph, "changing")
        form = result_format(FormatName.JSONL, Document, to_file=True)
        return run(Job(connect, work, form, {}, kbs), TEXTS, output, workers=1)

    assert job([KB], tmp_path / "whole") == len(TEXTS)
    with pytest.raises(GraphChangedError):
        job([KB, "changing"], tmp_path / "stopped")
    assert len(parsed((tmp_path / "stopped").read_text())) == 1_000


def test_a_second_job_cannot_write_the_same_output(tmp_path):
    first = OutputFile(tmp_path / "out", result_format(FormatName.JSONL, Document, to_file=True), overwrite=True)
    with first.opened({}), pytest.raises(InputError, match="Another job"):
        write(tmp_path / "out", TEXTS, overwrite=True)


def test_overwriting_a_brat_folder_leaves_nothing_of_the_old_one(tmp_path):
    write(tmp_path / "out", TEXTS[:2], "brat")
    write(tmp_path / "out", TEXTS[2:3], "brat", overwrite=True)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["annotation.conf", "q2.ann", "q2.txt"]


def test_a_failure_is_tried_again_only_while_waiting_may_help():
    def failing(times):
        outcomes = iter(range(times, -1, -1))

        def work():
            if next(outcomes):
                raise ServerError("down")
            return "done"

        return work

    assert patiently(failing(3), probe=failing(3)) == "done"
    with pytest.raises(ServerError):
        patiently(failing(3), probe=list)
