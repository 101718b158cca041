-- What is known of each concept apart from its names, and of each RDF class before its ancestors are asked.
CREATE TABLE tuis AS
SELECT DISTINCT n, object AS tui FROM facts JOIN concepts ON id = subject WHERE role = 'tui' ORDER BY n;

CREATE TABLE xrefs AS
SELECT DISTINCT n, object AS xref FROM facts JOIN concepts ON id = subject
WHERE role = 'xref' AND object <> id AND NOT too_long(id, object) ORDER BY n;

-- Where several concepts have one code, this holds the one that is the code's main heading.
CREATE TABLE main_xrefs AS
SELECT DISTINCT n, object AS xref FROM facts JOIN concepts ON id = subject
WHERE role = 'xref' AND predicate = 'main'
  AND object IN (SELECT xref FROM xrefs WHERE xref LIKE 'MESH:%' GROUP BY xref HAVING count(*) > 1) ORDER BY n;

CREATE TABLE definitions AS
SELECT n, object[:10000] AS definition FROM facts JOIN concepts ON id = subject WHERE role = 'definition'
QUALIFY lag(n) OVER (ORDER BY n, object) IS DISTINCT FROM n ORDER BY n;

CREATE TABLE details AS
SELECT n, min(object) FILTER (role = 'url') AS url,
       list_sort(list(DISTINCT object) FILTER (role = 'ingredient')) AS ingredients,
       list_sort(list(DISTINCT object) FILTER (role = 'broader')) AS broader
FROM facts JOIN concepts ON id = subject WHERE role IN ('url', 'ingredient', 'broader') GROUP BY n ORDER BY n;

CREATE TABLE memberships AS SELECT n, object AS class FROM facts JOIN concepts ON id = subject WHERE role = 'class';

CREATE TABLE subclasses AS
SELECT subject AS child, object AS parent FROM facts
WHERE role = 'relation' AND predicate = 'IS_A' AND EXISTS (FROM memberships);

CREATE TABLE classes AS
SELECT id, coalesce(name, '') AS label
FROM (SELECT class AS id FROM memberships UNION SELECT unnest([child, parent]) FROM subclasses)
LEFT JOIN concepts USING (id);

CREATE TABLE class_types AS FROM (SELECT id AS key, class_type(id, label) AS type FROM classes) WHERE type IS NOT NULL;

CREATE TABLE own_class_types AS
FROM (SELECT id AS key, own_class_type(id, label) AS type FROM classes) WHERE type IS NOT NULL;

-- Of two types, the one that ENTITY_TYPES lists first wins, and any wins over none.
CREATE MACRO precedence(type) AS coalesce(list_position(getvariable('entity_types'), type), 99);
CREATE MACRO best(type) AS coalesce(getvariable('entity_types')[min(precedence(type))], '');
