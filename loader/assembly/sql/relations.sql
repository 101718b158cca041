-- Each relation whose two ends have a name, once. One that points at a redirect points at its target.
CREATE VIEW ends AS SELECT id, n FROM concepts UNION ALL SELECT page, n FROM redirects JOIN concepts ON id = target;

CREATE TABLE stated_relations AS
SELECT s.n AS subject, predicate, o.n AS object, nullif(source, '') AS source
FROM (
    SELECT subject, predicate, object, source FROM facts WHERE role = 'relation'
    UNION ALL SELECT subject, 'INSTANCE_OF', object, source FROM facts WHERE role = 'class' AND object NOT LIKE 'dbo:%'
) f JOIN ends o ON o.id = f.object JOIN concepts s ON s.id = f.subject
WHERE s.n <> o.n;

-- A store has room for 65,536 relationship types, and DBpedia's raw infoboxes alone would take most of them.
CREATE TABLE predicates AS
SELECT predicate FROM stated_relations
WHERE predicate NOT IN ('NAMES', 'HAS_TYPE', 'SAME_AS', 'MENTIONS') AND NOT contains(predicate, chr(0))
GROUP BY predicate ORDER BY count(*) DESC, predicate LIMIT 2000;

CREATE VIEW kept_relations AS
SELECT subject, coalesce(known.predicate, 'RELATED_TO') AS predicate, object, source
FROM stated_relations stated LEFT JOIN predicates known ON known.predicate = stated.predicate;

CREATE TABLE distinct_relations AS SELECT DISTINCT subject, predicate, object FROM kept_relations;

-- These are gathered apart, because a list for each of a dump's millions of relations would not fit in memory.
CREATE TABLE relation_sources AS
SELECT subject, predicate, object, array_to_string(list_sort(list(DISTINCT source)), '; ') AS source
FROM kept_relations WHERE source IS NOT NULL GROUP BY subject, predicate, object;

DROP TABLE stated_relations;

CREATE TABLE relations AS FROM distinct_relations LEFT JOIN relation_sources USING (subject, predicate, object);

DROP TABLE distinct_relations;
