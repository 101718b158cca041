// The pieces of a file's records, in any order.
MATCH (records:Records:Kbgraph {id: $id})
RETURN records.piece, records.data
