// A sample of each knowledge base: a well-connected concept, a disorder if there is one, and its neighbours.
MATCH (kb:KnowledgeBase:Kbgraph)
CALL (kb) {
  MATCH (concept:Concept:$('Concept_' + kb.load)) WITH concept LIMIT 20000
  RETURN concept ORDER BY concept:Disorder DESC, COUNT { (concept)-->() } * COUNT { (concept)<--() } DESC LIMIT 1
}
OPTIONAL MATCH path = (concept)-[step]-(:Concept {kb: kb.name})
RETURN concept, type(step) AS relation, collect(path)[..$limit] AS paths
