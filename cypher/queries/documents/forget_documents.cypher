// Deletes the saved documents that have these keys, or with null all of them.
MATCH (document:KbgraphDocument) WHERE $keys IS NULL OR document.key IN $keys
CALL (document) { DETACH DELETE document } IN TRANSACTIONS OF 1000 ROWS
RETURN count(*) AS deleted
