// What the graph states between a concept (or what is narrower, or an ingredient) and each of these others.
WITH $asked.beside AS ids
// include documents/parts/narrower
// What a member of a class treats says nothing about the texts if nobody mentions that member.
WITH concept WHERE EXISTS {
  MATCH (concept)-[:SAME_AS*0..1]-(same)
  WHERE same.id IN $asked.beside OR EXISTS { (same)<-[:HAS_INGREDIENT*0..1]-()<-[:MENTIONS]-() }
}
MATCH (concept)-[:HAS_INGREDIENT*0..1]->(one) WHERE one = concept OR concept.id IN $asked.beside
WITH DISTINCT one
MATCH (one)-[relation:!MENTIONS&!SAME_AS]-(other:Concept_LOADS)
MATCH (other)<-[:HAS_INGREDIENT*0..1]-()-[:SAME_AS*0..1]-(row:Concept_LOADS) WHERE row.id IN $asked.rows
RETURN DISTINCT row.id AS row, startNode(relation).name AS subject, type(relation) AS relation,
       endNode(relation).name AS object, relation.source AS source
ORDER BY relation, subject, object
