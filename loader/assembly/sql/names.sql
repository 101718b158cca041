-- Every name of every concept, after redirects and disambiguation pages have handed theirs on.
-- Ranks: 0 preferred, 1 label, 2 proposed, 3 synonym, 4 related.
CREATE TABLE listings AS
SELECT DISTINCT f.subject AS page, coalesce(r.target, f.object) AS target
FROM facts f LEFT JOIN redirects r ON r.page = f.object
WHERE f.role = 'disambiguates';

CREATE VIEW stated_names AS
SELECT id, list_position(['preferred', 'label', 'proposed', 'synonym', 'related'], kind) - 1 AS rank,
       trim(regexp_replace(text, '\p{Cc}+', ' ', 'g')) AS text
FROM (
    SELECT subject AS id, predicate AS kind, object AS text FROM facts WHERE role = 'name'
    UNION ALL
    SELECT label.subject, label.predicate, form.object
    FROM facts label JOIN facts form ON form.subject = label.object
    WHERE label.role = 'label' AND form.role = 'label_text'
);

-- A DBpedia page's title is in its IRI, for when the file of labels leaves it out.
CREATE VIEW titles AS
SELECT id, 0 AS rank, replace(id[strpos(id, ':') + 1:], '_', ' ') AS text
FROM (
    SELECT unnest([page, target]) AS id FROM redirects
    UNION SELECT unnest([page, target]) FROM listings
    UNION SELECT id FROM stated_names WHERE rank > 2 AND id LIKE 'dbr%'
) ANTI JOIN (SELECT id FROM stated_names WHERE rank <= 2 AND id LIKE 'dbr%') USING (id)
WHERE regexp_matches(id, '^dbr[:-]');

CREATE TABLE written AS
WITH redirected AS (
    SELECT coalesce(r.target, id) AS id, if(r.target IS NULL, rank, greatest(rank, 3)) AS rank, text
    FROM (FROM stated_names UNION ALL FROM titles) LEFT JOIN redirects r ON r.page = id
), listed AS (
    SELECT coalesce(l.target, id) AS id, if(l.page IS NULL, rank, 4)::UTINYINT AS rank,
           if(l.page IS NULL, text, replace(text, ' (disambiguation)', '')) AS text
    FROM redirected LEFT JOIN listings l ON l.page = id
)
FROM listed ANTI JOIN (SELECT page AS id FROM listings UNION SELECT subject FROM facts WHERE role = 'hidden') USING (id);

CREATE MACRO too_long(id, text) AS greatest(length(id), length(text)) > getvariable('name_limit');

CREATE TABLE keyed AS
SELECT id, rank, text, name_key(text) AS key
FROM (
    FROM written
    UNION ALL
    SELECT id, 4::UTINYINT, regexp_replace(text, '\s+\([^()]*\)$', '') FROM written WHERE text LIKE '% (%)'
)
WHERE NOT too_long(id, text);

-- A name with no word has no key. A key can outgrow its name, as one ligature may stand for many letters.
DELETE FROM keyed WHERE key = '' OR strlen(key) > 8 * getvariable('name_limit');

-- Sorting spills to disk, where grouping by id would hold every best name in memory.
CREATE TABLE concepts AS
SELECT row_number() OVER ()::INTEGER - 1 AS n, id, text AS name
FROM (FROM keyed QUALIFY lag(id) OVER (ORDER BY id, rank, text) IS DISTINCT FROM id);

-- Spellings that differ only by case are one, but capitals are kept apart, as they may mark an acronym.
CREATE TABLE names AS
SELECT n, key, text,
       CASE WHEN rank = 0 OR rank <= 2 AND text = name THEN 'preferred' WHEN rank = 4 THEN 'related' ELSE 'synonym' END AS kind
FROM keyed JOIN concepts USING (id)
QUALIFY lag(n) OVER (
    PARTITION BY n, lower(text), text = upper(text) ORDER BY rank, text = name DESC, text DESC
) IS NULL;

DROP TABLE keyed;
