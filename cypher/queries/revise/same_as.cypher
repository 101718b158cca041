// Each SAME_AS of a load: the id of its own concept, and the node id of the other.
MATCH (concept:Concept_LOAD)-[:SAME_AS]-(twin)
RETURN concept.id AS id, id(twin) AS twin
