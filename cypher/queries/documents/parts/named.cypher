// The concepts that get a row as `concept` is mentioned: it and its ingredients. Of twins in other knowledge bases, one.
CALL (concept) {
  MATCH (concept)-[:HAS_INGREDIENT*0..1]->(named)
  RETURN collect(CASE WHEN NOT $several_kbs THEN named ELSE head(COLLECT {
    MATCH (named)-[:SAME_AS*0..1]-(twin:Concept_LOADS) RETURN twin ORDER BY twin.kb <> 'starter', twin.kb, twin.id
  }) END) AS named
}
