// Each SAME_AS of a load: the id of its own concept, and the element id of the other.
MATCH (concept:Concept_LOAD)-[:SAME_AS]-(twin)
RETURN concept.id AS id, elementId(twin) AS twin
