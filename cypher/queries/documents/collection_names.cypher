// The collections' names and tables, without reading their documents.
MATCH (collection:KbgraphCollection)
RETURN collection.name AS name, collection.tables AS tables ORDER BY name
