// The saved texts that mention every one of the terms. A term is a list of concept ids.
UNWIND $asked.terms AS ids
// include documents/parts/narrower
MATCH (concept)<-[mention:MENTIONS]-(document)
WHERE
  // include documents/parts/mention_counts
WITH document, collect(mention) AS mentions, count(DISTINCT ids) AS terms
WHERE terms = size($asked.terms) AND document:KbgraphDocument AND
  // include documents/parts/text_counts
WITH document, mentions, document.id AS id
ORDER BY document.collection, toIntegerOrNull(id), id, document
WITH collect([document, mentions]) AS found
UNWIND found[..$limit] AS one
WITH size(found) AS total, one[0] AS document, one[1] AS mentions
RETURN total, document.key AS key, document.id AS id, document.text AS text, document.collection AS collection,
       [name IN document.columns | [name, document['column.' + name]]] AS columns, document.asks AS asks, COLLECT {
         UNWIND mentions AS mention WITH DISTINCT mention WITH mention, endNode(mention) AS concept
         RETURN mention {.*, concept_id: concept.id, concept_name: concept.name, kb: concept.kb}
       } AS mentions
