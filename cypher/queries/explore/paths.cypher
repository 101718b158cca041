// Concepts and the paths of one or two steps between them. One with no such path gets its narrowest parent.
UNWIND $ids AS id
MATCH (concept:Concept_LOADS {id: id})
WITH collect(DISTINCT concept) AS concepts UNWIND concepts AS concept
WITH concept,
  COLLECT { UNWIND concepts AS other MATCH path = (concept)--(other) RETURN path } +
  COLLECT { UNWIND concepts AS other MATCH path = (concept)-->(via {kb: concept.kb})--(other)
            WHERE other <> concept AND NOT via IN concepts
            RETURN path ORDER BY COUNT { (via)--() }, via.id, other.id LIMIT 2 } AS between
RETURN concept, between +
  COLLECT { MATCH path = (concept)-[:IS_A]->(parent) WHERE between = []
            RETURN path ORDER BY COUNT { (parent)<-[:IS_A]-() }, parent.id LIMIT 1 } AS paths
