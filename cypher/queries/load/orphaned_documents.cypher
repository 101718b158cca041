// How many saved documents mention a concept that this load of its knowledge base lacks.
MATCH (document:KbgraphDocument)
WHERE size([kb IN document.mention_kbs WHERE kb = $kb]) > COUNT { (document)-[:MENTIONS]->(:Concept_LOAD) }
RETURN count(*) AS documents
