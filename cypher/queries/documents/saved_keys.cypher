// The saved documents that these names pick out (an id, a whole key or its short form), or with null all of them.
MATCH (document:KbgraphDocument)
WITH document, coalesce(document.collection, $earlier) AS collection
WHERE $collection IS NULL OR collection = $collection
UNWIND CASE WHEN $names IS NULL THEN [null]
            ELSE [name IN [document.id, document.key, left(document.key, $short)] WHERE name IN $names] END AS name
RETURN name, collection, document.key AS key
