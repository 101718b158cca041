// Each concept `reached` from `start` within its knowledge base.
CALL (start) {
  WITH start WHERE NOT start.id STARTS WITH 'UMLS:'
  MATCH (start)-[:IS_A|HAS_ACTION|HAS_INGREDIENT*0..]->(reached) RETURN DISTINCT reached
  UNION ALL
  // UMLS mixes many hierarchies, and a long path through them leads anywhere. The starter places its own concepts.
  WITH start WHERE start.id STARTS WITH 'UMLS:'
  MATCH (start)-[:IS_A|HAS_ACTION|HAS_INGREDIENT*0..2]->(reached)
  WITH DISTINCT start, reached WHERE reached = start OR NOT EXISTS { (start)-[:SAME_AS]-(:Concept_LOADS {kb: 'starter'}) }
  RETURN reached
}
