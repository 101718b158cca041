// Keeps texts' vectors of meaning, unless a text was replaced meanwhile.
UNWIND $vectors AS given
MATCH (document:KbgraphDocument {key: given.key, digest: given.digest})
SET document.vector = given.vector
