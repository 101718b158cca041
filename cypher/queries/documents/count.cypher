// For each concept, how many saved texts mention it or something narrower, and how many do so beside another.
CALL () {
  WITH $asked.under AS ids
  // include documents/parts/narrower
  RETURN collect(concept) AS under
}
// include documents/parts/text_groups
// What is narrower or broader than the other concept goes with it by definition.
WITH under, parts, others + COLLECT {
  UNWIND $asked.beside AS id MATCH (concept:Concept_LOADS {id: id})
  // include documents/parts/broader
  RETURN broad
} AS trivial
CALL (parts, under) {
  // include documents/parts/usages
  WITH concept, collect(usage) AS usages, sum(CASE WHEN usage.part.beside THEN size(usage.documents) END) AS mentions
  WHERE concept:Concept_LOADS AND (under = [] OR concept IN under)
  RETURN concept, usages, mentions
}
// include documents/parts/named
// include documents/parts/broader
WITH * WHERE (under = [] OR broad IN under) AND NOT broad IN trivial
// Each sort follows an aggregation, as Neo4j would count the lists of all texts against its memory for every row.
WITH broad AS row, collect(usages) AS usages, sum(mentions) AS mentions,
     max(broad IN named OR (under <> [] AND broad.id IN $asked.under)) AS has_row
WHERE has_row AND mentions > 0 AND ($asked.types = [] OR row.type IN $asked.types)
WITH row, usages, mentions ORDER BY mentions DESC
WITH collect({row: row, usages: usages, mentions: mentions}) AS candidates
// A row has no more texts than mentions. So once the first rows are counted, most of the others cannot catch up.
WITH candidates[..$limit] AS uncounted, candidates[$limit..] AS rest
// include documents/parts/tally
WITH counted AS first, [one IN rest WHERE one.mentions >= fewest] AS uncounted,
     1 + reduce(sum = 0, one IN counted | sum + one.mentions) / $sample AS step
// include documents/parts/tally
UNWIND first + counted AS one
WITH one.row AS row, step, collect(one)[0] AS one ORDER BY one.texts DESC, row.name, row.id LIMIT $limit
WITH row, one, CASE WHEN one.mentions < step * $least_sample THEN 1 + one.mentions / $least_sample ELSE step END AS step
// include documents/parts/forms
RETURN row.id AS concept_id, row.name AS concept_name, row.kb AS kb, row.type AS type, one.texts AS texts, forms,
       coalesce(row.xrefs, []) AS codes, one.groups AS groups
