"""The Metathesaurus and Semantic Network tables of UMLS become facts."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from kbgraph.common.errors import InputError
from kbgraph.loader.facts import Facts, map_distinct
from kbgraph.loader.formats.rrf import read_rows
from kbgraph.loader.formats.umls_relations import add_relations
from kbgraph.loader.identifiers import xref
from kbgraph.loader.inputs.streams import Stream

_LANGUAGES = {
    **{"ar": "ARA", "cs": "CZE", "da": "DAN", "de": "GER", "el": "GRE", "en": "ENG", "es": "SPA", "et": "EST"},
    **{"eu": "BAQ", "fi": "FIN", "fr": "FRE", "he": "HEB", "hr": "SCR", "hu": "HUN", "is": "ISL", "it": "ITA"},
    **{"ja": "JPN", "ko": "KOR", "lt": "LIT", "lv": "LAV", "nl": "DUT", "no": "NOR", "pl": "POL", "pt": "POR"},
    **{"ru": "RUS", "sv": "SWE", "tr": "TUR", "uk": "UKR", "zh": "CHI"},
}
_SUPPRESSED = ["O", "E", "Y"]
# UMLS makes up a code that starts like this for a term that has none in its own vocabulary.
_NO_CODE = ("NOCODE", "MTHU")
# A MeSH record's code is also on the concepts of its entry terms. These term types mark the record's own name.
_MAIN_HEADINGS = ["MH", "NM"]


def add_table(stream: Stream, facts: Facts, languages: Sequence[str], kept: Collection[str], work: Path) -> None:
    """Adds one table's rows. `kept` are the SABs to keep; none keeps all. `work` is a scratch folder."""
    blocks, seen = read_rows(stream), set[str]()
    if kept and stream.source.format in ("MRCONSO", "MRREL", "MRDEF"):
        blocks = _of_vocabularies(blocks, kept, seen)
    match stream.source.format:
        case "MRCONSO":
            for rows in blocks:
                _add_atoms(rows, facts, [_LANGUAGES.get(code[:2], code.upper()) for code in languages])
            _refuse_unknown_vocabularies(kept, seen)
        case "MRSTY":
            for rows in blocks:
                facts.add_columns("tui", _ids(rows), "", rows["TUI"])
        case "MRREL":
            add_relations(blocks, facts, _SUPPRESSED, work)
        case "MRDEF":
            for rows in blocks:
                wanted = map_distinct(lambda sab: bool(kept) or _speaks(sab, languages), rows["SAB"], pa.bool_())
                rows = rows.filter(wanted).filter(~pc.field("SUPPRESS").isin(_SUPPRESSED))
                facts.add_columns("definition", _ids(rows), "", rows["DEF"])
        case "SRDEF":
            for row in (row for rows in blocks for row in rows.to_pylist()):
                if row["RT"] == "STY":
                    facts.add("semantic_type", row["UI"], "", row["NAME"])
                elif row["RIN"] == row["NAME"]:
                    facts.add("symmetric", row["NAME"])
        case "SRSTR":
            for row in (row for rows in blocks for row in rows.to_pylist()):
                facts.add("type_rule", row["SUBJECT"], f"{row['RL']}|{row['LS']}", row["OBJECT"])


def _ids(rows: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise("UMLS", rows["CUI"], ":")


def _of_vocabularies(blocks: Iterable[pa.Table], kept: Collection[str], seen: set[str]) -> Iterator[pa.Table]:
    """The rows of these SABs. Every SAB that goes by is added to `seen`."""
    for rows in blocks:
        seen.update(rows["SAB"].unique().to_pylist())
        yield rows.filter(map_distinct(lambda sab: sab.upper() in kept, rows["SAB"], pa.bool_()))


def _refuse_unknown_vocabularies(kept: Collection[str], seen: Collection[str]) -> None:
    if seen and (missing := sorted(set(kept) - {vocabulary.upper() for vocabulary in seen})):
        alike = sorted(vocabulary for vocabulary in seen if vocabulary[:3] == missing[0][:3]) or sorted(seen)
        raise InputError(f"MRCONSO has no vocabulary {missing[0]}. Give --source one such as {', '.join(alike[:8])}.")


def _speaks(vocabulary: str, languages: Sequence[str]) -> bool:
    """MRDEF has no language column, but a translation's SAB ends with its language: MSHSPA, MDRGER."""
    language = vocabulary[-3:] if vocabulary[-3:] in _LANGUAGES.values() else "ENG"
    return language in (_LANGUAGES.get(code[:2]) for code in languages)


def _add_atoms(rows: pa.Table, facts: Facts, languages: list[str]) -> None:
    """Adds their names and codes. Many of a concept's atoms repeat another's."""
    rows = rows.filter(pc.field("LAT").isin(languages) & ~pc.field("SUPPRESS").isin(_SUPPRESSED))
    is_term = pc.field("TS") == "P"
    is_best = is_term & (pc.field("STT") == "PF") & (pc.field("ISPREF") == "Y") & (pc.field("LAT") == languages[0])
    for kind, condition in (("preferred", is_best), ("proposed", is_term & ~is_best), ("synonym", ~is_term)):
        names = _distinct(rows.filter(condition), "CUI", "STR")
        facts.add_columns("name", _ids(names), kind, names["STR"])
    coded = rows.filter(map_distinct(lambda sab: bool(xref(sab, "any")), rows["SAB"], pa.bool_()))
    is_main = (pc.field("SAB") == "MSH") & pc.field("TTY").isin(_MAIN_HEADINGS)
    for kind, condition in (("main", is_main), ("", ~is_main)):
        codes = _distinct(coded.filter(condition), "CUI", "SAB", "CODE")
        for cui, vocabulary, code in zip(*codes.to_pydict().values(), strict=True):
            if not code.startswith(_NO_CODE) and (id := xref(vocabulary, code)):
                facts.add("xref", "UMLS:" + cui, kind, id)


def _distinct(rows: pa.Table, *columns: str) -> pa.Table:
    return rows.group_by(columns, use_threads=False).aggregate([])
