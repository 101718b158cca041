"""Runs the examples of the README and the docs, as a user would, on made-up files with the names that they use.

A block under a `<!-- not run: reason -->` line is passed over.
"""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import sysconfig
import zipfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from made_up import posts, questions

from kbgraph import connect
from kbgraph.cypher.server.local import LocalServer

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(<!-- not run: .+ -->\n)?```(console|python|cypher)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SPARK = """
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[1]")
spark = spark.config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
spark = spark.config("spark.ui.enabled", "false").getOrCreate()
spark.createDataFrame([(1, "Is asthma inherited?")], "id int, body string").write.parquet("posts")
"""


def blocks(page):
    return [(kind, code) for passed, kind, code in BLOCK.findall(page.read_text(encoding="utf-8")) if not passed]


def made_up_files():
    def lines(records):
        return "".join(json.dumps(record) + "\n" for record in records)

    def answers(*workers):
        marked = [
            (post["text"], post["text"][term["start"] : term["end"]]) for post in posts() for term in post["terms"]
        ]
        return "sentence,worker,words\n" + "".join(f"{text},{who},{word}\n" for text, word in marked for who in workers)

    request = '<Request docID="1"><Text>Is gout inherited?</Text><Focus start="3" len="4"/></Request>'
    return {
        "question.txt": "Is asthma inherited?",
        "posts.jsonl": lines(posts()),
        "forum.jsonl": lines({"text": f"I took zorbamycin for {days} days, for my asthma."} for days in range(5)),
        "my-questions.jsonl": lines(questions()),
        "gard.xml": f"<QuestionAnnotationFile>{request}</QuestionAnnotationFile>",
        "answers/batch.csv": answers("w1", "w2", "w3"),
        "nurses.csv": answers("n1", "n2", "n3"),
        "brat-folder/1.txt": "I take aspirin for a cough.",
        "brat-folder/1.ann": "T1\tDrug 7 14\taspirin\nT2\tSymptom 21 26\tcough\n",
    }


@pytest.fixture(scope="module")
def environment(new_starter_home):
    home = new_starter_home("docs-home")
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    yield os.environ | {"KBGRAPH_HOME": str(home), "PATH": path, "BROWSER": "true", "SPARK_LOCAL_IP": "127.0.0.1"}
    LocalServer(home).stop()


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name, text in made_up_files().items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    with zipfile.ZipFile(tmp_path / "umls-2025AB-full.zip", "w") as release:
        atoms = (f"C0018099|ENG|P|L1|PF|S1|Y|A1||||{source}|PT|1|Gout|0|N||\n" for source in ("MSH", "SNOMEDCT_US"))
        release.writestr("2025AB/META/MRCONSO.RRF", "".join(atoms))
        release.writestr("2025AB/META/MRSTY.RRF", "C0018099|T047|B2|Disease or Syndrome|AT1||\n")
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_run(page, folder, environment):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def run(*command):
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, f"{command}\n{done.stderr}"

    with ExitStack() as servers:
        for kind, code in blocks(page):
            if kind == "python":
                run(sys.executable, "-c", SPARK + code if "kbgraph.spark" in code else code)
            elif kind == "cypher":
                with connect(home=environment["KBGRAPH_HOME"]) as kb:
                    kb.graph.driver.execute_query(code)
            for line in re.findall(r"^\$ (?:uv run )?(.+)", code, re.MULTILINE):
                command = shlex.split(line.replace("localhost:8000", f"localhost:{port}"), comments=True)
                if command == ["kbgraph", "serve"]:
                    options = {"cwd": folder, "env": environment, "stderr": subprocess.PIPE, "text": True}
                    service = servers.enter_context(subprocess.Popen([*command, "--port", str(port)], **options))
                    servers.callback(service.terminate)
                    assert any("Serving at" in said for said in service.stderr)
                else:
                    run(*command, *(["--fail", "--retry", "3", "--retry-connrefused"] if command[0] == "curl" else []))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
