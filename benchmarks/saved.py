"""What saving costs beside linking, and how long questions about many saved posts take.

    uv run benchmarks/saved.py questions.jsonl [POSTS]

Each post is two of the file's texts, with a date and a board. Set KBGRAPH_HOME to a spare folder: this saves a
collection there. CPU seconds are those of this process and the local server together.
"""

import json
import random
import sys
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import psutil

import kbgraph
from kbgraph.common.folders import home_folder
from kbgraph.cypher.server.local import LocalServer

POSTS_AT_ONCE = 5_000
QUESTIONS = {
    "find pain": lambda kb: kb.find("pain", limit=25),
    "find NSAIDs pain": lambda kb: kb.find("NSAIDs", "pain", limit=25),
    "count": lambda kb: kb.count(limit=25),
    "count --topic": lambda kb: kb.count(topic=True, limit=25),
    "count --under NSAIDs --by date": lambda kb: kb.count(under="NSAIDs", by="date", limit=25),
    "count --with ibuprofen": lambda kb: kb.count(with_="ibuprofen", limit=25),
    "similar": lambda kb: kb.similar("Can I take ibuprofen for back pain while I am pregnant?"),
}


class Clock:
    def __init__(self):
        self._server = psutil.Process(LocalServer(home_folder()).running().pid)
        self.wall, self.cpu = Counter(), Counter()

    def _cpu_seconds(self):
        return time.process_time() + sum(self._server.cpu_times()[:2])

    @contextmanager
    def timing(self, name):
        wall, cpu = time.perf_counter(), self._cpu_seconds()
        yield
        self.wall[name] += time.perf_counter() - wall
        self.cpu[name] += self._cpu_seconds() - cpu

    def show(self, name):
        print(f"{name}: {self.wall.pop(name):.2f} s, {self.cpu.pop(name):.2f} CPU s", flush=True)


def save_posts(kb, clock, texts, count):
    """Linking and saving take turns, so that other work on the machine slows both alike."""
    choose = random.Random(0)
    for first in range(0, count, POSTS_AT_ONCE):
        ids = range(first, min(first + POSTS_AT_ONCE, count))
        posts = [(id_, " ".join(choose.sample(texts, 2))) for id_ in ids]
        columns = [{"date": f"2025-{id_ % 12 + 1:02}-{id_ % 28 + 1:02}", "board": id_ % 7} for id_ in ids]
        with clock.timing("linking"):
            documents = list(kb.link_many(posts))
        with clock.timing("saving"):
            kb.save(documents, collection="benchmark", columns=columns)
        print(f"{ids.stop:,} saved", file=sys.stderr)
    clock.show("linking")
    clock.show("saving")


def main() -> None:
    with Path(sys.argv[1]).open(encoding="utf-8") as file:
        texts = [json.loads(line)["text"] for line in file]
    with kbgraph.connect() as kb:
        kb.prepare()
        clock = Clock()
        if count := int(sys.argv[2]) if len(sys.argv) > 2 else 100_000:
            save_posts(kb, clock, texts, count)
        for name, ask in QUESTIONS.items():
            for run in "first", "again":
                with clock.timing(f"{name}, {run}"):
                    ask(kb)
                clock.show(f"{name}, {run}")


if __name__ == "__main__":
    main()
