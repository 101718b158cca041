// Registers a load before it writes anything, so that a sweep can find it, with its Semantic Network if it has one.
CREATE (:Load:Kbgraph {id: $id, kb: $kb, types: $types, type_names: $type_names,
                       subjects: [row IN $network | row[0]], predicates: [row IN $network | row[1]],
                       objects: [row IN $network | row[2]]})
