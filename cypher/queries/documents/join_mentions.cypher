// Joins saved documents to one load's concepts, by the ids that they keep. Each list is read once, not once a mention.
UNWIND $keys AS key
MATCH (document:KbgraphDocument {key: key}) WHERE NOT EXISTS { (document)-[:MENTIONS]->(:Concept_LOAD) }
WITH document, document {.mention_kbs, .mention_concepts, .mention_starts, .mention_ends, .mention_texts,
                         .mention_scores, .mention_topics, .mention_negated, .mention_hypothetical,
                         .mention_experiencers} AS lists
UNWIND [i IN range(0, size(lists.mention_kbs) - 1) WHERE lists.mention_kbs[i] = $kb |
        [lists.mention_concepts[i],
         {negated: lists.mention_negated[i], topic: lists.mention_topics[i], text: lists.mention_texts[i],
          experiencer: lists.mention_experiencers[i], hypothetical: lists.mention_hypothetical[i],
          score: lists.mention_scores[i], start: lists.mention_starts[i], end: lists.mention_ends[i]}]] AS pair
WITH collect([document, pair[0], pair[1]]) AS rows, collect(DISTINCT pair[0]) AS ids
WITH rows, [id IN ids WHERE NOT EXISTS { (:Concept_LOAD {id: id}) }] AS gone
// A concept that was merged into another lives on as an xref of it. Xrefs have no index, so all are sought at once.
WITH rows, COLLECT { UNWIND CASE WHEN gone = [] THEN [] ELSE [gone] END AS wanted
                     MATCH (concept:Concept_LOAD) UNWIND [id IN concept.xrefs WHERE id IN wanted] AS id
                     WITH id, collect(concept.id) AS holders WHERE size(holders) = 1
                     RETURN [id, holders[0]] } AS merged
UNWIND rows AS row
WITH row[0] AS document, coalesce([pair IN merged WHERE pair[0] = row[1]][0][1], row[1]) AS id, row[2] AS properties
MATCH (concept:Concept_LOAD {id: id})
CREATE (document)-[mention:MENTIONS]->(concept) SET mention = properties
