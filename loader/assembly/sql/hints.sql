-- Types for what states none: from its medical ids, then its medical relations, then the head noun of its name.
INSERT INTO types
SELECT n, best(type) FROM (
    SELECT n, CASE
        -- ICD-9 numbers its procedures with two digits before the dot, and its diseases with three.
        WHEN regexp_matches(xref, '^ICD9:\d\d(\.|$)') THEN 'procedure'
        WHEN regexp_matches(xref, '^(ICD|OMIM:|MONDO:|DOID:|HP:)') THEN 'disorder'
        WHEN regexp_matches(xref, '^(DRUGBANK|RXNORM):') THEN 'drug'
    END AS type
    FROM xrefs SEMI JOIN untyped USING (n)
) WHERE type IS NOT NULL GROUP BY n;

INSERT INTO types
WITH medical(predicate, type) AS (
    VALUES ('SYMPTOM', 'disorder'), ('COMPLICATIONS', 'disorder'), ('DIFFERENTIAL_DIAGNOSIS', 'disorder'),
           ('MEDICATION', 'drug'), ('MEDICAL_DIAGNOSIS', 'diagnostic'), ('TREATMENT', 'procedure'), ('MEDICAL_CAUSE', NULL)
), implied AS (
    SELECT unnest([subject, coalesce(r.target, object)]) AS id, unnest(['disorder', type]) AS type
    FROM facts JOIN medical USING (predicate) LEFT JOIN redirects r ON r.page = object
    WHERE role = 'relation'
)
SELECT n, best(type) FROM implied JOIN untyped USING (id) WHERE type IS NOT NULL GROUP BY n;

-- DBpedia's ontology gives a MeSH id to diseases only.
INSERT INTO types SELECT DISTINCT n, 'disorder' FROM xrefs JOIN untyped USING (n) WHERE xref LIKE 'MESH:%' AND id LIKE 'dbr%';

INSERT INTO types FROM (SELECT n, name_type(name) AS type FROM own_untyped) WHERE type IS NOT NULL;
