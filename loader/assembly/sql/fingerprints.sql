-- A hash of all that is written for each concept: its properties, its names and the relations that it states.
-- DuckDB may change its hash function. Every concept then seems changed, and the knowledge base is written whole.
CREATE TABLE fingerprint_parts AS
SELECT n, hash('name', name) AS part FROM concepts
UNION ALL SELECT key, hash('type', type) FROM types WHERE type <> ''
UNION ALL SELECT n, hash('tui', tui) FROM tuis
UNION ALL SELECT n, hash('xref', xref) FROM xrefs
UNION ALL SELECT n, hash('main xref', xref) FROM main_xrefs
UNION ALL SELECT n, hash('definition', definition) FROM definitions
UNION ALL SELECT n, hash('details', url, ingredients::TEXT, broader::TEXT) FROM details
UNION ALL SELECT n, hash(key, text, kind) FROM names;

INSERT INTO fingerprint_parts
SELECT subject, hash(predicate, object_hash, source)
FROM relations JOIN (SELECT n AS object, hash(id) AS object_hash FROM concepts) USING (object);

-- Hashing each part again keeps two parts from cancelling out by swapping a column.
CREATE OR REPLACE TABLE fingerprint_parts AS
SELECT n, bit_xor(hash(part)) AS fingerprint FROM fingerprint_parts GROUP BY n;

CREATE TABLE fingerprints AS SELECT n, id, fingerprint FROM concepts JOIN fingerprint_parts USING (n);

DROP TABLE fingerprint_parts;
