"""Reads the questions whose types are known, and the sentences that ask nothing."""

import csv
import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from xml.etree import ElementTree

import xxhash
from context_model.written import read_descriptions

from kbgraph.classifier.corpora import read_corpus
from kbgraph.classifier.corpora.stand_off import LABELS
from kbgraph.classifier.corpora.tasks import Part

# GARD's other types (OtherEffect, Anatomy, NotDisease and Other) match none of ours.
_GARD_TYPES = {
    "Information": "information",
    "Cause": "cause",
    "Manifestation": "symptom",
    "Diagnosis": "diagnosis",
    "Management": "treatment",
    "Prognosis": "prognosis",
    "Susceptibility": "susceptibility",
    "Complication": "complication",
    "PersonOrg": "find_care",
}
_MEDICATION_TYPES = {
    "information": (
        "information|indication|appearance|action|ingredient|action/time|comparison|brand names|manufacturer"
    ),
    "treatment": "alternatives|action/effectiveness",
    "side_effect": "side effects|stopping/side effects|side effects/time|time/side effects",
    "interaction": "interaction|contraindication|combination",
    "dosage": "dose|overdose|dose/time",
    "usage": "usage|usage/time|usage/duration|stopping/tapering|storage and disposal|forget a dose",
    "other": "not_drug_question|other_drug_question|pronounce name",
}
_TEST_PERCENT = 30
_TOLD_STEP = 6  # every sixth description is enough, as they are many and alike
_CONDITIONS = "this condition", "lupus", "the disease", "psoriasis", "this syndrome", "gout", "this disorder"


@dataclass(frozen=True, slots=True)
class Question:
    """`asks` is empty for a text that asks nothing. All that comes from one request is in the test part, or none."""

    source: str
    text: str
    asks: tuple[str, ...]
    is_test: bool
    is_one_sentence: bool = True

    @property
    def weight(self) -> float:
        """NLM's labels of single questions set the convention, and are few."""
        return 2.0 if self.is_one_sentence and self.source.startswith(("GARD", "MedicationQA")) else 1.0


def _is_test(id_: str) -> bool:
    return xxhash.xxh3_64_intdigest(id_.encode()) % 100 < _TEST_PERCENT


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _records(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(map(json.loads, file))


def _gard(path: Path) -> Iterator[Question]:
    for request in ElementTree.parse(path).iter("Request"):
        text, is_test = request.findtext("Text", ""), _is_test(request.attrib["docID"])
        background, all_types = text, []
        for question in request.iter("Question"):
            start = int(question.attrib["start"])
            sentence = text[start : start + int(question.attrib["len"])]
            background = background.replace(sentence, "")
            parts = [(part.text or "", _GARD_TYPES.get(part.attrib["qt"], "")) for part in question.iter("SubQuestion")]
            all_types += [type_ for _, type_ in parts]
            if len(parts) == 1 and parts[0][1]:
                yield Question("GARD, single questions", sentence, (parts[0][1],), is_test)
            else:
                yield from (
                    Question("GARD, split questions", part, (type_,), is_test) for part, type_ in parts if type_
                )
        if background.strip():
            yield Question("GARD, background", background, (), is_test, is_one_sentence=False)
        if (background.strip() or len(all_types) > 1) and all_types and all(all_types):
            yield Question(
                "GARD, whole requests", text, tuple(dict.fromkeys(all_types)), is_test, is_one_sentence=False
            )


def _medication_questions(path: Path) -> Iterator[Question]:
    types = {name: type_ for type_, names in _MEDICATION_TYPES.items() for name in names.split("|")}
    for text, name in {row["Question"]: row["Question Type"].strip().lower() for row in _rows(path)}.items():
        if name in types:
            yield Question("MedicationQA", text, (types[name],), _is_test(text))


def _model_labelled(corpora: Path) -> Iterator[Question]:
    letters = {row["File"].strip(): row for row in _rows(corpora / "meqsum/meqsum.csv")}
    posts = {record["id"]: record["text"] for record in _records(corpora / "unlabelled/questions.jsonl")}
    lines = (LABELS / "asks.tsv").read_text(encoding="utf-8").splitlines()
    for row in csv.DictReader(lines, delimiter="\t"):
        asks, is_test = tuple(row["asks"].split()), row["part"] == "test"
        if row["corpus"] == "meqsum":
            yield Question("MeQSum, unedited", letters[row["id"]]["CHQ"], asks, is_test, is_one_sentence=False)
            yield Question("MeQSum, summaries", letters[row["id"]]["Summary"], asks, is_test)
        else:
            yield Question("Forum and K-QA questions", posts[row["id"]], asks, is_test, is_one_sentence=False)


def _reviews(path: Path) -> Iterator[Question]:
    """Patients' reviews tell and do not ask."""
    for record in _records(path):
        if "?" not in record["text"]:
            yield Question("PsyTAR, reviews", record["text"], (), _is_test(record["review"]))


def _tweets(path: Path) -> Iterator[Question]:
    """Hardly any tweet asks without a question mark."""
    for one in read_corpus(path).examples:
        if "?" not in one.text:
            yield Question("BEAR, tweets", one.text, (), one.is_in(Part.HELD_OUT), is_one_sentence=False)


def _written() -> Iterator[Question]:
    conditions = cycle(_CONDITIONS)
    for type_, lines in tomllib.loads(Path(__file__).with_name("written.toml").read_text(encoding="utf-8")).items():
        for text in re.split(r"[|\n]", lines.strip()):
            filled = re.sub(r"\bX\b", next(conditions), text)
            yield Question("Model-written", filled, () if type_ == "none" else (type_,), is_test=False)
    # These tell of a problem as forum questions do, so that a complaint alone does not come to pass for a question.
    told = (one.text for concept in read_descriptions() for one in concept.sentences if "?" not in one.text)
    yield from (Question("Model-written", text, (), is_test=False) for text in list(told)[::_TOLD_STEP])


def read_questions(corpora: Path) -> list[Question]:
    """`corpora` is the folder that scripts/build_asks_model.py takes."""
    return [
        *_gard(corpora / "gard/gard.xml"),
        *_medication_questions(corpora / "medicationqa/medicationqa.csv"),
        *_model_labelled(corpora),
        *_written(),
        *_reviews(corpora / "psytar/psytar.jsonl"),
        *_tweets(corpora / "bear/bear.jsonl"),
    ]
