"""Time linking beside MedCAT and mmlite, on the starter's vocabulary, in one run.

    uv venv peers && uv pip install -p peers medcat==2.9.0 "mmlite[nlp]==0.1.4" pip
    peers/bin/python -m spacy download en_core_web_sm
    uv run benchmarks/link.py CORPORA --peers peers

CORPORA holds `meqsum/` and `psytar/`. Each timing is a fresh process that sees each text once, and the systems take
turns. It uses a home of its own, so your graph is left alone.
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
from contextlib import contextmanager, suppress
from itertools import product, starmap
from pathlib import Path

import psutil
from link_chart import draw_chart
from link_data import recombined, write_texts, write_vocabulary

import kbgraph
from kbgraph.classifier.corpora import read_corpus
from kbgraph.classifier.corpora.stand_off import LABELS
from kbgraph.classifier.corpora.tasks import Part, Task
from kbgraph.classifier.evaluation.links import BestLink, best_links
from kbgraph.classifier.evaluation.mentions import shares_right
from kbgraph.cypher.server.local import LocalServer
from kbgraph.linker.index.concepts import ConceptNode

SYSTEMS = ("kbgraph", "medcat", "mmlite", "mmlite-untagged")
KBGRAPH = Path(sysconfig.get_path("scripts"), "kbgraph")
WARM_UPS = 12  # passes over the questions, for the JVM's compiler
QUESTION = "Is asthma inherited?"


def seconds(*command):
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


class Bench:
    def __init__(self, options, folder):
        self.options, self.folder = options, folder
        self.texts = [example.text for example in read_corpus(options.corpora / "meqsum").examples]
        self.questions = write_texts(folder / "questions.jsonl", self.texts)
        self.server = LocalServer(folder / "home")
        self.concepts, self.rates = write_vocabulary(folder), {}

    def command(self, system, work, path):
        environment = self.options.scispacy if system == "scispacy" else self.options.peers
        python = sys.executable if system == "kbgraph" else environment / "bin" / "python"
        return python, Path(__file__).with_name("contender.py"), system, work, self.folder, path

    def run(self, system, work, path):
        done = subprocess.run(self.command(system, work, path), check=True, capture_output=True)
        return json.loads(done.stdout.splitlines()[-1])

    def medians(self, contenders):
        """The median of each figure of each contender, over rounds in which they take turns."""
        rounds = [{name: run() for name, run in contenders.items()} for _ in range(self.options.rounds)]
        return {
            name: {figure: round(statistics.median(one[name][figure] for one in rounds), 3) for figure in figures}
            for name, figures in rounds[0].items()
        }

    def side_by_side(self, work):
        return self.medians({name: lambda name=name: self.run(name, work, self.questions) for name in SYSTEMS})

    @contextmanager
    def one_core(self):
        """The contenders inherit this process's core."""
        cores = os.sched_getaffinity(0)

        def pin(chosen):
            for thread in (0, *(one.id for one in psutil.Process(self.server.running().pid).threads())):
                with suppress(ProcessLookupError):
                    os.sched_setaffinity(thread, chosen)

        pin({min(cores)})
        try:
            yield
        finally:
            pin(cores)

    def first_run(self):
        elapsed = seconds(KBGRAPH, "link", "--text", QUESTION)
        os.environ["BENCHMARK_SERVER"] = str(self.server.running().pid)
        return {"seconds": round(elapsed, 1), "neo4j_mib": self.server_memory()}

    def server_memory(self):
        return psutil.Process(self.server.running().pid).memory_info().rss >> 20

    def cold_link_many(self):
        """On one core, which kbgraph shares with a Neo4j that has answered one question and is still compiling."""
        with self.one_core():
            return self.medians(
                {name: lambda name=name: self.run(name, "throughput", self.questions) for name in SYSTEMS[:2]}
            )

    def link_many(self):
        """The same, once the server has been in use. It keeps no results, and each turn's process starts afresh."""
        for _ in range(WARM_UPS):
            self.run("kbgraph", "throughput", self.questions)
        with self.one_core():
            figures = self.side_by_side("throughput")
        self.rates = {name: figures[name]["rate"] for name in SYSTEMS}
        return figures | {"neo4j_mib": self.server_memory()}

    def latency(self):
        return self.side_by_side("latency")

    def one_command(self):
        mmlite = self.options.peers / "bin" / "mmlite", "annotate", "--indexdir", self.folder / "mmlite"
        commands = {
            "kbgraph": (KBGRAPH, "link", "--text", QUESTION),
            "mmlite": (*mmlite, QUESTION),
            "mmlite-untagged": (*mmlite, "--no-postag", QUESTION),
        }
        return self.medians({name: lambda c=command: {"seconds": seconds(*c)} for name, command in commands.items()})

    def file(self):
        """Whole commands, start included, on 30,000 texts."""
        path = write_texts(self.folder / "forum.jsonl", recombined(self.texts, 30_000))
        ours = seconds(KBGRAPH, "link", path, "--output", self.folder / "linked.jsonl", "--overwrite")
        theirs = seconds(*self.command("medcat", "two_processes", path))
        # Its two processes can be slower than its one, so that is timed too, without its start.
        alone = self.run("medcat", "throughput", path)["rate"]
        return {"kbgraph": round(30_000 / ours), "medcat": round(30_000 / theirs), "medcat, one process": round(alone)}

    def memory(self):
        path = self.folder / "many.jsonl"
        return {
            count: self.run("kbgraph", "throughput", write_texts(path, recombined(self.texts, count)))
            for count in (10_000, self.options.most_texts)
        }

    def long_texts(self):
        text, path = " ".join(recombined(self.texts, 4_000)), self.folder / "long.jsonl"
        return {
            size: self.run("kbgraph", "throughput", write_texts(path, [text[:size]])) for size in (10**4, 10**5, 10**6)
        }

    def accuracy(self):
        """The share of lay mentions that get their concept, on held-out text. It draws the README's chart too."""
        corpora = {
            "PsyTAR": (self.options.corpora / "psytar/psytar.jsonl", Part.HELD_OUT),
            "senses": (LABELS / "test-senses.jsonl", Part.ALL),
            "descriptions": (LABELS / "test-descriptions.jsonl", Part.HELD_OUT),
        }
        examples = [
            (name, one)
            for name, (path, part) in corpora.items()
            for one in read_corpus(path, Task.LINKING).examples
            if one.is_in(part)
        ]
        path = self.folder / "lay.jsonl"
        path.write_text("".join(json.dumps({"text": one.text, "spans": one.spans}) + "\n" for _, one in examples))
        with kbgraph.connect() as kb:
            links = {"kbgraph": best_links(kb.evidence([one.text for _, one in examples], kbs=["starter"]))}
        for system in (*SYSTEMS[1:], *["scispacy"] * bool(self.options.scispacy)):
            links[system] = [list(starmap(self.peer_link, own)) for own in self.run(system, "links", path)["links"]]
        scores = {system: {} for system in links}
        for system, corpus in product(links, corpora):
            pairs = [(one, own) for (name, one), own in zip(examples, links[system], strict=True) if name == corpus]
            scores[system][corpus] = shares_right(*zip(*pairs, strict=True))
        if not self.rates:
            self.link_many()
        draw_chart(
            self.rates, {name: scores[name]["PsyTAR"]["distinct phrases"] for name in SYSTEMS}, self.options.chart
        )
        return scores

    def peer_link(self, start, end, cui):
        concept = self.concepts[cui]
        node = ConceptNode(concept.id, "starter", "", concept.type, xrefs=concept.xrefs, broader=concept.broader)
        return BestLink(start, end, node, 1.0, False, False)


PARTS = (
    "cold_link_many",
    "link_many",
    "latency",
    "one_command",
    "file",
    "long_texts",
    "accuracy",
    "memory",
)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--peers", type=Path, required=True, help="a virtual environment with medcat and mmlite")
    parser.add_argument("--scispacy", type=Path, help="one with scispacy, which needs an older NumPy")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--most-texts", type=int, default=1_000_000)
    parser.add_argument("--chart", type=Path, default=Path(__file__).parents[1] / "docs/images/speed-accuracy.png")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("NEO4J_") or name == "PYTHONDONTWRITEBYTECODE"]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        os.environ["KBGRAPH_HOME"] = str(folder / "home")
        bench = Bench(options, folder)
        try:
            print("first_run", json.dumps(bench.first_run()), flush=True)
            for name in ("medcat", "mmlite"):
                bench.run(name, "build", "")
            for part in options.only:
                print(part, json.dumps(getattr(bench, part)()), flush=True)
        finally:
            bench.server.stop()


if __name__ == "__main__":
    main()
