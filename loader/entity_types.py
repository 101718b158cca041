"""What classes, ids and names say about a concept's target type. `sql/types.sql` weighs these against each other.

Each function gives one of `ENTITY_TYPES`, the empty string for "not medical", or None if it cannot tell.
"""

import re

from kbgraph.common.normalise import name_key
from kbgraph.loader.identifiers import local_words


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {word: type for type, words in rows.items() for word in words.split()}


# DBpedia's own subclasses are listed, so that its types are right without the ontology file.
_CLASSES = _table({
    "disorder": "dbo:Disease umbel-rc:AilmentCondition yago:Symptom114299637 yago:IllHealth114052046 wd:Q12136 "
    "schema:MedicalCondition schema:MedicalSignOrSymptom schema:MedicalSymptom schema:MedicalSign "
    "HP:0000118 MP:0000001 SYMP:0000462 NCIT:C7057",
    "drug": "dbo:Drug dbo:CombinationDrug dbo:MonoclonalAntibody dbo:Vaccine umbel-rc:DrugProduct "
    "yago:Medicine103740161 wd:Q12140 schema:Drug NCIT:C1909",
    "diagnostic": "yago:DiagnosticTest105739043 schema:MedicalTest schema:DiagnosticProcedure",
    "procedure": "yago:MedicalProcedure101024392 schema:MedicalProcedure schema:MedicalTherapy "
    "schema:SurgicalProcedure schema:TherapeuticProcedure MAXO:0000001",
    "anatomy": "dbo:AnatomicalStructure dbo:Artery dbo:BloodVessel dbo:Bone dbo:Brain dbo:Embryology dbo:Ligament "
    "dbo:Lymph dbo:Muscle dbo:Nerve dbo:Vein umbel-rc:AnimalBodyPart yago:BodyPart105220461 schema:AnatomicalStructure",
    "substance": "dbo:ChemicalSubstance dbo:ChemicalCompound dbo:ChemicalElement dbo:Biomolecule dbo:Hormone dbo:Lipid "
    "dbo:Polysaccharide",
    "gene": "dbo:Protein dbo:Enzyme dbo:Gene dbo:HumanGene dbo:MouseGene",
    "organism": "dbo:Bacteria yago:Virus101328702",
    "device": "schema:MedicalDevice",
    # Under a medical class, or named like one: statistics, rocks, civil disorder and a branch of science.
    "": "dbo:VaccinationStatistics dbo:Mineral yago:Disorder113972797 yago:Pathology106060845",
})  # fmt: skip
_ONTOLOGIES = _table({"disorder": "DOID MONDO", "anatomy": "UBERON FMA CL", "substance": "CHEBI", "gene": "PR HGNC"})
_ENCYCLOPEDIC = ("dbo:", "yago:", "umbel-rc:", "schema:", "foaf:", "wd:")
_UNDECIDED = {"dbo:Species", "dbo:Eukaryote", "dbo:Fungus", "dbo:TopicalConcept", "schema:Thing", "schema:DefinedTerm"}

_DISEASE_HEADS = ("disorder", "disease", "syndrome", "illness", "pathology")
_HEADS = _table({
    "disorder": " ".join(_DISEASE_HEADS) + " symptom condition infection injury cancer tumor pain ache deficiency "
    "allergy abnormality ailment finding diagnosis",
    "drug": "drug medicine medication vaccine antibiotic pharmaceutical",
    "diagnostic": "diagnostic test scan imaging biopsy assay",
    "procedure": "procedure surgery therapy treatment operation transplant",
    "anatomy": "anatomy organ bone muscle nerve artery vein gland tissue",
    "substance": "substance chemical compound food",
    "gene": "gene protein enzyme",
    "organism": "organism pathogen virus bacterium parasite",
    "device": "device implant",
    "physiology": "physiology",
})  # fmt: skip
_ENDINGS = _table({"disorder": "itis emia algia pathy", "procedure": "ectomy otomy plasty"})
_EVERYDAY = {"film", "movie", "band", "album", "song", "book", "game", "town", "city", "country", "place", "person"}
_EVERYDAY |= {"company", "organization", "organisation", "team"}
# In "films about mental illness" and "deaths from heart disease", the noun that counts stands before these.
_MODIFIER = re.compile(r" (?:about|with|without|from|of|in|on|for|by|to|due|against|caused|causing|affecting|who) .*")


def _head(name: str) -> str:
    return _MODIFIER.sub("", name_key(name.partition(" (")[0])).rstrip("0123456789 ").rpartition(" ")[2]


def id_type(id: str) -> str | None:
    """The type of a well-known class, or of a term of an ontology that is all of one type."""
    return _CLASSES.get(id, _ONTOLOGIES.get(id.partition(":")[0]))


def class_type(id: str, label: str) -> str | None:
    """The type of an encyclopedia's class. Only words for diseases count in its name, as a "test" may be nuclear."""
    if (known := id_type(id)) is not None:
        return known
    return "disorder" if _head(label or " ".join(local_words(id))) in _DISEASE_HEADS else None


def own_class_type(id: str, label: str) -> str | None:
    """The type of a class of a user's vocabulary, whose name can be taken in its medical sense."""
    name = label or " ".join(local_words(id))
    return None if id.startswith(_ENCYCLOPEDIC) else "" if _head(name) in _EVERYDAY else name_type(name)


def is_general_class(id: str) -> bool:
    """Whether this class alone decides its members' type, medical or not. YAGO's classes are too loose for that."""
    return id.startswith(("dbo:", "schema:", "foaf:")) and id not in _UNDECIDED


def name_type(name: str) -> str | None:
    """The type that the head noun of a name suggests, for a term or heading of a user's vocabulary."""
    head = _head(name)
    return _HEADS.get(head) or next((type for ending, type in _ENDINGS.items() if head.endswith(ending)), None)
