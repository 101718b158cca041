"""The words that the loader writes into the graph and the linker reads from it."""

STARTER = "starter"
"""The name of the knowledge base that comes built in."""

ENTITY_TYPES = (
    "disorder",  # diseases, symptoms, injuries and findings
    "drug",
    "diagnostic",  # tests and imaging
    "procedure",
    "anatomy",
    "substance",  # chemicals, foods and body substances that are not drugs
    "gene",  # genes and proteins
    "organism",  # pathogens and parasites
    "device",
    "physiology",  # normal functions, such as pregnancy or sleep
    "other",  # a concept of one's own vocabulary that states no type
)
"""Target types. A concept with none (a film, a town) can settle an ambiguity, but is never an entity."""

NAME_KINDS = (
    "preferred",  # the concept's own label
    "synonym",  # an exact synonym, brand or redirect
    "related",  # looser: a label less its bracketed qualifier, a disambiguation title, a broad or narrow synonym
)
"""How a name belongs to a concept, most trusted first."""

QUESTION_TYPES = (
    "information",
    "cause",
    "symptom",
    "diagnosis",
    "treatment",
    "prognosis",
    "susceptibility",
    "complication",
    "find_care",
    "side_effect",
    "interaction",
    "dosage",
    "usage",
    "other",
)
"""What a question can ask."""

TYPE_HUES = dict(zip(ENTITY_TYPES, (6, 152, 212, 272, 38, 182, 312, 88, 242, 336, 58), strict=True))
"""Each type's colour wherever it is drawn, in degrees of hue."""
