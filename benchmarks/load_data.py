"""Generates the large inputs of the loading benchmark."""

import gzip
import random
import re
import zlib
from pathlib import Path

from kbgraph.loader.semantic_types import SEMANTIC_TYPES

_SYLLABLES = [onset + vowel for onset in "bcdfghklmnprstvz" for vowel in ("a", "e", "i", "o", "u", "ar", "en", "ol")]
_VOCABULARIES = ("MSH", "SNOMEDCT_US", "RXNORM", "ICD10CM", "NCI", "LNC", "MEDCIN", "NCBI")


def multiply_dbpedia(source: Path, target: Path, times: int) -> None:
    """Copies of a dump in which every resource and label is new, so that the graph grows as much as the files."""
    target.mkdir(parents=True)
    for path in sorted(source.glob("*.nt.gz")):
        with gzip.open(target / path.name, "wb", compresslevel=1) as out:
            for copy in range(times):
                with gzip.open(path) as file:
                    while block := b"".join(file.readlines(1 << 24)):
                        block = block.replace(b"dbpedia.org/resource/", b"dbpedia.org/resource/C%d_" % copy)
                        out.write(block.replace(b'#label> "', b'#label> "C%d ' % copy))


def sample_dbpedia(source: Path, target: Path, share: int) -> int:
    """Unpacks the triples of one subject in `share`, and counts them."""
    count = 0
    with target.open("wb") as out:
        for path in sorted(source.glob("*.nt.gz")):
            with gzip.open(path) as lines:
                for line in lines:
                    if zlib.crc32(line.partition(b" ")[0]) % share == 0:
                        out.write(line)
                        count += 1
    return count


def write_warm_up(source: Path, target: Path) -> None:
    """A tenth of the subjects, under other IRIs. The objects get labels, or most relations would not be written."""
    sample_dbpedia(source, target, 10)
    triples = target.read_bytes().replace(b"dbpedia.org/resource/", b"example.org/")
    objects = sorted(set(re.findall(rb"> <http://example\.org/([^>]*)>", triples)))
    label = b'<http://example.org/%b> <http://www.w3.org/2000/01/rdf-schema#label> "%b"@en .\n'
    target.write_bytes(triples + b"".join(label % (title, title) for title in objects))


def generate_umls(target: Path, concepts: int, names: int) -> None:
    """An MRCONSO and an MRSTY of made-up words, with `names` rows over `concepts` CUIs."""
    target.mkdir(parents=True)
    chance = random.Random(0)
    words = ["".join(chance.choices(_SYLLABLES, k=chance.randint(2, 4))) for _ in range(300_000)]
    tuis = sorted(SEMANTIC_TYPES)
    with (
        (target / "MRCONSO.RRF").open("w", encoding="utf-8") as atoms,
        (target / "MRSTY.RRF").open("w", encoding="utf-8") as types,
    ):
        for atom in range(names):
            number = atom * concepts // names
            first = atom == 0 or (atom - 1) * concepts // names != number
            cui, vocabulary = f"C{number:07}", chance.choice(_VOCABULARIES)
            # Cubing makes a few words common and most of them rare, as in real names.
            text = " ".join(words[int(chance.random() ** 3 * len(words))] for _ in range(chance.randint(2, 6)))
            atoms.write(
                f"{cui}|ENG|{'P' if first else 'S'}|L{atom:07}|PF|S{atom:07}|Y|A{atom:08}||||{vocabulary}|PT|{number}|"
                f"{text.capitalize()}|0|N||\n"
            )
            if first:
                for tui in chance.sample(tuis, 2 if number % 10 == 0 else 1):
                    types.write(f"{cui}|{tui}|A1|{SEMANTIC_TYPES[tui]}|AT{number:08}||\n")
