// Every saved document, by id.
MATCH (document:KbgraphDocument)
WITH document ORDER BY document.id, document.key
RETURN document.key AS key, document.id AS id, document.text AS text
