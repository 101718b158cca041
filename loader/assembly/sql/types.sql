-- Types from what the files state, surest first. The empty type means "not medical", and is as final as any.
CREATE TABLE types AS
SELECT n AS key, best(object) AS type FROM facts JOIN concepts ON id = subject WHERE role = 'type' GROUP BY n;

CREATE VIEW untyped AS FROM concepts ANTI JOIN types ON key = n;

INSERT INTO types
SELECT n, tui_type(string_agg(tui, ' ')) FROM tuis ANTI JOIN types ON key = n GROUP BY n;

-- DBpedia's own class settles it: a band stays a band, whichever YAGO classes it has.
INSERT INTO types
WITH general AS (
    SELECT class, coalesce(type, '') AS type
    FROM (SELECT DISTINCT class FROM memberships) LEFT JOIN class_types ON key = class
    WHERE is_general_class(class)
)
SELECT n, best(type) FROM memberships JOIN general USING (class) ANTI JOIN types ON key = n GROUP BY n;

INSERT INTO types
SELECT n, best(type) FROM memberships JOIN class_types ON key = class SEMI JOIN untyped USING (n) GROUP BY n;

CREATE VIEW own_untyped AS FROM untyped WHERE NOT regexp_matches(id, getvariable('published'));

INSERT INTO types FROM (SELECT n, id_type(id) AS type FROM own_untyped) WHERE type IS NOT NULL;

INSERT INTO types
SELECT n, best(type) FROM memberships JOIN own_class_types ON key = class SEMI JOIN own_untyped USING (n) GROUP BY n;

CREATE TABLE parents AS
SELECT subject AS child, object AS parent FROM relations SEMI JOIN own_untyped ON n = subject WHERE predicate = 'IS_A';
