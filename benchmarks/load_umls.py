"""Generates a UMLS of a full release's size, packed as one is. It holds nothing of the Metathesaurus.

Its first concepts have the starter's names and MeSH codes, so that real text links to it. The others' names are made
of the starter's words. The counts are round figures for a recent release, and the distributions are guesses.
"""

import gzip
import tempfile
import zipfile
from pathlib import Path

import duckdb
import pyarrow as pa

from kbgraph.loader.records import Concept, Name
from kbgraph.loader.semantic_types import SEMANTIC_TYPES
from kbgraph.loader.starter import starter_records

CONCEPTS = 3_300_000
MRREL_ROWS = 60_000_000
_PIECE_BYTES = 1 << 30

# `chance` is a number from 0 to 1 that depends on its arguments alone. A power of it makes low numbers common.
_ATOMS = """
CREATE MACRO chance(a, b) AS (hash(hash(a) // 2 + hash(b) // 2) % 1000000007) / 1000000007;
CREATE MACRO pick(count, share) AS floor(count * share)::INTEGER;
CREATE MACRO cui(n) AS 'C' || (1000000 + n);
CREATE MACRO vocabulary(share) AS ['NCBI', 'SNOMEDCT_US', 'MSH', 'MEDCIN', 'LNC', 'NCI', 'RXNORM', 'MTH', 'ICD10PCS',
    'GO', 'ICD10CM', 'OMIM', 'HGNC', 'FMA', 'MDR', 'CHV'][1 + pick(16, share ^ 2)];

CREATE TABLE known AS
FROM (SELECT row_number() OVER (ORDER BY hash(id)) - 1 AS n, * FROM starter_concepts)
WHERE n < getvariable('concepts') / 25;
CREATE TABLE words AS
SELECT row_number() OVER (ORDER BY word) - 1 AS w, word
FROM (SELECT unnest(regexp_extract_all(text, '[A-Za-z]{2,}|[0-9]+')) AS word FROM starter_names);
SET VARIABLE words = (SELECT count(*) FROM words);

-- Half of the made-up concepts have one name. Their synonyms share the first words, and one word in eight is rare.
CREATE TABLE names AS
WITH slots AS (
    SELECT n, k, unnest(range(2 + pick(8, chance(n, 'length') ^ 1.5))) AS place
    FROM (SELECT n, unnest(range(1 + pick(2.2, -ln(1 - chance(n, 'names'))))) AS k
          FROM range((SELECT count(*) FROM known), getvariable('concepts')) numbers(n))
), drawn AS (
    SELECT *, hash(n * 1000 + if(place < 2 + k % 3 AND place <> 1, 0, k) * 10 + place) AS seed FROM slots
)
SELECT n, k, string_agg(
    if(seed % 8 = 0, word[:3] || translate(((seed >> 8) % 400)::TEXT, '0123456789', 'aeilmnorst') || 'us', word), ' '
    ORDER BY place
) AS text
FROM drawn JOIN words ON w = pick(getvariable('words'), chance(seed, 'word')) GROUP BY n, k;
INSERT INTO names
SELECT n, row_number() OVER (PARTITION BY n ORDER BY kind <> 'preferred', text) - 1, text
FROM starter_names JOIN known USING (id);
-- Common words are concepts too.
INSERT INTO names
SELECT pick(getvariable('concepts'), chance(word, 'holder')), 500, word FROM words GROUP BY word
HAVING count(*) >= 3 AND length(word) > 2;

-- A name of one word is ambiguous two times in five, one of two words one time in ten, and a longer one seldom.
INSERT INTO names
SELECT pick(getvariable('concepts'), chance(text, sense)), 600 + sense, text
FROM (SELECT text, unnest(range(1 + pick(1.2, -ln(1 - chance(text, 'senses'))))) AS sense FROM names
      WHERE chance(text, 'ambiguous')
          < CASE WHEN text LIKE '% % %' THEN 0.01 WHEN text LIKE '% %' THEN 0.1 ELSE 0.4 END);

-- Other vocabularies repeat a name, and other languages translate it.
CREATE TABLE atoms AS
SELECT n, k, copy, if(copy < 2, 'ENG', ['SPA', 'FRE', 'POR', 'GER'][1 + pick(4, chance(n, copy))]) AS language,
       if(k = 0 AND copy = 0 AND id LIKE 'MESH:%', 'MSH', vocabulary(chance(n, k // 2 + copy))) AS sab,
       if(k = 0 AND copy = 0 AND id LIKE 'MESH:%', id[6:], (10000000 + n)::TEXT) AS code,
       if(copy < 2, text, 'é' || text) AS text
FROM names CROSS JOIN range(4) copies(copy) LEFT JOIN known USING (n)
WHERE chance(n * 1000 + k, copy) < [1, 0.15, 0.35, 0.35][copy + 1];

-- Seven relations in sixteen are distinct, as many repeat those, and the rest join two atoms of one concept.
-- Half of the distinct ones lead to a neighbouring CUI, and the others mostly to hubs.
CREATE TABLE relations AS
SELECT r, subject, kind, CASE WHEN r % 16 >= 14 THEN subject
    WHEN d % 2 = 0 THEN (subject + 1 + pick(2000, chance(d, 'near'))) % getvariable('concepts')
    ELSE pick(getvariable('concepts'), chance(d, 'hub') ^ 4) END AS object
FROM (
    SELECT *, pick(getvariable('concepts'), chance(d, 'subject') ^ 1.5) AS subject,
           pick(400, chance(d, 'kind') ^ 6) AS kind
    FROM (SELECT r, r // 16 * 7 + r % 16 % 7 AS d
          FROM (SELECT range::INTEGER AS r FROM range(getvariable('rows') // 2)))
);
"""

