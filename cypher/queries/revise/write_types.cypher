// Gives concepts their semantic types, from rows of a concept's id, a TUI and that type's name.
UNWIND $rows AS row
MERGE (type:SemanticType:Kbgraph {id: row[1]}) ON CREATE SET type.name = row[2]
WITH type, row
MATCH (concept:Concept_LOAD {id: row[0]})
CREATE (concept)-[:HAS_TYPE]->(type)
