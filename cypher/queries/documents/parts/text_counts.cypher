// Whether `document` is among the texts that are asked about.
CASE WHEN $every_text THEN true
     ELSE ($asked.collection IS NULL OR document.collection = $asked.collection)
          AND ($asked.asks IS NULL OR $asked.asks IN document.asks)
          AND all(column IN $asked.columns WHERE document[column.property] IN column.values) END
