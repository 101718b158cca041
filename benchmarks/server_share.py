"""Measure Neo4j's CPU per question beside a worker's, which tells how many workers one server feeds.

    uv run benchmarks/server_share.py CORPORA

CORPORA holds `meqsum/`. Each timing is a fresh worker, with empty caches, that sees each text once. The server is
warm, as a shared one is. It uses a temporary home unless `--home` names one.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from link_data import recombined, write_texts

import kbgraph
from kbgraph.classifier.corpora import read_corpus
from kbgraph.cypher.server.local import LocalServer


def measure(path, count, rounds, server):
    command = sys.executable, Path(__file__).with_name("contender.py"), "kbgraph", "throughput", path.parent, path
    environment = os.environ | {"KBGRAPH_HOME": str(server.home), "BENCHMARK_SERVER": str(server.running().pid)}
    runs = [json.loads(subprocess.check_output(command, env=environment)) for _ in range(rounds)]
    worker, neo4j = (statistics.median(run[name] for run in runs) / count for name in ("python_cpu", "neo4j_cpu"))
    return f"{count:,} | {worker * 1e6:,.0f} | {neo4j * 1e6:,.0f} | {worker / neo4j:.1f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--texts", type=int, default=10_000, help="the length of the long run")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--warm-up", type=int, default=8, help="passes over the questions for the JVM's compiler")
    options = parser.parse_args()
    texts = [example.text for example in read_corpus(options.corpora / "meqsum").examples]
    with tempfile.TemporaryDirectory() as scratch:
        server = LocalServer(options.home or Path(scratch, "home"))
        try:
            with kbgraph.connect(home=server.home) as connection:
                connection.prepare(["starter"])
            questions = write_texts(Path(scratch, "questions.jsonl"), texts)
            long_run = write_texts(Path(scratch, "long.jsonl"), recombined(texts, options.texts))
            measure(questions, len(texts), options.warm_up, server)
            print("| Texts | Count | Worker, µs each | Neo4j, µs each | Workers a server core |\n|---|---|---|---|---|")
            print("| Unedited questions |", measure(questions, len(texts), options.rounds, server))
            print(
                "| Recombined, each with a new misspelling |", measure(long_run, options.texts, options.rounds, server)
            )
        finally:
            server.stop()


if __name__ == "__main__":
    main()
