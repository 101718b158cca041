// Names concepts, from lists of the names' keys, texts and kinds, and the concepts' ids.
UNWIND range(0, size($key) - 1) AS i
MERGE (name:Name_LOAD {key: $key[i]}) ON CREATE SET name:Alias:Name:Kbgraph
WITH name, i
MATCH (concept:Concept_LOAD {id: $id[i]})
CREATE (name)-[:NAMES {text: $text[i], kind: $kind[i]}]->(concept)
