"""One timed run of one system, in a process of its own. It imports only that system, so it runs in any environment.

    contender.py SYSTEM WORK FOLDER TEXTS.jsonl

`FOLDER` holds the peers' indices of the starter's vocabulary, which the work `build` makes. Prints one JSON object.
"""

import csv
import json
import os
import resource
import statistics
import sys
import time
from pathlib import Path

WARM_UP = "Could my MS or the tablets I take for migrane cause a pain in the knee? I also have ASD."


class Kbgraph:
    def __init__(self, folder):
        import kbgraph

        self.connection = kbgraph.connect()
        self.kbs = os.environ.get("BENCHMARK_KBS", "starter").split(",")

    def one(self, text):
        return self.connection.link(text, kbs=self.kbs)

    def many(self, texts):
        return self.connection.link_many(texts, kbs=self.kbs)


class Medcat:
    """Untrained, with its regex tokenizer, which is its quickest setting."""

    def __init__(self, folder):
        os.environ["MEDCAT_DISABLE_VERSION_CHECK"] = "true"
        from medcat.cat import CAT

        self.cat = CAT.load_model_pack(str(folder / "medcat" / "pack"))

    @staticmethod
    def build(folder):
        os.environ["MEDCAT_DISABLE_VERSION_CHECK"] = "true"
        from medcat.cat import CAT
        from medcat.config import Config
        from medcat.model_creation.cdb_maker import CDBMaker
        from medcat.vocab import Vocab

        config = Config()
        config.general.nlp.provider = "regex"
        concepts = CDBMaker(config).prepare_csvs([str(folder / "names.csv")])
        (folder / "medcat").mkdir(exist_ok=True)
        cat = CAT(concepts, Vocab(), config)
        cat.save_model_pack(str(folder / "medcat"), "pack", make_archive=False, add_hash_to_pack_name=False)

    def one(self, text):
        return self.cat.get_entities(text)

    def many(self, texts, processes=1):
        return (found for _, found in self.cat.get_entities_multi_texts(texts, n_process=processes))

    def links(self, text, spans):
        return [(entity["start"], entity["end"], entity["cui"]) for entity in self.one(text)["entities"].values()]


class Mmlite:
    """With its default settings, which tag with spaCy."""

    tags = True

    def __init__(self, folder):
        from mmlite import MetaMapLite
        from mmlite.config import Settings

        self.matcher = MetaMapLite(Settings(index_directory=folder / "mmlite", enable_postagging=self.tags))

    @staticmethod
    def build(folder):
        from mmlite.index.build import build_index

        build_index(folder / "MRCONSO.RRF", folder / "MRSTY.RRF", folder / "mmlite", overwrite=True)

    def one(self, text):
        return self.matcher.process_text(text)

    def many(self, texts):
        return map(self.one, texts)

    def links(self, text, spans):
        return [(entity.start, entity.start + entity.length, entity.evs[0].concept.cui) for entity in self.one(text)]


class UntaggedMmlite(Mmlite):
    """Its quickest and smallest setting."""

    tags = False


class Scispacy:
    """Its linker with its default threshold, given the labelled spans in place of its own mention model's.

    The search is exact, as its approximate index takes hours to build.
    """

    def __init__(self, folder):
        import nmslib
        from scispacy.candidate_generation import CandidateGenerator
        from scispacy.linking_utils import Entity, KnowledgeBase
        from sklearn.feature_extraction.text import TfidfVectorizer

        names = {}
        with (folder / "names.csv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                names.setdefault(row["cui"], []).append(row["name"])
        kb = KnowledgeBase([Entity(cui, own[0], own[1:], []) for cui, own in names.items()])
        vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), min_df=10, dtype="float32")
        vectors = vectorizer.fit_transform(kb.alias_to_cuis)
        kept = vectors.getnnz(axis=1).nonzero()[0]
        index = nmslib.init("negdotprod_sparse_fast", method="simple_invindx", data_type=nmslib.DataType.SPARSE_VECTOR)
        index.addDataPointBatch(vectors[kept])
        index.createIndex()
        aliases = list(kb.alias_to_cuis)
        self.generate = CandidateGenerator(index, vectorizer, [aliases[row] for row in kept], kb)

    def links(self, text, spans):
        for (start, end), candidates in zip(spans, self.generate([text[a:b] for a, b in spans], 1), strict=True):
            # The index's distance is the negative cosine, so a similarity comes out greater by 1.
            if candidates and max(candidates[0].similarities) - 1 > 0.7:
                yield start, end, candidates[0].concept_id


def read(path):
    with Path(path).open(encoding="utf-8") as lines:
        yield from (json.loads(line)["text"] for line in lines)


def server_cpu(system):
    if not isinstance(system, Kbgraph):
        return 0
    import psutil

    return sum(psutil.Process(int(os.environ["BENCHMARK_SERVER"])).cpu_times()[:2])


def throughput(system, path):
    system.one(WARM_UP)
    started, cpu, server = time.perf_counter(), time.process_time(), server_cpu(system)
    count = sum(1 for _ in system.many(read(path)))
    seconds = time.perf_counter() - started
    cpu, server = time.process_time() - cpu, server_cpu(system) - server
    return {"seconds": seconds, "rate": count / seconds, "python_cpu": cpu, "neo4j_cpu": server}


def latency(system, path):
    system.one(WARM_UP)
    times = []
    for text in read(path):
        started = time.perf_counter()
        system.one(text)
        times.append(time.perf_counter() - started)
    return {"median_ms": 1000 * statistics.median(times)}


def two_processes(system, path):
    """MedCAT's multi-process mode, writing JSON lines as the kbgraph command does."""
    with Path(path).with_suffix(".medcat").open("w", encoding="utf-8") as output:
        output.writelines(json.dumps(found, default=list) + "\n" for found in system.many(read(path), 2))
    return {}


def links(system, path):
    """Each text's spans with their CUIs."""
    with Path(path).open(encoding="utf-8") as lines:
        return {"links": [list(system.links(one["text"], one["spans"])) for one in map(json.loads, lines)]}


def memory():
    """The peak, and how much of the memory at the end is mapped files, which all processes share."""
    status = Path("/proc/self/status")
    if not status.exists():
        return {"peak_mib": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20}
    # On Linux ru_maxrss can carry over from the parent.
    text, fields = status.read_text(encoding="utf-8"), {"peak_mib": "VmHWM:", "mapped_mib": "RssFile:"}
    return {name: int(text.split(field)[1].split()[0]) / 1024 for name, field in fields.items()}


def main():
    name, work, folder, path = sys.argv[1:]
    peers = {"medcat": Medcat, "mmlite": Mmlite, "mmlite-untagged": UntaggedMmlite, "scispacy": Scispacy}
    kind = {"kbgraph": Kbgraph, **peers}[name]
    works = {run.__name__: run for run in (throughput, latency, two_processes, links)}
    result = kind.build(Path(folder)) or {} if work == "build" else works[work](kind(Path(folder)), path)
    print(json.dumps(result | memory()))


if __name__ == "__main__":
    main()
