// How many documents are saved.
MATCH (document:KbgraphDocument)
RETURN count(document) AS texts
