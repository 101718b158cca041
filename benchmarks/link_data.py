"""The inputs of the linking benchmark: the starter's vocabulary in the peers' formats, and files of texts."""

import csv
import json
import random
import re
from collections import defaultdict

from kbgraph.loader.records import Concept, Name
from kbgraph.loader.starter import starter_records


def write_vocabulary(folder):
    """Every name of the starter, as MedCAT's CSV and as the UMLS files that mmlite indexes. Returns it by CUI."""
    concepts, names = {}, defaultdict(dict)
    for record in starter_records():
        if isinstance(record, Concept):
            concepts[f"C{len(concepts):07}"] = record
        elif isinstance(record, Name):
            names[record.concept].setdefault(record.text.replace("|", " "), record.kind == "preferred")
    with (
        (folder / "names.csv").open("w", encoding="utf-8", newline="") as table,
        (folder / "MRCONSO.RRF").open("w", encoding="utf-8") as atoms,
        (folder / "MRSTY.RRF").open("w", encoding="utf-8") as typings,
    ):
        rows = csv.writer(table)
        rows.writerow(["cui", "name", "name_status", "type_ids"])
        for number, (cui, concept) in enumerate(concepts.items()):
            tui = "T047" if concept.type == "disorder" else "T121"
            type_name = "Disease or Syndrome" if tui == "T047" else "Pharmacologic Substance"
            typings.write(f"{cui}|{tui}|B2|{type_name}|AT{number}||\n")
            for at, (text, preferred) in enumerate(names[concept.id].items()):
                rows.writerow([cui, text, "P" if preferred else "A", tui])
                own, status = f"{number}{at:03}", "P" if preferred else "S"
                atoms.write(f"{cui}|ENG|{status}|L{own}|PF|S{own}|Y|A{own}||||MSH|PT|{number}|{text}|0|N||\n")
    return concepts


def write_texts(path, texts):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"text": text}) + "\n" for text in texts)
    return path


def recombined(texts, count):
    """As many different texts as wanted, each of five sentences drawn from real ones.

    Their vocabulary stops growing, as a real forum's does not, so each gets one newly misspelled word.
    """
    sentences = sorted({part for text in texts for part in re.split(r"(?<=[.?!])\s+", text) if len(part) > 20})
    chance = random.Random(0)
    for _ in range(count):
        words = " ".join(chance.sample(sentences, 5)).split(" ")
        at = chance.randrange(len(words))
        cut = chance.randrange(len(words[at]) + 1)
        words[at] = words[at][:cut] + chance.choice("abcdefghijklmnopqrstuvwxyz") + words[at][cut:]
        yield " ".join(words)
