// Joins concepts to their twins, given rows of a concept's id, its twin's node id, and whether it points at the twin.
UNWIND $rows AS row
MATCH (concept:Concept_LOAD {id: row[0]})
MATCH (twin) WHERE id(twin) = row[1]
WITH CASE WHEN row[2] THEN [concept, twin] ELSE [twin, concept] END AS ends
WITH ends[0] AS subject, ends[1] AS object
CREATE (subject)-[:SAME_AS]->(object)
