// Takes from these concepts their names and the relations that they state. A name that names nothing else goes too.
MATCH (concept:Concept_LOAD) WHERE concept.id IN $ids
CALL (concept) { MATCH (concept)-[relation:!SAME_AS]->(:Concept_LOAD|(SemanticType&Kbgraph)) DELETE relation }
MATCH (concept)<-[names:NAMES]-(name:Name_LOAD)
DELETE names
WITH DISTINCT name WHERE NOT EXISTS { (name)-[:NAMES]->() }
DETACH DELETE name
