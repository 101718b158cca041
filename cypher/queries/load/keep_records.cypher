// Keeps one piece of a file's records, as Parquet.
CREATE (:Records:Kbgraph {id: $id, piece: $piece, data: $data})
