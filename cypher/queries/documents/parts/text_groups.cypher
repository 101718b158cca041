// The texts that are asked about, in `parts`: by group, and by whether they are beside the other concept, if any.
// include documents/parts/texts_beside
CALL (texts_beside) {
  MATCH (document:KbgraphDocument)
  WHERE
    // include documents/parts/text_counts
  WITH document, CASE WHEN $asked.by IS NOT NULL THEN coalesce(document[$asked.by], '') END AS value
  WITH coalesce($asked.months[left(coalesce(value, ''), $date_width)], value) AS name,
       $asked.beside = [] OR document IN texts_beside AS beside, collect(document) AS documents
  WITH name, collect({beside: beside, documents: documents}) AS sides, sum(size(documents)) AS total,
       sum(CASE WHEN beside THEN size(documents) END) AS total_beside
  UNWIND sides AS side
  RETURN collect(side {.*, group: {name: name, total: total, total_beside: total_beside}}) AS parts
}
