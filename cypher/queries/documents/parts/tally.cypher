// The rows that were `uncounted`, now `counted`: each with its distinct texts, in all and by group.
CALL (uncounted) {
  UNWIND uncounted AS one
  CALL (one) {
    UNWIND one.usages AS usages UNWIND usages AS usage
    WITH usage.part AS part, collect(usage.documents) AS lists
    CALL (lists) { UNWIND lists AS list UNWIND list AS document RETURN count(DISTINCT document) AS texts }
    WITH part.group AS group, sum(CASE WHEN part.beside THEN texts END) AS texts, sum(texts) AS texts_overall
    WHERE texts > 0
    RETURN collect(group {.*, texts, texts_overall}) AS groups, sum(texts) AS texts
  }
  RETURN collect(one {.row, .usages, .mentions, groups, texts}) AS counted, min(texts) AS fewest
}
