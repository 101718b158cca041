// How many concepts a load has. The server keeps this count.
MATCH (concept:Concept_LOAD)
RETURN count(concept) AS concepts
