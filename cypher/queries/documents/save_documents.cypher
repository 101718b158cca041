// Store documents, each once, without the mentions that an earlier save gave them.
UNWIND $documents AS properties
MERGE (document:KbgraphDocument {key: properties.key})
SET document += properties, document:Document:Kbgraph
WITH document
MATCH (document)-[mention:MENTIONS]->(:Concept:Kbgraph)
DELETE mention
