// Each `concept` that `ids` stand for: kinds, members of a class and products. It may change knowledge base twice.
CALL (ids) {
  UNWIND ids AS id
  MATCH (start:Concept_LOADS {id: id})
  // include documents/parts/downward
  WITH collect(DISTINCT reached) AS own
  CALL (own) {
    UNWIND own AS first
    MATCH (first)-[:SAME_AS]-(start:Concept_LOADS) WITH DISTINCT start
    // include documents/parts/downward
    RETURN collect(DISTINCT reached) AS across
  }
  CALL (across) {
    UNWIND across AS second
    MATCH (second)-[:SAME_AS]-(start:Concept_LOADS) WITH DISTINCT start
    // include documents/parts/downward
    RETURN collect(DISTINCT reached) AS further
  }
  UNWIND own + across + further AS concept
  RETURN DISTINCT concept
}
