"""Neo4j's jars. They are GPL-3, so kbgraph ships only their list, `jars.tsv`, and fetches them at the first run."""

import hashlib
import os
from importlib.resources import files
from pathlib import Path

from kbgraph.common.download import Download, fetch
from kbgraph.common.folders import cache_folder
from kbgraph.common.progress import SILENT, Reporter

_MAVEN_CENTRAL = "https://repo.maven.apache.org/maven2"


def fetch_jars(reporter: Reporter = SILENT) -> Path:
    """The folder that holds every jar, each checked against its hash."""
    listing = files("kbgraph.cypher.server").joinpath("jars.tsv").read_text(encoding="utf-8")
    jars = [Download(path, int(size), sha256) for path, size, sha256 in map(str.split, listing.splitlines())]
    # The whole folder goes on the class path, so each list has its own.
    folder = cache_folder() / f"neo4j-{hashlib.sha256(listing.encode()).hexdigest()[:12]}"
    fetch(jars, os.environ.get("KBGRAPH_MAVEN_URL") or _MAVEN_CENTRAL, folder, "Neo4j Community (GPL-3)", reporter)
    return folder
