// The names of the saved columns.
MATCH (document:KbgraphDocument) WHERE $collection IS NULL OR document.collection = $collection
UNWIND document.columns AS name
RETURN DISTINCT name ORDER BY name LIMIT 20
