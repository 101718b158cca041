// A sample of a knowledge base: a well-connected concept, a disorder if there is one, and its neighbours.
MATCH (concept:Concept_LOAD) WITH concept LIMIT 20000
WITH concept ORDER BY concept:Disorder DESC, COUNT { (concept)-->() } * COUNT { (concept)<--() } DESC LIMIT 1
OPTIONAL MATCH path = (concept)-[step]-(:Concept_LOAD)
RETURN concept, type(step) AS relation, collect(path)[..$limit] AS paths
