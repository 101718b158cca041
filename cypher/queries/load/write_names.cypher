// Writes a name for each key. Between its bounds, the other lists give each concept that it names, and how.
UNWIND range(0, size($key) - 1) AS k
CREATE (name:Alias:Name:Kbgraph:Name_LOAD {key: $key[k]})
WITH name, k
UNWIND range($bounds[k], $bounds[k + 1] - 1) AS i
MATCH (concept) WHERE id(concept) = $node[i]
CREATE (name)-[:NAMES {text: $text[i], kind: $kind[i], near: $near[i], blocks: $blocks[i]}]->(concept)
