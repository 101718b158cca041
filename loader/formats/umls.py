"""The Metathesaurus and Semantic Network tables of UMLS become facts.

Fields end with a bar, and nothing is quoted or escaped: a quote mark, "NA" and "null" are ordinary text.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from kbgraph.common.errors import InputError
from kbgraph.loader.facts import Facts
from kbgraph.loader.identifiers import xref
from kbgraph.loader.inputs.streams import Stream

_WIDTHS = {"MRCONSO": 18, "MRSTY": 6, "MRREL": 16, "MRDEF": 8, "SRDEF": 10, "SRSTR": 4}
_LANGUAGES = {
    **{"ar": "ARA", "cs": "CZE", "da": "DAN", "de": "GER", "el": "GRE", "en": "ENG", "es": "SPA", "et": "EST"},
    **{"eu": "BAQ", "fi": "FIN", "fr": "FRE", "he": "HEB", "hr": "SCR", "hu": "HUN", "is": "ISL", "it": "ITA"},
    **{"ja": "JPN", "ko": "KOR", "lt": "LIT", "lv": "LAV", "nl": "DUT", "no": "NOR", "pl": "POL", "pt": "POR"},
    **{"ru": "RUS", "sv": "SWE", "tr": "TUR", "uk": "UKR", "zh": "CHI"},
}
_SUPPRESSED = ("O", "E", "Y")
# UMLS makes up a code that starts like this for a term that has none in its own vocabulary.
_NO_CODE = ("NOCODE", "MTHU")
# A MeSH record's code is also on the concepts of its entry terms. These term types mark the record's own name.
_MAIN_HEADINGS = ("MH", "NM")
_UPWARD = {"CHD": "IS_A", "RN": "NARROWER_THAN"}
_DOWNWARD = {"PAR": "IS_A", "RB": "NARROWER_THAN"}
_CUI = re.compile(r"CL?\d+")
# A full release leaves CUI1, AUI1, STYPE1, STYPE2 and SAB of MRREL blank where all five repeat the row before.
# NLM's release script, optimize_rrf.csh, blanks no other field that is read here.
_REPEATED_IN_MRREL = (0, 1, 2, 6, 10)


def add_table(stream: Stream, facts: Facts, languages: Sequence[str], vocabularies: Collection[str]) -> None:
    """Adds one table's rows. `vocabularies` are the SABs to keep; none keeps all."""
    rows = _rows(stream)
    match stream.source.format:
        case "MRCONSO":
            _add_names(rows, facts, [_LANGUAGES.get(code[:2], code.upper()) for code in languages], vocabularies)
        case "MRSTY":
            for cui, tui, *_ in rows:
                facts.add("tui", "UMLS:" + cui, "", tui)
        case "MRREL":
            _add_relations(rows, facts, vocabularies)
        case "MRDEF":
            for cui, _, _, _, vocabulary, definition, suppress, *_ in rows:
                wanted = vocabulary.upper() in vocabularies if vocabularies else _speaks(vocabulary, languages)
                if wanted and suppress not in _SUPPRESSED:
                    facts.add("definition", "UMLS:" + cui, "", definition)
        case "SRDEF":
            for kind, tui, name, _, _, _, _, _, _, inverse, *_ in rows:
                if kind == "STY":
                    facts.add("semantic_type", tui, "", name)
                elif inverse == name:
                    facts.add("symmetric", name)
        case "SRSTR":
            for subject, relation, target, status, *_ in rows:
                facts.add("type_rule", subject, f"{relation}|{status}", target)


def _speaks(vocabulary: str, languages: Sequence[str]) -> bool:
    """MRDEF has no language column, but a translation's SAB ends with its language: MSHSPA, MDRGER."""
    language = vocabulary[-3:] if vocabulary[-3:] in _LANGUAGES.values() else "ENG"
    return language in (_LANGUAGES.get(code[:2]) for code in languages)


def _rows(stream: Stream) -> Iterator[list[str]]:
    table = stream.source.format
    width = _WIDTHS[table]
    previous: list[str] = []
    for block in stream.blocks(stream.chunks()):
        for number, line in enumerate(block.text.splitlines(), block.line):
            try:
                row = line.decode().split("|")
            except UnicodeDecodeError:
                stream.skip(number, "the line is not UTF-8")
                previous = []
                continue
            if number == stream.unterminated_line and line.strip() and len(row) < (len(previous) or width):
                raise stream.cut_off(number)
            if len(row) != width and (len(row) != width + 1 or row[-1].strip()):
                if line.strip():
                    stream.skip(number, f"{table} has {width} fields, and this line has {line.count(b'|')}")
                    previous = []
                continue
            if table == "MRREL" and not row[0] and previous:
                for field in _REPEATED_IN_MRREL:
                    row[field] = row[field] or previous[field]
            if table[0] == "M" and not _CUI.fullmatch(row[0]):
                stream.skip(number, "the line does not start with a CUI")
                previous = []
            else:
                stream.statements += 1
                previous = row
                yield row


def _add_names(rows: Iterator[list[str]], facts: Facts, languages: list[str], kept: Collection[str]) -> None:
    add, seen = facts.add, set()
    last, concept, said = "", "", set[str]()
    for cui, language, status, _, form, _, preferred, _, _, _, _, vocabulary, tty, code, text, _, suppress, *_ in rows:
        seen.add(vocabulary)
        if language not in languages or suppress in _SUPPRESSED or (kept and vocabulary.upper() not in kept):
            continue
        if cui != last:
            last, concept, said = cui, "UMLS:" + cui, set()
        if status == "P":
            best = form == "PF" and preferred == "Y" and language == languages[0]
            add("name", concept, "preferred" if best else "proposed", text)
        elif text not in said:
            add("name", concept, "synonym", text)
        said.add(text)
        if not code.startswith(_NO_CODE) and (id := xref(vocabulary, code)):
            main = tty in _MAIN_HEADINGS and vocabulary == "MSH"
            if main or id not in said:
                said.add(id)
                add("xref", concept, "main" if main else "", id)
    if seen and (missing := sorted(set(kept) - {vocabulary.upper() for vocabulary in seen})):
        alike = sorted(vocabulary for vocabulary in seen if vocabulary[:3] == missing[0][:3]) or sorted(seen)
        raise InputError(f"MRCONSO has no vocabulary {missing[0]}. Give --source one such as {', '.join(alike[:8])}.")


def _add_relations(rows: Iterator[list[str]], facts: Facts, kept: Collection[str]) -> None:
    """A row says what its second concept is to its first. Most come twice, once each way round."""
    for first, _, _, relation, second, _, _, label, _, _, vocabulary, _, _, _, suppress, *_ in rows:
        if first == second or suppress in _SUPPRESSED or (kept and vocabulary.upper() not in kept):
            continue
        if relation in _UPWARD and label in ("", "isa"):
            predicate = "IS_A" if label else _UPWARD[relation]
        elif relation in _DOWNWARD and label in ("", "inverse_isa"):
            first, second, predicate = second, first, "IS_A" if label else _DOWNWARD[relation]
        elif relation in ("SIB", "AQ", "QB", "XR"):
            # Siblings follow from parents, qualifiers are MeSH's indexing rules, and XR means "not related".
            continue
        elif label:
            predicate = label.upper()
        else:
            first, second, predicate = max(first, second), min(first, second), "RELATED_TO"
        facts.add("relation", "UMLS:" + second, predicate, "UMLS:" + first)
