// Whether `document` is among the texts that are asked about.
CASE WHEN $every_text THEN true
     ELSE ($asked.collection IS NULL OR document.collection = $asked.collection)
          AND ($asked.asks IS NULL OR $asked.asks IN document.asks)
          AND all(column IN $asked.columns WHERE document[column.property] IN column.values
                  OR any(start IN column.starts WHERE document[column.property] STARTS WITH start)) END
