"""The service's throughput and latency, beside `link_many` on the same questions.

    python benchmarks/service.py path/to/meqsum.csv

Each round starts a fresh process for each side. It links half of the questions with empty caches, then the other half,
then all of them again. A client waits for each answer before it asks again, and shares the machine with the service.
"""

import argparse
import asyncio
import csv
import json
import re
import statistics
import subprocess
import sysconfig
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path

import psutil

import kbgraph

Answer = tuple[int, float]
"""A status, and the seconds that it took."""


def library_rates(passes: Sequence[Sequence[str]], at_once: int) -> list[float]:
    rates = []
    with kbgraph.connect() as kb:
        kb.link("Is athsma inherited?")  # As `serve` does before it listens.
        for texts in passes:
            started = time.perf_counter()
            linked = sum(1 for low in range(0, len(texts), at_once) for _ in kb.link_many(texts[low : low + at_once]))
            rates.append(linked / (time.perf_counter() - started))
    return rates


@contextmanager
def service(*options: str) -> Iterator[tuple[int, psutil.Process]]:
    command = [Path(sysconfig.get_path("scripts"), "kbgraph"), "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = (re.search(r"Serving at \S+:(\d+)", line) for line in process.stderr or ())
            yield int(next(filter(None, said))[1]), psutil.Process(process.pid)
        finally:
            process.terminate()


async def client(port: int, bodies: Iterator[bytes]) -> list[Answer]:
    """On a bare socket, as an HTTP library would use more of the machine than the service does."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    start = b"POST /link HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    answers = []
    for body in bodies:
        started = time.perf_counter()
        writer.write(start % len(body) + body)
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
        answers.append((int(head.split()[1]), time.perf_counter() - started))
    writer.close()
    return answers


async def ask(port: int, texts: Sequence[str], clients: int, size: int = 1) -> tuple[float, list[Answer]]:
    """Texts a second, and the answers, with `size` texts in each request."""
    groups = [texts[low : low + size] for low in range(0, len(texts), size)]
    bodies = iter([json.dumps({"texts": group} if size > 1 else {"text": group[0]}).encode() for group in groups])
    started = time.perf_counter()
    answers = await asyncio.gather(*(client(port, bodies) for _ in range(clients)))
    return len(texts) / (time.perf_counter() - started), [answer for some in answers for answer in some]


def latency(answers: Sequence[Answer]) -> str:
    cuts = statistics.quantiles([1000 * seconds for _, seconds in answers], n=100, method="inclusive")
    return f"median {cuts[49]:.1f} ms, 99th percentile {cuts[98]:.1f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("questions", type=Path, help="a CSV file")
    parser.add_argument("--column", default="CHQ")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--size", type=int, default=1, help="texts in a request")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with options.questions.open(encoding="utf-8-sig", newline="") as file:
        texts = [row[options.column] for row in csv.DictReader(file)]
    passes = {"just started": texts[::2], "new questions": texts[1::2], "questions seen before": texts}

    # The clients never have more texts than this under way, so no batch can be larger.
    in_flight = options.clients * options.size
    library, ceiling, served = [], [], []
    for _ in range(options.rounds):
        for rounds, at_once in (library, len(texts)), (ceiling, in_flight):
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                rounds.append(fresh.submit(library_rates, list(passes.values()), at_once).result())
        with service() as (port, _):
            served.append([asyncio.run(ask(port, part, options.clients, options.size)) for part in passes.values()])

    print(f"{len(texts):,} questions, {options.size} a request; the median of {options.rounds} rounds")
    for number, name in enumerate(passes):
        alone, small = (statistics.median(rates[number] for rates in rounds) for rounds in (library, ceiling))
        rate = statistics.median(results[number][0] for results in served)
        answers = [answer for results in served for answer in results[number][1]]
        if refused := [status for status, _ in answers if status != 200]:
            raise SystemExit(f"Some requests were refused, so the rate means nothing: {Counter(refused)}")
        print(f"{name}: link_many {alone:,.0f}/s, or {small:,.0f}/s given {in_flight} at a time")
        print(f"  {options.clients} clients {rate:,.0f}/s ({rate / alone:.0%} of link_many), {latency(answers)}")

    with service() as (port, process):
        rate, answers = asyncio.run(ask(port, texts, 1))
        print(f"1 client, just started: {rate:,.0f}/s, {latency(answers)}")
        _, answers = asyncio.run(ask(port, texts * 10, 600))
        for status, count in sorted(Counter(status for status, _ in answers).items()):
            print(f"600 clients: {count:,} got {status}, {latency([one for one in answers if one[0] == status])}")
        print(f"The service's memory after that: {process.memory_info().rss >> 20} MiB")


if __name__ == "__main__":
    main()
