// Deletes the saved documents that have these keys.
UNWIND $keys AS key
MATCH (document:KbgraphDocument {key: key})
DETACH DELETE document
