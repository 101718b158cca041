"""A page for a person to read about each concept: MedlinePlus's, or else that of the concept's vocabulary."""

import re
from urllib.parse import quote_plus

from kbgraph.common.id_sources import id_source
from kbgraph.loader.starter.draft import Draft, Entry, Trust
from kbgraph.loader.starter.hierarchy import Parents, levels
from kbgraph.loader.starter.names import without_form
from kbgraph.loader.starter.sources import read_table

MEDLINEPLUS = "https://medlineplus.gov/"
_READABLE = ("MESH:", "MONDO:", "HP:", "DOID:", "DRUGBANK:", "HGNC:")
"""The vocabularies whose pages describe a concept, and need no account."""
_DRUG_LABELS = "https://dailymed.nlm.nih.gov/dailymed/search.cfm?query="
_SEARCH = "https://vsearch.nlm.nih.gov/vivisimo/cgi-bin/query-meta?v%3Aproject=medlineplus&query="
_ABOUT_A_TEST = re.compile(r"(?i)( - blood| blood)? test$")


def add_pages(draft: Draft) -> None:
    """A page goes to the concept that its title names. Its other names, and titles with a dose form, come second."""
    pages = read_table("derived/medlineplus.tsv")
    titles = [(path, title, Trust.LABEL) for path, title, *_ in pages]
    titles += [(path, _plain_title(title), Trust.SYNONYM) for path, title, *_ in pages]
    titles += [(path, name, Trust.LAY) for path, _, *names in pages for cell in names for name in cell.split("|")]
    found: dict[Entry, str] = {}
    for path, title, trust in titles:
        if entry := draft.find(title, worst=trust):
            found.setdefault(entry, MEDLINEPLUS + path)
    for entry, url in found.items():
        entry.url = url


def _plain_title(title: str) -> str:
    return re.sub(r",? and |, ", "/", without_form(_ABOUT_A_TEST.sub("", title)))


def page(entry: Entry, parents: Parents) -> str:
    """A concept of our own has no vocabulary, so it takes its parent's page on MedlinePlus, or a search there."""
    if entry.url:
        return entry.url
    for id_ in (entry.id, *entry.xrefs):
        if id_.startswith(_READABLE) and (url := id_source(id_).url):
            return url
    query = quote_plus(entry.name.replace("/", " "))
    if entry.id.startswith("DRUG:"):
        return _DRUG_LABELS + query
    return next((parent.url for parent in next(levels(entry, parents), []) if parent.url), _SEARCH + query)
