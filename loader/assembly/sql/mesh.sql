-- Gathers the names, definition, parents and types of each MeSH record, and adds them to the facts.
CREATE TABLE mesh AS SELECT subject, predicate, object FROM facts WHERE role = 'mesh';

-- A record's preferred concept is the record itself. Its other concepts are narrower or related, as a drug's brands are.
INSERT INTO added_facts
SELECT 'name', record.subject, if(record.predicate = 'preferredConcept', 'synonym', 'related'), label.object
FROM mesh record JOIN mesh concept ON concept.subject = record.object JOIN mesh label ON label.subject = concept.object
WHERE record.predicate IN ('concept', 'preferredConcept') AND concept.predicate IN ('term', 'preferredTerm')
  AND label.predicate IN ('prefLabel', 'altLabel');

INSERT INTO added_facts
SELECT 'definition', record.subject, '', note.object FROM mesh record JOIN mesh note ON note.subject = record.object
WHERE record.predicate = 'preferredConcept' AND note.predicate = 'scopeNote';

CREATE TABLE mesh_trees AS SELECT subject AS id, object[6:] AS tree FROM mesh WHERE predicate = 'treeNumber';

INSERT INTO added_facts
SELECT 'relation', child.id, 'IS_A', parent.id
FROM mesh_trees child JOIN mesh_trees parent ON parent.tree = regexp_extract(child.tree, '^(.*)\.', 1);

CREATE TABLE mesh_types AS
SELECT id, descriptor_types(min(object), string_agg(tree, ' ')) AS tuis
FROM mesh_trees JOIN facts ON subject = id WHERE role = 'name' AND predicate = 'label' GROUP BY id;

INSERT INTO mesh_types
SELECT record.subject, supplement_types(min(record.object), coalesce(max(heading.tuis), ''))
FROM mesh record
LEFT JOIN (FROM mesh WHERE predicate = 'preferredMappedTo') filed USING (subject)
LEFT JOIN mesh_types heading ON heading.id = filed.object
WHERE record.predicate = 'type' AND record.subject NOT IN (SELECT id FROM mesh_types) GROUP BY record.subject;

-- A pharmacological action makes a drug, unless it is known to be another use, such as a solvent's or a poison's.
INSERT INTO mesh_types
SELECT DISTINCT subject, 'T121' FROM mesh LEFT JOIN mesh_types action ON action.id = object
WHERE predicate = 'pharmacologicalAction' AND (action.id IS NULL OR tui_type(coalesce(action.tuis, '')) = 'drug');

INSERT INTO added_facts SELECT 'tui', id, '', unnest(string_split(tuis, ' ')) FROM mesh_types WHERE tuis <> '';
INSERT INTO added_facts SELECT 'type', id, '', '' FROM mesh_types GROUP BY id HAVING max(tuis) = '';

DROP TABLE mesh;
DROP TABLE mesh_trees;
DROP TABLE mesh_types;
