// Each `broad` concept that stands for `concept`. This is the reverse of narrower.cypher.
CALL (concept) {
  MATCH (concept)-[:IS_A|HAS_ACTION|HAS_INGREDIENT*0..]->(broad) RETURN DISTINCT broad
  UNION
  WITH concept WHERE $several_kbs
  CALL (concept) { MATCH (concept)-[:IS_A|HAS_ACTION|HAS_INGREDIENT*0..]->(first) RETURN DISTINCT first }
  MATCH (first)-[:SAME_AS]-(same:Concept_LOADS) WITH DISTINCT same
  MATCH (same)-[:IS_A|HAS_ACTION|HAS_INGREDIENT*0..]->(second) WITH DISTINCT second
  CALL (second) {
    RETURN second AS broad UNION
    MATCH (second)-[:SAME_AS]-(same:Concept_LOADS) WITH DISTINCT same
    MATCH (same)-[:IS_A|HAS_ACTION|HAS_INGREDIENT*0..]->(broad) RETURN DISTINCT broad
  }
  RETURN broad
}
