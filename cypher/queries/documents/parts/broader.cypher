// Each `broad` concept that stands for `concept`. This is the reverse of narrower.cypher.
CALL (concept) {
  CALL (concept) { MATCH (concept)-[:IS_A|HAS_ACTION|HAS_INGREDIENT*0..]->(first) RETURN DISTINCT first }
  CALL (first) {
    RETURN first AS second UNION
    MATCH (first)-[:SAME_AS]-(same:Concept_LOADS) WITH DISTINCT same
    MATCH (same)-[:IS_A|HAS_ACTION|HAS_INGREDIENT*0..]->(second) RETURN DISTINCT second
  }
  WITH DISTINCT second
  CALL (second) {
    RETURN second AS broad UNION
    MATCH (second)-[:SAME_AS]-(same:Concept_LOADS) WITH DISTINCT same
    MATCH (same)-[:IS_A|HAS_ACTION|HAS_INGREDIENT*0..]->(broad) RETURN DISTINCT broad
  }
  RETURN DISTINCT broad
}
