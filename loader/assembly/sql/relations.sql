-- Each relation whose two ends have a name, once. One that points at a redirect points at its target.
CREATE VIEW ends AS SELECT id, n FROM concepts UNION ALL SELECT page, n FROM redirects JOIN concepts ON id = target;

CREATE TABLE stated_relations AS
SELECT s.n AS subject, predicate, o.n AS object
FROM (
    SELECT subject, predicate, object FROM facts WHERE role = 'relation'
    UNION ALL SELECT subject, 'INSTANCE_OF', object FROM facts WHERE role = 'class' AND object NOT LIKE 'dbo:%'
) f JOIN ends o ON o.id = f.object JOIN concepts s ON s.id = f.subject
WHERE s.n <> o.n;

-- A store has room for 65,536 relationship types, and DBpedia's raw infoboxes alone would take most of them.
CREATE TABLE predicates AS
SELECT predicate FROM stated_relations
WHERE predicate NOT IN ('NAMES', 'HAS_TYPE', 'SAME_AS', 'MENTIONS') AND NOT contains(predicate, chr(0))
GROUP BY predicate ORDER BY count(*) DESC, predicate LIMIT 2000;

CREATE TABLE relations AS
SELECT DISTINCT subject, coalesce(known.predicate, 'RELATED_TO') AS predicate, object
FROM stated_relations stated LEFT JOIN predicates known ON known.predicate = stated.predicate;

DROP TABLE stated_relations;
