"""Times every command in the terminal, in Python and over HTTP, on small and large inputs.

    KBGRAPH_HOME=spare uv run benchmarks/commands.py CORPORA

CORPORA holds meqsum/, bear/, gard/ and pico-crowd/. Texts are saved and a table is loaded, so use a spare home. The
large input is recombined from MeQSum's sentences. Memory is that of a command's largest process, without Neo4j.
"""

import argparse
import csv
import os
import statistics
import subprocess
import sysconfig
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import httpx
from link_data import recombined, write_texts
from service import service

import kbgraph

EXAMPLES = Path(__file__).parents[1] / "examples"
# Each interface is warmed up with the first, and timed on the others.
TERMS = "asthma", "gout", "warfarin", "heart attack", "ibuprofen", "migraine"
IDS = "MESH:D001249", "MESH:D006073", "MESH:D014859", "MESH:D009203", "MESH:D007052", "MESH:D008881"
XREFS = "ICD10CM:J45", "ICD10CM:M10", "RXNORM:11289", "ICD10CM:I21", "RXNORM:5640", "ICD10CM:G43"


def measure(*arguments):
    """Seconds on the clock, seconds of CPU and peak MiB."""
    command = [Path(sysconfig.get_path("scripts"), "kbgraph"), *arguments]
    started = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            raise SystemExit(errors.read().decode())
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def show_commands(runs):
    print("| Command | Seconds | CPU seconds | MiB |\n|---|---|---|---|")
    for name, command in runs.items():
        print("| {} | {:.1f} | {:.1f} | {:.0f} |".format(name, *measure(*command)), flush=True)


def median_ms(call, inputs):
    times = []
    for given in inputs:
        started = time.perf_counter()
        call(given)
        times.append(time.perf_counter() - started)
    return f"{1000 * statistics.median(times[1:]):,.0f}"


def one_at_a_time(questions):
    some = questions[: len(TERMS)]
    with kbgraph.connect() as kb, service("--saved") as (port, _), httpx.Client(trust_env=False, timeout=60) as client:

        def post(path, field, **more):
            return lambda one: client.post(
                f"http://127.0.0.1:{port}/{path}", json={field: one, **more}
            ).raise_for_status()

        find, count = post("find", "terms", limit=25), post("count", "with", limit=25)
        calls = {
            "link": (some, ["link", "--text"], kb.link, post("link", "text")),
            "link --explain": (
                some,
                ["link", "--explain", "--text"],
                partial(kb.link, explain=True),
                post("link", "text", explain=True),
            ),
            "tag": (some, ["tag", "--text"], kb.tag, post("tag", "text")),
            "lookup, a name": (TERMS, ["lookup"], kb.lookup, post("lookup", "term")),
            "lookup, an id": (IDS, ["lookup"], kb.lookup, post("lookup", "term")),
            "lookup, an xref": (XREFS, ["lookup"], kb.lookup, post("lookup", "term")),
            "find": (TERMS, ["find"], partial(kb.find, limit=25), lambda term: find([term])),
            "count --with": (TERMS, ["count", "--with"], lambda term: kb.count(with_=term, limit=25), count),
        }
        print("| Milliseconds | Command | Python | HTTP |\n|---|---|---|---|")
        for name, (inputs, command, *others) in calls.items():
            times = [median_ms(call, inputs) for call in (partial(measure, *command), *others)]
            print(f"| {name} | {' | '.join(times)} |", flush=True)
        # The graph keeps the vectors of the candidates, so each interface gets questions of its own.
        similar = partial(measure, "similar", "--text"), kb.similar, post("similar", "text")
        times = [median_ms(call, questions[place:18:3]) for place, call in enumerate(similar)]
        print(f"| similar | {' | '.join(times)} |", flush=True)


def small(corpora, questions, texts, scratch):
    """With the large input saved."""
    measure("link", texts, "--save", "--collection", "benchmark", "--output", scratch / "saved.jsonl", "--overwrite")
    # A command's peak memory would include what this process had grown to.
    with ProcessPoolExecutor(1) as apart:
        apart.submit(one_at_a_time, questions).result()
    show_commands(
        {
            "status": ("status",),
            "load, a table of terms": ("load", EXAMPLES / "terms.csv", "--name", "benchmark"),
            "unload": ("unload", "benchmark"),
            "saved": ("saved", "--format", "jsonl"),
            "find pain, every text": ("find", "pain", "--output", scratch / "found.csv"),
            "count, every row": ("count", "--output", scratch / "counted.xlsx"),
            "relink": ("relink", "--collection", "benchmark"),
            "forget": ("forget", "--all", "--collection", "benchmark"),
        }
    )


def large(corpora, questions, texts, scratch):
    formats = "jsonl", "text", "csv", "xlsx", "parquet", "html", "nif", "brat"
    runs = {f"link --format {name}": ("link", "--format", name) for name in formats}
    runs |= {"link --explain": ("link", "--format", "jsonl", "--explain"), "tag": ("tag", "--format", "jsonl")}
    runs |= {"link --save": ("link", "--format", "jsonl", "--save", "--collection", "benchmark")}
    runs |= {"terms": ("terms", "--format", "jsonl")}
    show_commands({name: (*run, texts, "--output", scratch / str(at)) for at, (name, run) in enumerate(runs.items())})


def training(corpora, questions, texts, scratch):
    gard, bear = corpora / "gard/gard.xml", corpora / "bear/bear.jsonl"
    model = "--output", scratch / "model.npz", "--overwrite"
    show_commands(
        {
            "votes": ("votes", corpora / "pico-crowd/participants_crowd.json"),
            "train, topics on GARD": ("train", gard, *model),
            "train, terms on BEAR": ("train", bear, *model),
            "evaluate, GARD, 10 folds": ("evaluate", gard),
            "evaluate, BEAR, 5 folds": ("evaluate", bear),
        }
    )


def main():
    parts = {part.__name__: part for part in (large, small, training)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--texts", type=int, default=10_000, help="the size of the large input")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    with (arguments.corpora / "meqsum/meqsum.csv").open(encoding="utf-8-sig", newline="") as file:
        questions = [row["CHQ"] for row in csv.DictReader(file)]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        texts = write_texts(scratch / "texts.jsonl", recombined(questions, arguments.texts))
        measure("tag", write_texts(scratch / "warm.jsonl", questions), "--format", "jsonl")
        for name in arguments.only:
            parts[name](arguments.corpora, questions, texts, scratch)


if __name__ == "__main__":
    main()
