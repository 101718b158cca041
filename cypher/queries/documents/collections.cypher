// The collections, each with its number of documents. Those of format 1 have none yet, and count as $earlier.
MATCH (document:KbgraphDocument)
WITH coalesce(document.collection, $earlier) AS name, count(*) AS texts
OPTIONAL MATCH (collection:KbgraphCollection {name: name})
RETURN name, texts, coalesce(collection.tables, []) AS tables ORDER BY name
