"""Times `kbgraph load` from file to indexed graph, on a running server of its own, with its peak memory.

python benchmarks/load.py dbpedia FOLDER             # gzipped N-Triples, beside rdflib-neo4j
python benchmarks/load.py dbpedia FOLDER --times 10  # ten renamed copies of them
python benchmarks/load.py umls                       # 3 million generated concepts with 9 million names
"""

import argparse
import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout, suppress
from pathlib import Path

import psutil
from load_data import generate_umls, multiply_dbpedia, sample_dbpedia, write_warm_up

from kbgraph.cypher.connection import open_graph
from kbgraph.cypher.graph import Graph
from kbgraph.cypher.server.local import LocalServer
from kbgraph.loader.loading import load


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
    started, (machine, ours) = time.perf_counter(), cpu_seconds(server)
    yield
    seconds, (machine_after, ours_after) = time.perf_counter() - started, cpu_seconds(server)
    figures["seconds"] = round(seconds, 1)
    figures["cpu_seconds"] = round(ours_after - ours, 1)
    figures["cores_used_by_others"] = round(max(machine_after - machine - (ours_after - ours), 0) / seconds, 2)


def resident_mib(pid: int) -> int:
    """With its parsing processes."""
    total = 0
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for member in [process, *process.children(recursive=True)]:
            total += member.memory_info().rss
    return total >> 20


def time_kbgraph(files: Path, home: Path, warm_up: Path | None) -> dict[str, float]:
    figures: dict[str, float] = {"loader_peak_mib": 0, "neo4j_peak_mib": 0}
    command = [Path(sysconfig.get_path("scripts"), "kbgraph"), "load", files, "--format", "json"]
    with fresh_server(home) as graph:
        if warm_up:
            load(graph, [warm_up], name="warm-up")
        server = server_process(home)
        with timed(server, figures), (home / "report.json").open("wb") as output:
            loader = subprocess.Popen(command, env=os.environ | {"KBGRAPH_HOME": str(home)}, stdout=output)
            while loader.poll() is None:
                figures["loader_peak_mib"] = max(figures["loader_peak_mib"], resident_mib(loader.pid))
                figures["neo4j_peak_mib"] = max(figures["neo4j_peak_mib"], server.memory_info().rss >> 20)
                with suppress(subprocess.TimeoutExpired):
                    loader.wait(0.2)
    if loader.returncode:
        sys.exit("The load failed.")
    (report,) = json.loads((home / "report.json").read_bytes())
    statements = sum(file["statements"] for file in report["files"])
    figures |= {count: report[count] for count in ("concepts", "names", "relations")}
    figures["store_mib"] = sum(path.stat().st_size for path in home.glob("**/databases/neo4j/**/*")) >> 20
    return {"statements": statements, "per_second": round(statements / figures["seconds"])} | figures


def time_peer(files: Path, home: Path, warm_up: Path, share: int) -> dict[str, float]:
    """rdflib-neo4j with batching, on the triples of one subject in `share`, which are unpacked beforehand."""
    import rdflib
    from rdflib_neo4j import HANDLE_VOCAB_URI_STRATEGY, Neo4jStore, Neo4jStoreConfig

    statements = sample_dbpedia(files, sample := home.with_suffix(".nt"), share)
    figures: dict[str, float] = {}
    with fresh_server(home) as graph, redirect_stdout(sys.stderr):
        graph.driver.execute_query("CREATE CONSTRAINT n10s_unique_uri FOR (r:Resource) REQUIRE r.uri IS UNIQUE")
        config = Neo4jStoreConfig(None, handle_vocab_uri_strategy=HANDLE_VOCAB_URI_STRATEGY.IGNORE, batching=True)
        for path in (warm_up, sample):
            with timed(server_process(home), figures):
                store = rdflib.Graph(store=Neo4jStore(config=config, neo4j_driver=graph.driver))
                store.parse(path, format="nt")
                store.close(commit_pending_transaction=True)
    return {"statements": statements, "per_second": round(statements / figures["seconds"])} | figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["dbpedia", "umls"])
    parser.add_argument("folder", type=Path, nargs="?", help="DBpedia's .nt.gz files")
    parser.add_argument("--times", type=int, default=1, help="load this many copies, and leave out the peer")
    parser.add_argument("--peer-share", type=int, default=1, metavar="N", help="give the peer one subject in N")
    arguments = parser.parse_args()
    if arguments.kind == "dbpedia" and not arguments.folder:
        parser.error("name the folder of DBpedia files")
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        work, files, warm_up = Path(folder), arguments.folder, None
        if arguments.kind == "umls":
            generate_umls(files := work / "files", concepts=3_000_000, names=9_000_000)
        elif arguments.times > 1:
            multiply_dbpedia(arguments.folder, files := work / "files", arguments.times)
        else:
            # A JVM that has just started spends a minute's load compiling. Longer loads need no such help.
            write_warm_up(files, warm_up := work / "warm-up.nt")
        ours = time_kbgraph(files, work / "kbgraph", warm_up)
        print("kbgraph", json.dumps(ours), flush=True)
        if warm_up:
            peer = time_peer(files, work / "peer", warm_up, arguments.peer_share)
            print("rdflib-neo4j", json.dumps(peer))
            print(f"kbgraph is {ours['per_second'] / peer['per_second']:.1f} times as fast")


if __name__ == "__main__":
    main()
