"""Times `kbgraph load` from file to indexed graph, on a running server of its own, with its peak memory.

python benchmarks/load.py dbpedia FOLDER             # gzipped N-Triples, beside rdflib-neo4j
python benchmarks/load.py dbpedia FOLDER --times 10  # ten renamed copies of them
python benchmarks/load.py umls [ZIP]                 # a generated full release, or your own, beside the starter

With --corpora, linking is then timed with the knowledge base and with the starter alone.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout, suppress
from functools import partial
from pathlib import Path

import psutil
from link_data import write_texts
from load_data import multiply_dbpedia, sample_dbpedia, write_warm_up
from load_neosemantics import neosemantics_server
from load_umls import generate_umls

from kbgraph.classifier.corpora import read_corpus
from kbgraph.cypher.connection import open_graph
from kbgraph.cypher.graph import Graph
from kbgraph.cypher.server.local import LocalServer
from kbgraph.loader.loading import load

_WARM_UPS, _ROUNDS = 3, 5
_UNIQUE_URI = "CREATE CONSTRAINT n10s_unique_uri FOR (r:Resource) REQUIRE r.uri IS UNIQUE"


@contextmanager
def fresh_server(home: Path) -> Iterator[Graph]:
    try:
        with closing(open_graph(home=home)) as graph:
            yield graph
    finally:
        LocalServer(home).stop()


def server_process(home: Path) -> psutil.Process:
    running = LocalServer(home).running()
    assert running
    return psutil.Process(running.pid)


def cpu_seconds(server: psutil.Process) -> tuple[float, float]:
    """What the whole machine has used, and what this benchmark with its finished children and its server have."""
    machine = psutil.cpu_times()
    return machine.user + machine.nice + machine.system, sum(os.times()[:4]) + sum(server.cpu_times()[:2])


@contextmanager
def timed(server: psutil.Process, figures: dict[str, float]) -> Iterator[None]:
    """Adds the seconds taken, and how many cores other programs used meanwhile."""
    started, (machine, ours), in_server = time.perf_counter(), cpu_seconds(server), sum(server.cpu_times()[:2])
    yield
    seconds, (machine_after, ours_after) = time.perf_counter() - started, cpu_seconds(server)
    figures["seconds"] = round(seconds, 1)
    figures["cpu_seconds"] = round(ours_after - ours, 1)
    figures["neo4j_cpu_seconds"] = round(sum(server.cpu_times()[:2]) - in_server, 1)
    figures["cores_used_by_others"] = round(max(machine_after - machine - (ours_after - ours), 0) / seconds, 2)


def resident_mib(pid: int) -> int:
    """With its parsing processes."""
    total = 0
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for member in [process, *process.children(recursive=True)]:
            total += member.memory_info().rss
    return total >> 20


def time_command(home: Path, *arguments: str | Path) -> tuple[dict[str, float], bytes]:
    """The figures of one kbgraph command, and what it printed."""
    figures: dict[str, float] = {"loader_peak_mib": 0, "neo4j_peak_mib": 0}
    command, server = [Path(sysconfig.get_path("scripts"), "kbgraph"), *arguments], server_process(home)
    with timed(server, figures), (home / "output").open("wb") as output:
        loader = subprocess.Popen(command, env=os.environ | {"KBGRAPH_HOME": str(home)}, stdout=output)
        while loader.poll() is None:
            figures["loader_peak_mib"] = max(figures["loader_peak_mib"], resident_mib(loader.pid))
            figures["neo4j_peak_mib"] = max(figures["neo4j_peak_mib"], server.memory_info().rss >> 20)
            with suppress(subprocess.TimeoutExpired):
                loader.wait(0.2)
    if loader.returncode:
        sys.exit(f"kbgraph {arguments[0]} failed.")
    return figures, (home / "output").read_bytes()


def time_load(home: Path, files: str | Path) -> dict[str, float]:
    figures, output = time_command(home, "load", files, "--format", "json")
    (report,) = json.loads(output)
    statements = sum(file["statements"] for file in report["files"])
    figures |= {count: report[count] for count in ("concepts", "names", "relations")}
    figures["store_mib"] = sum(path.stat().st_size for path in home.glob("**/databases/neo4j/**/*")) >> 20
    return {"statements": statements, "per_second": round(statements / figures["seconds"])} | figures


def show(title: str, figures: dict[str, float]) -> dict[str, float]:
    print(title, json.dumps(figures), flush=True)
    return figures


def time_rdflib(home: Path, warm_up: Path, sample: Path) -> dict[str, float]:
    """rdflib-neo4j with batching."""
    import rdflib
    from rdflib_neo4j import HANDLE_VOCAB_URI_STRATEGY, Neo4jStore, Neo4jStoreConfig

    figures: dict[str, float] = {}
    with fresh_server(home) as graph, redirect_stdout(sys.stderr):
        graph.driver.execute_query(_UNIQUE_URI)
        config = Neo4jStoreConfig(None, handle_vocab_uri_strategy=HANDLE_VOCAB_URI_STRATEGY.IGNORE, batching=True)
        for path in (warm_up, sample):
            with timed(server_process(home), figures):
                store = rdflib.Graph(store=Neo4jStore(config=config, neo4j_driver=graph.driver))
                store.parse(path, format="nt")
                store.close(commit_pending_transaction=True)
    return figures


def time_neosemantics(jars: Path, home: Path, warm_up: Path, sample: Path) -> dict[str, float]:
    figures: dict[str, float] = {}
    with neosemantics_server(jars, home) as (driver, server), driver.session() as session:
        session.run(_UNIQUE_URI).consume()
        session.run("CALL n10s.graphconfig.init({handleVocabUris: 'IGNORE'})").consume()
        for path in (warm_up, sample):
            with timed(server, figures):
                done = session.run("CALL n10s.rdf.import.fetch($url, 'N-Triples')", url=path.as_uri()).single(
                    strict=True
                )
            if done["terminationStatus"] != "OK":
                sys.exit(f"neosemantics failed: {done['extraInfo']}")
    return figures


def time_linking(home: Path, kb: str, corpora: Path, work: Path) -> None:
    """`link_many` on MeQSum. Each turn is a fresh process, and the first turns only warm the server up."""
    questions = write_texts(work / "questions.jsonl", [one.text for one in read_corpus(corpora / "meqsum").examples])
    command = [sys.executable, Path(__file__).with_name("contender.py"), "kbgraph", "throughput", work, questions]
    environment = os.environ | {"KBGRAPH_HOME": str(home), "BENCHMARK_SERVER": str(server_process(home).pid)}

    def turn(kbs: str) -> dict[str, float]:
        done = subprocess.run(command, check=True, capture_output=True, env=environment | {"BENCHMARK_KBS": kbs})
        return json.loads(done.stdout.splitlines()[-1])

    time_command(home, "link", "--kb", "starter", "--text", "Is athsma inherited?")
    show("the first link, which indexes the names", time_command(home, "link", "--text", "Is asthma inherited?")[0])
    choices = "starter", f"starter,{kb}"
    rounds = [list(map(turn, choices)) for _ in range(_WARM_UPS + _ROUNDS)][_WARM_UPS:]
    for kbs, turns in zip(choices, zip(*rounds, strict=True), strict=True):
        show(kbs, {figure: round(statistics.median(one[figure] for one in turns), 2) for figure in turns[0]})
    print(f"{statistics.median(both['rate'] / alone['rate'] for alone, both in rounds):.0%} of the starter's speed")


def compare_on_dbpedia(files: Path, home: Path, work: Path, arguments: argparse.Namespace) -> None:
    # A JVM that has just started spends much of a minute's load compiling. Longer loads need no such help.
    write_warm_up(files, warm_up := work / "warm-up.nt")
    with fresh_server(home) as graph:
        load(graph, [warm_up], name="warm-up")
        ours = show("kbgraph", time_load(home, files))
        for path in arguments.add:
            show(f"adding {path.name}", time_command(home, "load", path)[0])
        if arguments.corpora:
            time_linking(home, "dbpedia", arguments.corpora, work)
        show("unload", time_command(home, "unload", "dbpedia")[0])
    # The peers' triples are unpacked beforehand.
    statements = sample_dbpedia(files, sample := work / "sample.nt", arguments.peer_share)
    peers = {"rdflib-neo4j": time_rdflib}
    if arguments.neosemantics:
        peers["neosemantics"] = partial(time_neosemantics, arguments.neosemantics)
    for name, time_peer in peers.items():
        figures = time_peer(work / name, warm_up, sample)
        peer = show(name, {"statements": statements, "per_second": round(statements / figures["seconds"])} | figures)
        print(f"kbgraph is {ours['per_second'] / peer['per_second']:.1f} times as fast as {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["dbpedia", "umls"])
    parser.add_argument("files", type=Path, nargs="?", help="the folder of DBpedia's .nt.gz files, or a UMLS release")
    parser.add_argument("--times", type=int, default=1, help="load this many copies, and leave out the peers")
    parser.add_argument("--peer-share", type=int, default=1, metavar="N", help="give the peers one subject in N")
    parser.add_argument("--neosemantics", type=Path, metavar="JARS", help="time it too; see load_neosemantics.py")
    parser.add_argument("--add", type=Path, nargs="+", default=[], help="then add these to DBpedia, one at a time")
    parser.add_argument("--corpora", type=Path, help="the folder that holds meqsum/")
    parser.add_argument("--scale", type=float, default=1, help="generate this share of a full UMLS")
    parser.add_argument("--home", type=Path, help="a new folder, in which the graph is kept afterwards")
    arguments = parser.parse_args()
    if arguments.kind == "dbpedia" and not arguments.files:
        parser.error("name the folder of DBpedia files")
    if arguments.home and arguments.home.exists():
        parser.error("--home must not exist yet")
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        work, files = Path(folder), arguments.files
        home = arguments.home or work / "kbgraph"
        if arguments.kind == "umls":
            if not files:
                generate_umls(files := work / "umls-2025AB-full.zip", arguments.scale)
            with fresh_server(home):
                show("starter", time_load(home, "starter"))
                show("umls", time_load(home, files))
                if arguments.corpora:
                    time_linking(home, "umls", arguments.corpora, work)
        elif arguments.times > 1:
            multiply_dbpedia(files, files := work / "files", arguments.times)
            with fresh_server(home):
                show("kbgraph", time_load(home, files))
        else:
            compare_on_dbpedia(files, home, work, arguments)


if __name__ == "__main__":
    main()
