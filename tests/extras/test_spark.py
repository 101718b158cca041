"""Real Spark, with two executor processes on loopback."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pyspark
import pytest
from pyspark.sql import SparkSession
from small_graph import KB, kb, questions  # noqa: F401

from kbgraph import InputError
from kbgraph.spark import link

pytestmark = pytest.mark.usefixtures("kb")

TEXTS = [*questions(2_400), ("none", None), ("empty", "")]
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("spark")


@pytest.fixture(scope="module")
def spark(folder):
    # Executors keep their logs under SPARK_HOME, which must not be the installed package.
    (folder / "home").mkdir()
    (folder / "events").mkdir()
    for name in "bin", "jars", "python":
        (folder / "home" / name).symlink_to(Path(pyspark.__file__).with_name(name))
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": QUICK_JVM,
        "spark.executor.extraJavaOptions": QUICK_JVM,
        # As on another machine, executors have neither the downloads nor the filter of names.
        "spark.executorEnv.KBGRAPH_CACHE": str(folder / "executor-cache"),
        "spark.executorEnv.KBGRAPH_HOME": str(folder / "executor-home"),
        "spark.eventLog.enabled": "true",
        "spark.eventLog.compress": "false",
        "spark.eventLog.dir": str(folder / "events"),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.ui.port": "0",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(folder / "home"))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
        yield session
        session.stop()


@pytest.fixture(scope="module")
def frame(spark):
    return spark.createDataFrame(TEXTS, "id string, body string")


@pytest.fixture(scope="module")
def expected(request):
    documents = request.getfixturevalue("kb").link_many([item for item in TEXTS if item[1] is not None], kbs=[KB])
    return {"none": None} | {document.id: document.to_dict()["entities"] for document in documents}


def collected(linked):
    rows = [row.asDict(recursive=True) for row in linked.collect()]
    assert len(rows) == len(TEXTS)
    return {row["id"]: row["entities"] for row in rows}


def test_the_column_holds_what_link_many_gives(frame, expected):
    linked = link(frame, "body", kbs=[KB])
    assert linked.columns == ["id", "body", "entities"]
    assert linked.dtypes[-1][1].startswith("array<struct<start:int,end:int,text:string,type:string,topic:boolean")
    assert collected(linked) == expected
    assert expected["q0"][0]["concepts"][0]["id"] == "MESH:D001249"


def test_executors_make_their_own_filter_of_names_and_download_nothing(frame, folder):
    assert link(frame.limit(5), "body", kbs=[KB]).collect()[0].entities[0].text == "asthma"
    assert [path.name for path in (folder / "executor-home").iterdir()] == ["name-filters"]
    assert not (folder / "executor-cache").exists()


def test_the_results_are_the_same_after_an_executor_is_killed(frame, expected, tmp_path):
    marker, tests = tmp_path / "killed", os.getpid()

    def kill_own_executor_once(batches):
        for batch in batches:
            yield batch
            parents = psutil.Process().parents()
            executor = next(one for one in parents if any("ExecutorBackend" in word for word in one.cmdline()))
            assert tests in [parent.pid for parent in executor.parents()]
            with suppress(FileExistsError):
                marker.touch(exist_ok=False)
                executor.kill()
                os._exit(1)

    linked = link(frame, "body", kbs=[KB])
    assert collected(linked.mapInArrow(kill_own_executor_once, linked.schema)) == expected
    assert marker.exists()


def test_the_password_is_in_no_plan_log_or_page(spark, frame, folder, graph, capsys):
    password = graph.password_file.read_text().strip()
    linked = link(frame.limit(5), "body", uri=graph.uri, password=password, kbs=[KB])
    assert linked.collect()[0].entities[0].text == "asthma"
    linked.explain("extended")
    api = f"{spark.sparkContext.uiWebUrl}/api/v1/applications/{spark.sparkContext.applicationId}"
    pages = [httpx.get(f"{api}/{page}", trust_env=False, timeout=60).text for page in ("sql", "environment", "stages")]
    logs = [
        "".join(path.read_text(errors="replace") for path in (folder / name).rglob("*") if path.is_file())
        for name in ("events", "home/work")
    ]
    plan = capsys.readouterr().out
    assert "kbgraph_link" in plan and "kbgraph_link" in pages[0] and "kbgraph_link" in logs[0] and logs[1]
    assert not any(password in shown for shown in (plan, *pages, *logs))


def test_mistakes_are_refused_on_the_driver(spark, frame):
    mistakes = {
        "no column 'text'": lambda: link(frame, kbs=[KB]),
        "already has": lambda: link(frame, "body", output="ID", kbs=[KB]),
        "holds bigint": lambda: link(spark.range(1), "id", kbs=[KB]),
        "No knowledge base": lambda: link(frame, "body", kbs=["nowhere"]),
    }
    for cause, mistake in mistakes.items():
        with pytest.raises(InputError, match=cause):
            mistake()
