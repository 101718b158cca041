// For each of these ids, the one concept of a load that has it as an xref or, if several do, as a main xref.
MATCH (concept:Concept_LOAD)
UNWIND concept.xrefs AS id
WITH id, concept WHERE id IN $ids AND EXISTS { (concept)<-[names:NAMES]-() WHERE names.blocks IS NULL }
WITH id, collect(concept) AS holders
WITH id, [concept IN holders WHERE size(holders) = 1 OR id IN concept.main_xrefs] AS concepts WHERE size(concepts) = 1
RETURN id, properties(concepts[0]) AS concept
