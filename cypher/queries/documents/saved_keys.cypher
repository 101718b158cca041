// The keys of the saved documents that these names pick out: an id, a whole key, or its short form.
MATCH (document:KbgraphDocument)
UNWIND [document.id, document.key, left(document.key, $short)] AS name
WITH document, name WHERE name IN $names
RETURN name, document.key AS key
