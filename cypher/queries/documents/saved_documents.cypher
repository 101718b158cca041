// The saved documents of one collection, or with null of all. Those of format 1 have none yet, and count as $earlier.
MATCH (document:KbgraphDocument)
WITH document, coalesce(document.collection, $earlier) AS collection
WHERE $collection IS NULL OR collection = $collection
WITH document, collection ORDER BY collection, toIntegerOrNull(document.id), document.id, document.key
RETURN document {.*, collection, vector: null} AS document
