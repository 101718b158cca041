// The node ids of semantic types, given as [TUI, name]. All knowledge bases share these nodes.
UNWIND $types AS row
MERGE (type:SemanticType:Kbgraph {id: row[0]}) ON CREATE SET type.name = row[1]
RETURN type.id, id(type)