_TABLES = {
    "MRCONSO": """
        SELECT concat_ws('|', cui(n), language, if(k = 0, 'P', 'S'), 'L' || (1000000 + n), if(copy = 0, 'PF', 'VO'),
            'S' || (10000000 + n + k), if(copy = 0, 'Y', 'N'), 'A' || (10000000 + n + k + copy), '', code, '', sab,
            if(k = 0, 'MH', 'SY'), code, text, '0', if(k > 0 AND chance(text, 'old') < 0.1, 'O', 'N'), '256', chr(10))
        FROM (FROM atoms ORDER BY n, copy >= 2, k, copy, text)""",
    "MRSTY": """
        SELECT concat_ws('|', cui(n), unnest(coalesce(tuis, [
            getvariable('tuis')[1 + pick(len(getvariable('tuis')), chance(n, i))]
            FOR i IN range(1 + (n % 10 = 0)::INTEGER)
        ])), 'A1.2.3', 'Semantic Type', 'AT' || (10000000 + n), '256', chr(10))
        FROM range(getvariable('concepts')) numbers(n) LEFT JOIN known USING (n) ORDER BY n""",
    "MRDEF": """
        SELECT concat_ws('|', cui(n), 'A' || (10000000 + n), 'AT' || (10000000 + n), '', sab, repeat(text || '. ', 6),
            'N', '', chr(10))
        FROM atoms WHERE k = 0 AND copy = 0 AND n % 7 = 0 ORDER BY n""",
    # A row leaves five fields blank where they repeat the row before.
    "MRREL": """
        SELECT concat_ws('|', if(same, '', cui(first)), if(same, '', 'A' || (10000000 + first)), if(same, '', 'SCUI'),
            CASE kind WHEN 0 THEN if(forth, 'CHD', 'PAR') WHEN 1 THEN if(forth, 'RN', 'RB') ELSE 'RO' END,
            cui(second), 'A' || (10000000 + second), if(same, '', 'SCUI'),
            CASE WHEN kind = 0 THEN if(forth, 'isa', 'inverse_isa') WHEN kind <= 2 THEN ''
                 ELSE if(forth, 'has_property_' || kind, 'property_' || kind || '_of') END,
            'R' || (100000000 + 2 * r + forth::INTEGER), '', if(same, '', vocabulary(source / 3)),
            '', '', '', 'N', '', chr(10))
        FROM (
            SELECT *, (first * 3 + source) IS NOT DISTINCT FROM lag(first * 3 + source) OVER () AS same
            FROM (SELECT r, kind, forth, if(forth, object, subject) AS first, if(forth, subject, object) AS second,
                         r % 3 AS source
                  FROM relations, (VALUES (true), (false)) ways(forth) ORDER BY first, source, r)
        )""",
}


def generate_umls(target: Path, scale: float) -> None:
    """Writes a zip of `.nlm` archives of split, gzipped tables, with this share of a full release's rows."""
    with (
        tempfile.TemporaryDirectory(dir=target.parent) as spill,
        duckdb.connect(config={"memory_limit": "4GB", "temp_directory": spill}) as tables,
        zipfile.ZipFile(target, "w") as release,
    ):
        _add_starter(tables)
        sizes = {"concepts": round(CONCEPTS * scale), "rows": round(MRREL_ROWS * scale), "tuis": sorted(SEMANTIC_TYPES)}
        for name, value in sizes.items():
            tables.execute(f"SET VARIABLE {name} = ?", [value])
        tables.execute("SET enable_progress_bar = false;" + _ATOMS)
        for number, group in enumerate((("MRCONSO", "MRSTY", "MRDEF"), ("MRREL",)), 1):
            member = f"2025AB-full/2025ab-{number}-meta.nlm"
            with release.open(member, "w", force_zip64=True) as file, zipfile.ZipFile(file, "w") as archive:
                for table in group:
                    _write_pieces(archive, table, tables.sql(_TABLES[table]).to_arrow_reader(100_000))


def _add_starter(tables: duckdb.DuckDBPyConnection) -> None:
    concepts, names = [], []
    for record in starter_records():
        if isinstance(record, Concept):
            concepts.append({"id": record.id, "tuis": list(record.semantic_types) or None})
        elif isinstance(record, Name) and "|" not in record.text:
            names.append({"id": record.concept, "text": record.text, "kind": record.kind})
    tables.from_arrow(pa.Table.from_pylist(concepts)).create("starter_concepts")
    tables.from_arrow(pa.Table.from_pylist(names)).create("starter_names")


def _write_pieces(archive: zipfile.ZipFile, table: str, batches: pa.RecordBatchReader) -> None:
    blocks = ("".join(batch[0].to_pylist()).encode() for batch in batches)
    for letter in "abcdefghijklmnopqrstuvwxyz":
        if not (block := next(blocks, b"")):
            return
        name = f"2025AB/META/{table}.RRF.a{letter}.gz"
        with archive.open(name, "w", force_zip64=True) as member, gzip.open(member, "wb", compresslevel=1) as piece:
            while block:
                piece.write(block)
                block = next(blocks, b"") if piece.tell() < _PIECE_BYTES else b""
