"""Times `tag` beside `link`, and the `terms`, `train` and `evaluate` commands, with the starter.

    uv run benchmarks/terms_and_training.py CORPORA

CORPORA holds meqsum/meqsum.csv, bear/bear.jsonl and gard/gard.xml. Each command runs in a process of its own, on a
warm server. Memory is that of the command's largest process, without Neo4j.
"""

import argparse
import csv
import os
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

from link_data import recombined, write_texts


def measure(*arguments):
    """Seconds on the clock, seconds of CPU and peak MiB."""
    command = [Path(sysconfig.get_path("scripts"), "kbgraph"), *arguments, "--kb", "starter"]
    started = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            raise SystemExit(errors.read().decode())
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--texts", type=int, default=20_000, help="how many texts to link, tag and count")
    arguments = parser.parse_args()
    gard, bear, size = arguments.corpora / "gard/gard.xml", arguments.corpora / "bear/bear.jsonl", arguments.texts
    with (arguments.corpora / "meqsum/meqsum.csv").open(encoding="utf-8-sig", newline="") as file:
        questions = [row["CHQ"] for row in csv.DictReader(file)]
    with tempfile.TemporaryDirectory() as scratch:
        texts = write_texts(Path(scratch, "texts.jsonl"), recombined(questions, size))
        more = write_texts(Path(scratch, "more.jsonl"), recombined(questions, 5 * size))
        streaming, model = ("--format", "jsonl", "--jobs", "1"), ("--output", Path(scratch, "model.npz"), "--overwrite")
        runs = {
            f"link, {size:,} texts": ("link", texts, *streaming),
            f"tag, {size:,} texts": ("tag", texts, *streaming),
            f"terms, {size:,} texts": ("terms", texts, *streaming),
            f"terms, {5 * size:,} texts": ("terms", more, *streaming),
            "train, topics on GARD": ("train", gard, *model),
            "train, terms on BEAR": ("train", bear, *model),
            "evaluate, GARD, 10 folds": ("evaluate", gard),
            "evaluate, BEAR, 5 folds": ("evaluate", bear),
        }
        measure("tag", write_texts(Path(scratch, "warm.jsonl"), questions), *streaming)
        print("| Command | Seconds | CPU seconds | MiB |\n|---|---|---|---|")
        for name, command in runs.items():
            print("| {} | {:.1f} | {:.1f} | {:.0f} |".format(name, *measure(*command)), flush=True)


if __name__ == "__main__":
    main()
