-- What only a user's tables have: concepts that no plain name makes, and names that block or need a word nearby.
INSERT INTO concepts
SELECT (SELECT count(*) FROM concepts) + row_number() OVER (ORDER BY subject) - 1, subject, min(object)
FROM facts ANTI JOIN concepts ON id = subject
WHERE role = 'placeholder' AND NOT too_long(subject, object) GROUP BY subject;

ALTER TABLE names ADD COLUMN near TEXT[];
ALTER TABLE names ADD COLUMN blocks BOOLEAN;

-- Rows that give one concept the same name for the same action are one rule, which applies wherever any of them does.
INSERT INTO names
WITH written_rules AS (
    SELECT n, name, name_key(object) AS key, trim(regexp_replace(object, '\p{Cc}+', ' ', 'g')) AS text,
           split_part(predicate, '|', 1) = 'block' AS blocks, string_split(predicate, '|')[2:] AS words
    FROM facts JOIN concepts ON id = subject WHERE role = 'rule' AND NOT too_long(id, object)
), rules AS (
    SELECT n, key, blocks, max(text) AS text, bool_or(text = name) AS preferred,
           list_sort(list_distinct(list(name_key(coalesce(word, ''))))) AS near
    FROM (SELECT *, unnest(if(words = [], [NULL], words)) AS word FROM written_rules)
    WHERE key <> '' GROUP BY n, key, blocks, text = upper(text)
)
SELECT n, key, text, if(preferred, 'preferred', 'synonym'), if(list_contains(near, ''), NULL, near), nullif(blocks, false)
FROM rules
WHERE blocks OR NOT EXISTS (
    FROM names plain
    WHERE plain.n = rules.n AND plain.key = rules.key AND plain.kind <> 'related'
      AND (plain.text = upper(plain.text)) = (rules.text = upper(rules.text))
);
