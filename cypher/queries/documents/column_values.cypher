// The distinct beginnings of a column's values.
MATCH (document:KbgraphDocument)
WHERE document[$property] <> '' AND ($collection IS NULL OR document.collection = $collection)
RETURN DISTINCT left(document[$property], $width) AS value
