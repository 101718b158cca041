// A concept and its neighbours, up to a limit for each relation and direction.
MATCH (kb:KnowledgeBase:Kbgraph) WITH collect('Concept_' + kb.load) AS loads
UNWIND loads AS load UNWIND $ids AS id
MATCH (concept:Concept:$(load) {id: id})
OPTIONAL MATCH path = (concept)-[step]-(other:Concept) WHERE any(label IN labels(other) WHERE label IN loads)
WITH concept, step, path ORDER BY other.name, other.id
RETURN concept, type(step) AS relation, startNode(step) = concept AS outgoing,
       count(path) AS total, collect(path)[..$limit] AS paths
ORDER BY concept.kb, concept.id, outgoing DESC, relation
