// For each `concept`, the document of every `mention` that counts, and a sample of those mentions.
WHERE document:KbgraphDocument AND
  // include documents/parts/mention_counts
  AND
  // include documents/parts/text_counts
RETURN concept, collect(document) AS documents, collect(mention)[..$sample] AS sample
