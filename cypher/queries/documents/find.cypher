// The saved texts that mention every one of the terms. A term is a list of concept ids.
UNWIND range(0, size($terms) - 1) AS term
WITH term, $terms[term] AS ids
// include documents/parts/narrower
MATCH (concept)<-[mention:MENTIONS]-(document:KbgraphDocument)
WHERE
  // include documents/parts/mention_counts
WITH document, count(DISTINCT term) AS terms, collect(DISTINCT mention) AS mentions
WHERE terms = size($terms) AND
  // include documents/parts/text_counts
WITH document, mentions ORDER BY document.collection, toIntegerOrNull(document.id), document.id, document.key
WITH collect({document: document, mentions: mentions}) AS found
UNWIND found[..coalesce($limit, size(found))] AS one
WITH size(found) AS total, one.document AS document, one.mentions AS mentions
RETURN total, document.key AS key, document.id AS id, document.text AS text, document.collection AS collection,
       [name IN document.columns | [name, document['column.' + name]]] AS columns, document.asks AS asks,
       [mention IN mentions | mention {.*, concept_id: endNode(mention).id, concept_name: endNode(mention).name,
                                       kb: endNode(mention).kb}] AS mentions
