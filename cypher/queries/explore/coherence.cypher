// Why concepts cohere: the relations between them, and those between their semantic types.
UNWIND $ids AS id
MATCH (concept:Concept_LOADS {id: id})
WITH concept.kb AS kb, collect(DISTINCT concept) AS concepts
UNWIND concepts AS subject UNWIND [other IN concepts WHERE other <> subject] AS object
RETURN subject, object,
  COLLECT { MATCH path = (subject)-->(object) RETURN path } AS triples,
  COLLECT { MATCH path = (subject)-[:HAS_TYPE]->()-[:!ISA]->(:SemanticType)<-[:HAS_TYPE]-(object)
            RETURN path } AS by_type
