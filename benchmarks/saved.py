"""What saving costs beside linking, and how long questions about many saved posts take.

    uv run benchmarks/saved.py CORPORA 100000 1000000

MeQSum's letters and the unlabelled questions are linked once. Each post is two of those results, with a date and a
board. The collection grows to each size in turn, so set KBGRAPH_HOME to a spare folder. CPU seconds are those of this
process and the local server together.
"""

import argparse
import csv
import json
import random
import time
from dataclasses import replace
from pathlib import Path

import psutil

import kbgraph
from kbgraph.collection import text_index
from kbgraph.common.folders import home_folder
from kbgraph.common.progress import SILENT
from kbgraph.cypher.server.local import LocalServer

POSTS_AT_ONCE = 20_000
QUESTIONS = {
    "find pain": ("pain",),
    "find NSAIDs pain": ("NSAIDs", "pain"),
    "count": {},
    "count, every row": {"limit": None},
    "count --type drug": {"types": ["drug"]},
    "count --topic": {"topic": True},
    "count --experiencer self": {"experiencer": "self"},
    "count --where board=1": {"where": {"board": 1}},
    "count --asks treatment": {"asks": "treatment"},
    "count --by date": {"by": "date"},
    "count --under NSAIDs --by date": {"under": "NSAIDs", "by": "date"},
    "count --with ibuprofen": {"with_": "ibuprofen"},
}


def timed(work, *arguments, **options):
    """The result, and its seconds on the clock and of CPU."""
    server = psutil.Process(LocalServer(home_folder()).running().pid)

    def now():
        return time.perf_counter(), time.process_time() + sum(server.cpu_times()[:2])

    before, result, after = now(), work(*arguments, **options), now()
    return result, after[0] - before[0], after[1] - before[1]


def read_texts(corpora):
    with (corpora / "meqsum/meqsum.csv").open(encoding="utf-8-sig", newline="") as file:
        letters = [row["CHQ"] for row in csv.DictReader(file)]
    with (corpora / "unlabelled/questions.jsonl").open(encoding="utf-8") as file:
        return letters + [json.loads(line)["text"] for line in file]


def post(id_, first, second):
    shift = len(first.text) + 1
    moved = tuple(replace(one, start=one.start + shift, end=one.end + shift) for one in second.entities)
    columns = {"date": f"2025-{id_ % 12 + 1:02}-{id_ % 28 + 1:02}", "board": str(id_ % 7)}
    asks = tuple(dict.fromkeys(first.asks + second.asks))
    return kbgraph.Document(id_, f"{first.text} {second.text}", first.entities + moved, asks=asks, columns=columns)


def save_posts(kb, linked, ids):
    choose, making = random.Random(ids.start), 0

    def posts():
        nonlocal making
        for first in range(0, len(ids), POSTS_AT_ONCE):
            start = time.process_time()
            made = [post(id_, *choose.sample(linked, 2)) for id_ in ids[first : first + POSTS_AT_ONCE]]
            making += time.process_time() - start
            yield from made

    saving = timed(kb.save, posts(), collection="benchmark")[2] - making
    print(f"saving: {1000 * saving / len(ids):.2f} CPU ms a post", flush=True)
    print(f"the text index, in the background: {timed(text_index.prepare, kb.graph, SILENT)[2]:.1f} CPU s", flush=True)


def show(name, runs):
    first, *later = [(cpu, wall) for _, wall, cpu in runs]
    cpu, wall = sorted(later)[len(later) // 2]
    print(f"{name}: first {first[0]:.2f} CPU s; then a median of {cpu:.2f} CPU s, in {wall:.2f} s", flush=True)


def ask(kb, texts, repeats):
    for name, asked in QUESTIONS.items():
        command, terms, options = (kb.find, asked, {}) if isinstance(asked, tuple) else (kb.count, (), asked)
        show(name, [timed(command, *terms, **{"limit": 25, **options}) for _ in range(1 + repeats)])
    show("similar, a new question each time", [timed(kb.similar, text) for text in random.Random(0).sample(texts, 6)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    texts = read_texts(arguments.corpora)
    with kbgraph.connect() as kb:
        list(kb.link_many(texts))  # This warms both processes up.
        linked, _, cpu = timed(list, kb.link_many(texts))
        mentions = sum(len(entity.concepts) for document in linked for entity in document.entities)
        print(f"linking: {2000 * cpu / len(texts):.2f} CPU ms and {2 * mentions / len(texts):.1f} mentions a post")
        for size in arguments.sizes:
            print(f"{size:,} posts")
            if (saved := sum(one.texts for one in kb.collections() if one.name == "benchmark")) < size:
                save_posts(kb, linked, range(saved, size))
            ask(kb, texts, arguments.repeats)


if __name__ == "__main__":
    main()
