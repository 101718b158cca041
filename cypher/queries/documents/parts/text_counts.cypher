// Whether `document` is among the texts that are asked about.
CASE WHEN $every_text THEN true
     ELSE ($collection IS NULL OR document.collection = $collection) AND ($asks IS NULL OR $asks IN document.asks)
          AND all(column IN $columns WHERE document['column.' + column.name] IN column.values) END
