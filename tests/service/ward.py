"""Two small knowledge bases, and the real `kbgraph serve` on them. The browser tests use these too."""

import os
import re
import subprocess
import sysconfig
import time
from contextlib import contextmanager
from pathlib import Path

from kbgraph.loader.loading import load_records, unload
from kbgraph.loader.records import Concept, Name, Relation, SemanticType, TypeRelation

ODD_ID = "WARD:Crohn's/\\u0027$ids"
MARKUP = '<img src=x onerror="document.title=1">'
PAGE = "https://medlineplus.gov/acutebronchitis.html"
QUESTION = "I take salbutamol, and have a cough but no fever. Is asthma inherited?"

_CONCEPTS = {
    "WARD:asthma": ("Asthma", "disorder", "T047", ("WARDX:1",)),
    "WARD:bronchitis": ("Bronchitis", "disorder", "T047", ()),
    "WARD:lung": ("Lung disease", "disorder", "T047", ()),
    "WARD:cough": ("Cough", "disorder", "T184", ()),
    "WARD:wheeze": ("Wheeze", "disorder", "T184", ()),
    "WARD:fever": ("Fever", "disorder", "T184", ()),
    "WARD:pain": ("Pain", "disorder", "T184", ()),
    "WARD:knee": ("Knee", "anatomy", "T023", ()),
    "WARD:salbutamol": ("Salbutamol", "drug", "T121", ()),
    ODD_ID: (MARKUP, "disorder", "T047", ()),
}
_PAGES = {"WARD:bronchitis": PAGE}
_WARD = [
    *(Concept(id_, type_, (tui,), xrefs, url=_PAGES.get(id_, "")) for id_, (_, type_, tui, xrefs) in _CONCEPTS.items()),
    *(Name(id_, name, "preferred") for id_, (name, *_) in _CONCEPTS.items()),
    Name(ODD_ID, "ileitis"),
    Relation("WARD:asthma", "IS_A", "WARD:lung"),
    Relation("WARD:bronchitis", "IS_A", "WARD:lung"),
    Relation("WARD:asthma", "SYMPTOM", "WARD:cough"),
    Relation("WARD:asthma", "SYMPTOM", "WARD:wheeze"),
    Relation("WARD:asthma", "MEDICATION", "WARD:salbutamol", "Ward formulary"),
    SemanticType("T047", "Disease or Syndrome"),
    SemanticType("T121", "Pharmacologic Substance"),
    TypeRelation("T121", "TREATS", "T047"),
]
_ANNEX = [Concept("WARDX:1", "disorder"), Name("WARDX:1", "Bronchial asthma", "preferred")]


@contextmanager
def loaded(graph, more=()):
    """`ward`, and `annex`, whose one concept is the same as ward's asthma. `more` records go into `ward`."""
    for name, records in ("ward", [*_WARD, *more]), ("annex", _ANNEX):
        load_records(graph, name, records, version="1", licence="CC0")
    try:
        yield
    finally:
        for name in "annex", "ward":
            unload(graph, name)


@contextmanager
def served(log, *options, **env):
    """The address of a `kbgraph serve` that writes all its output to `log`."""
    command = [Path(sysconfig.get_path("scripts"), "kbgraph"), "serve", "--port", "0", "--kb", "ward", *options]
    with log.open("wb") as output, subprocess.Popen(command, env=os.environ | env, stdout=output, stderr=output) as run:
        try:
            while not (said := re.search(r"Serving at (\S+),", log.read_text(encoding="utf-8"))):
                assert run.poll() is None, log.read_text(encoding="utf-8")
                time.sleep(0.05)
            yield said[1]
        finally:
            run.terminate()
