// The saved documents that mention a knowledge base, and are not joined to this load of it.
MATCH (document:KbgraphDocument)
WHERE $kb IN document.mention_kbs AND NOT EXISTS { (document)-[:MENTIONS]->(:Concept_LOAD) }
RETURN document.key AS key
