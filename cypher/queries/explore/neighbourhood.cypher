// A concept and its neighbours, up to a limit for each relation and direction.
UNWIND $ids AS id
MATCH (concept:Concept_LOADS {id: id})
OPTIONAL MATCH path = (concept)-[step]-(other:Concept_LOADS)
WITH concept, step, path ORDER BY other.name, other.id
RETURN concept, type(step) AS relation, startNode(step) = concept AS outgoing,
       count(path) AS total, collect(path)[..$limit] AS paths
ORDER BY concept.kb, concept.id, outgoing DESC, relation
