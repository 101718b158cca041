// Each `broad` concept that stands for `concept`. This is the reverse of narrower.cypher.
CALL (concept) {
  WITH concept AS start
  // include documents/parts/upward
  WITH collect(reached) AS own
  CALL (own) {
    UNWIND CASE WHEN $several_kbs THEN own ELSE [] END AS first
    MATCH (first)-[:SAME_AS]-(start:Concept_LOADS) WITH DISTINCT start
    // include documents/parts/upward
    RETURN collect(DISTINCT reached) AS across
  }
  CALL (across) {
    UNWIND across AS second
    MATCH (second)-[:SAME_AS]-(start:Concept_LOADS) WITH DISTINCT start
    // include documents/parts/upward
    RETURN collect(reached) AS further
  }
  UNWIND own + across + further AS broad
  RETURN DISTINCT broad
}
