// Stores the documents that are new or have changed, without the columns and mentions that they had before.
UNWIND $documents AS properties
MERGE (document:KbgraphDocument {key: properties.key})
WITH document, properties WHERE coalesce(document.digest, '') <> properties.digest
CALL (document) { MATCH (document)-[mention:MENTIONS]->(:Concept:Kbgraph) DELETE mention }
FOREACH (name IN document.columns | REMOVE document['column.' + name])
SET document += properties, document:Document:Kbgraph:KbgraphFormat2:KbgraphNoDenial
FOREACH (denial IN CASE WHEN true IN properties.mention_negated THEN [1] END | REMOVE document:KbgraphNoDenial)
