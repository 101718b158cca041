// Writes concepts from a list for each property, and gives their node ids in order.
UNWIND range(0, size($id) - 1) AS i
CREATE (concept:Concept:Kbgraph:Concept_LOAD:$(coalesce($label[i], []))
        {id: $id[i], kb: $kb, name: $name[i], type: $type[i], semantic_types: $semantic_types[i],
         xrefs: $xrefs[i], main_xrefs: $main_xrefs[i], definition: $definition[i], url: $url[i],
         ingredients: $ingredients[i], broader: $broader[i]})
RETURN collect(id(concept)) AS nodes
