// Each `concept` that `ids` stand for: kinds, members of a class and products. It may change knowledge base twice.
CALL (ids) {
  UNWIND ids AS id
  MATCH (given:Concept_LOADS {id: id})
  CALL (given) { MATCH (given)<-[:IS_A|HAS_ACTION|HAS_INGREDIENT*0..]-(first) RETURN DISTINCT first }
  CALL (first) {
    RETURN first AS second UNION
    MATCH (first)-[:SAME_AS]-(same:Concept_LOADS) WITH DISTINCT same
    MATCH (same)<-[:IS_A|HAS_ACTION|HAS_INGREDIENT*0..]-(second) RETURN DISTINCT second
  }
  WITH DISTINCT second
  CALL (second) {
    RETURN second AS concept UNION
    MATCH (second)-[:SAME_AS]-(same:Concept_LOADS) WITH DISTINCT same
    MATCH (same)<-[:IS_A|HAS_ACTION|HAS_INGREDIENT*0..]-(concept) RETURN DISTINCT concept
  }
  RETURN DISTINCT concept
}
