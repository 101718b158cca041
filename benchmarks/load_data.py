"""Generates the DBpedia inputs of the loading benchmark."""

import gzip
import re
import zlib
from pathlib import Path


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
