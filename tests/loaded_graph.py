"""Writes files, loads them, and reads back from Neo4j what the loader wrote."""

from kbgraph.cypher.catalogue import knowledge_bases
from kbgraph.loader import loading

PREFIXES = """\
@prefix dbr: <http://dbpedia.org/resource/> .
@prefix dbo: <http://dbpedia.org/ontology/> .
@prefix dbp: <http://dbpedia.org/property/> .
@prefix yago: <http://dbpedia.org/class/yago/> .
@prefix umbel: <http://umbel.org/umbel/rc/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix dct: <http://purl.org/dc/terms/> .
@prefix obo: <http://purl.obolibrary.org/obo/> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
@prefix ex: <http://example.org/> .
"""


def label(title, text=None):
    """One line of DBpedia's file of labels."""
    return (
        f'<http://dbpedia.org/resource/{title}> <http://www.w3.org/2000/01/rdf-schema#label> "{text or title}"@en .\n'
    )


def atom(
    cui, text, status="P", language="ENG", vocabulary="MSH", code="NOCODE", suppress="N", form="PF", preferred="Y"
):
    """One row of MRCONSO.RRF."""
    return f"{cui}|{language}|{status}|L1|{form}|S1|{preferred}|A1||||{vocabulary}|PT|{code}|{text}|0|{suppress}||\n"


class Library:
    def __init__(self, graph, folder):
        self.graph = graph
        self.folder = folder

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def turtle(self, name, statements):
        return self.write(name, PREFIXES + statements)

    def load(self, *sources, **options):
        (report,) = loading.load(self.graph, sources, **options)
        return report

    def records(self, name, records, **options):
        return loading.load_records(self.graph, name, records, version="1", licence="CC0", **options)

    def query(self, text, **parameters):
        return [tuple(row) for row in self.graph.driver.execute_query(text, parameters).records]

    def loads(self):
        return {kb.name: kb.load for kb in knowledge_bases(self.graph)}

    def concepts(self, name):
        """Each concept's properties, by id."""
        rows = self.query(f"MATCH (c:Concept_{self.loads()[name]}) RETURN c.id, properties(c)")
        assert len(dict(rows)) == len(rows)
        return dict(rows)

    def names(self, name, id=None):
        """The (concept, text, kind) of every name, or the kind of each text of one concept."""
        rows = self.query(f"MATCH (:Name_{self.loads()[name]})-[n:NAMES]->(c) RETURN c.id, n.text, n.kind")
        assert len(set(rows)) == len(rows)
        return {text: kind for concept, text, kind in rows if concept == id} if id else set(rows)

    def relations(self, name):
        load = self.loads()[name]
        return sorted(self.query(f"MATCH (a:Concept_{load})-[r]->(b:Concept_{load}) RETURN a.id, type(r), b.id"))

    def content(self, name):
        return self.concepts(name), self.names(name), self.relations(name)

    def same_as(self):
        return sorted(self.query("MATCH (a)-[:SAME_AS]->(b) RETURN a.id, b.id"))

    def debris(self):
        """Loads, indices and kept records that belong to no knowledge base in use."""
        loads = set(self.loads().values())
        labels = self.query("MATCH (n:Kbgraph) UNWIND labels(n) AS label RETURN DISTINCT label")
        names = [name for (name,) in labels + self.query("SHOW INDEXES YIELD name")]
        owned = [name for name in names if name.startswith(("Concept_", "Name_", "ids_", "keys_", "names_"))]
        records = self.query(
            "MATCH (r:Records) WHERE NOT EXISTS { MATCH (kb:KnowledgeBase) WHERE r.id IN kb.records } RETURN r.id"
        )
        return [name for name in owned if name.partition("_")[2] not in loads] + records
