"""The labelled texts that the context model and the ranker learn from. No held-out text is among them."""

import csv
import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from context_model.written import Described, WrittenSense, read_descriptions, read_senses, read_sentences
from kbgraph.classifier.corpora import read_corpus
from kbgraph.classifier.corpora.examples import NO_MENTION, UNKNOWN, Example, Mark
from kbgraph.classifier.corpora.stand_off import LABELS, model_labelled
from kbgraph.classifier.corpora.tasks import Part, Task
from kbgraph.classifier.treebank import read_treebank
from kbgraph.common.normalise import name_key
from kbgraph.common.vocabulary import NAME_KINDS
from kbgraph.loader.records import Concept, Name, Record

FOLDS = 3

_OTHER_USE_COMMONNESS = 0.5  # real text seldom has such uses, and these sentences nearly always do
_ABBREVIATION = 5  # characters
_UNSEEN_SHARE = (
    8  # one concept or form in this many lies wholly in one fold, to show what carries over without examples
)


class Vocabulary:
    """The starter's medical concepts, by id and by name."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.types: dict[str, str] = {}
        self.names: dict[str, list[Name]] = defaultdict(list)
        self._by_code: dict[str, str] = {}
        for record in records:
            if isinstance(record, Concept) and record.type:
                self.types[record.id] = record.type
                self._by_code |= {xref: record.id for xref in record.xrefs if xref not in self._by_code}
            elif isinstance(record, Name):
                self.names[record.concept].append(record)
        self._by_code |= {id_: id_ for id_ in self.types}
        self.by_key: dict[str, list[Name]] = defaultdict(list)
        names = (name for id_ in self.types for name in self.names[id_])
        for name in sorted(names, key=lambda one: (NAME_KINDS.index(one.kind), not one.concept.startswith("MESH:D"))):
            self.by_key[name_key(name.text)].append(name)

    def named(self, name: str) -> str | None:
        """The id of the concept that has the best claim to a name."""
        return next((one.concept for one in self.by_key.get(name_key(name), ())), None)

    def identify(self, mark: Mark) -> str | None:
        """Where a corpus allows several concepts, a MeSH heading is the one that the other labels use."""
        known = [self._by_code[id_] for id_ in mark.ids if id_ in self._by_code]
        return min(known, key=lambda id_: not id_.startswith("MESH:D"), default=None) or self.named(mark.name)

    def key(self, id_: str) -> str:
        """The key that the models store for a concept: its preferred name's, unless another concept shares that."""
        own = sorted(self.names[id_], key=lambda name: NAME_KINDS.index(name.kind))
        for name in own:
            claims = self.by_key[name_key(name.text)]
            if {one.concept for one in claims if one.kind == claims[0].kind} == {id_}:
                return name_key(name.text)
        return name_key(own[0].text)


@dataclass(frozen=True, slots=True)
class Origin:
    """What a set of texts has labels for, and how much each of its texts counts."""

    name: str
    weight: float = 1.0
    outside_weight: float = 1.0  # how sure it is that an unmarked word, which names nothing, is in no mention
    assertions: tuple[bool, bool, bool] = (False, False, False)  # negated, hypothetical, someone else's
    has_spans: bool = True
    has_concepts: bool = True
    has_natural_counts: bool = True  # its senses are as frequent as in real text


_ALL = True, True, True
QUESTIONS = Origin("questions", 2.0, assertions=_ALL)
DESCRIPTIONS = Origin("descriptions", outside_weight=0.7, assertions=_ALL)
SENSES = Origin("senses", 0.7, outside_weight=0.1, has_natural_counts=False)
OTHER_USES = Origin("other uses", 0.7, outside_weight=0.5, has_natural_counts=False)
ASSERTIONS = Origin("assertions", outside_weight=0.6, assertions=_ALL, has_concepts=False)
PSYTAR = Origin("PsyTAR", outside_weight=0.3)
NEGEX = Origin("NegEx", assertions=(True, False, False), has_spans=False, has_concepts=False)
POSTS = Origin("posts", outside_weight=0.3, assertions=_ALL, has_concepts=False)
GENERAL = Origin("web text", 0.5, has_concepts=False)
ABSTRACTS = Origin("BC5CDR", 0.4, outside_weight=0.5)


@dataclass(frozen=True, slots=True)
class Labelled:
    """A mark's `label` is its concept's type, and its one id is the starter's."""

    example: Example
    origin: Origin
    fold: int
    commonness: float = 1.0  # every sense has as many sentences, so the ranker weighs them by their frequency


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str
    concept: str
    fold: int


@dataclass(frozen=True, slots=True)
class TrainingData:
    vocabulary: Vocabulary
    texts: Sequence[Labelled]
    phrases: Sequence[Phrase]
    senses: Sequence[WrittenSense]
    unlabelled: Sequence[str]  # real texts with no labels for assertions

    def without(self, fold: int) -> "TrainingData":
        """What a model may learn from if it is to be tried on this fold.

        It loses some clue words too. One writer gave a sense its clues and its sentences, and other people's sentences
        have fewer of those words.
        """
        senses = [
            replace(
                sense,
                sentences=[one for one in sense.sentences if fold_of(one.id) != fold],
                clues=" ".join(clue for clue in sense.clues.split() if fold_of(f"{sense.form} {clue}") != fold),
            )
            for sense in self.senses
            if unseen_fold(sense.form) != fold
        ]
        texts, phrases = ([one for one in some if one.fold != fold] for some in (self.texts, self.phrases))
        return replace(self, texts=texts, phrases=phrases, senses=senses)


def _crc(text: str) -> int:
    return zlib.crc32(text.encode())


def fold_of(id_: str) -> int:
    return _crc(f"fold {id_}") % FOLDS


def unseen_fold(name: str) -> int | None:
    """The fold that holds all the examples of this concept or form, if one does."""
    return fold_of(name) if _crc(f"unseen {name}") % _UNSEEN_SHARE == 0 else None


def _grouped_fold(name: str, id_: str) -> int:
    return fold_of(name if unseen_fold(name) is not None else id_)


def _identified(one: Labelled, vocabulary: Vocabulary) -> Labelled:
    def identified(mark: Mark) -> Mark:
        id_, words = vocabulary.identify(mark), one.example.text[mark.start : mark.end]
        if one.origin == ABSTRACTS and id_:
            # An abstract defines its abbreviations, and its "hepatitis" may mean the kind that its drug causes.
            if len(words) <= _ABBREVIATION and not words.islower():
                return replace(mark, label=vocabulary.types[id_], ids=(UNKNOWN,))
            id_ = vocabulary.named(words) or id_
        if id_:
            return replace(mark, label=vocabulary.types[id_], ids=(id_,))
        return replace(mark, label="", ids=(UNKNOWN,) if mark.ids or mark.name else ())

    marks = tuple(mark if mark.label == NO_MENTION else identified(mark) for mark in one.example.marks)
    return replace(one, example=replace(one.example, marks=marks))


def forum_questions(corpora: Path, task: Task) -> list[Example]:
    """The labelled ones. A fifth of them are held out."""
    path = corpora / "unlabelled/questions.jsonl"
    texts = {line["id"]: line["text"] for line in map(json.loads, path.read_text(encoding="utf-8").splitlines())}
    examples = model_labelled(path, task, "unlabelled", texts).examples
    return [replace(one, part=Part.TUNING if _crc(one.id) % 5 else Part.HELD_OUT) for one in examples]


def _public(corpora: Path) -> Iterator[tuple[Example, Origin]]:
    for name, task, origin in (
        ("meqsum/meqsum.csv", Task.LINKING, QUESTIONS),
        ("psytar/psytar.jsonl", Task.LINKING, PSYTAR),
        ("negex/negex.jsonl", Task.CONTEXT, NEGEX),
    ):
        yield from ((one, origin) for one in read_corpus(corpora / name, task).examples if one.is_in(Part.TUNING))
    yield from ((one, QUESTIONS) for one in forum_questions(corpora, Task.LINKING) if one.is_in(Part.TUNING))
    yield from ((one, QUESTIONS) for one in read_corpus(corpora / "mediqa2021/test.csv", Task.LINKING).examples)
    gard = {one.id: one.text for one in read_corpus(corpora / "gard/gard.xml").examples if one.is_in(Part.TUNING)}
    yield from ((one, QUESTIONS) for one in model_labelled(corpora, Task.LINKING, "gard", gard).examples)
    yield from ((one, ABSTRACTS) for one in read_corpus(corpora / "bc5cdr/CDR_TrainingSet.txt").examples)
    # Ordinary English, with its names and places, shows what is no mention.
    for sentence in islice(read_treebank(corpora / "ud-ewt/en_ewt-ud-train.conllu.gz"), 0, None, 5):
        yield Example(sentence.text, sentence.text, ()), GENERAL


def _unlabelled(corpora: Path) -> Iterator[str]:
    for name in ("bear/bear.jsonl", "psytar/psytar.jsonl", "medicationqa/medicationqa.csv"):
        yield from (one.text for one in read_corpus(corpora / name).examples if one.is_in(Part.TUNING))
    with (corpora / "question-pairs/pairs.csv").open(encoding="utf-8", newline="") as file:
        yield from (row["rewritten"] for row in csv.DictReader(file))


def _written(described: Sequence[Described], senses: Sequence[WrittenSense]) -> Iterator[Labelled]:
    for concept in described:
        for one in (*concept.sentences, *concept.near_misses):
            yield Labelled(one, DESCRIPTIONS, _grouped_fold(concept.name, one.id))
    for sense in senses:
        for one in sense.sentences:
            marks = one.marks if sense.is_concept else tuple(replace(mark, label=NO_MENTION) for mark in one.marks)
            yield Labelled(
                replace(one, marks=marks), SENSES, _grouped_fold(sense.form, one.id), 1.8 ** (sense.frequency - 3.5)
            )
    for one in read_sentences(LABELS / "other_uses.txt"):
        marks = tuple(mark if mark.label == NO_MENTION else replace(mark, ids=(UNKNOWN,)) for mark in one.marks)
        yield Labelled(replace(one, marks=marks, is_complete=True), OTHER_USES, fold_of(one.id), _OTHER_USE_COMMONNESS)
    yield from (Labelled(one, ASSERTIONS, fold_of(one.id)) for one in read_sentences(LABELS / "assertions.txt"))
    yield from (Labelled(one, POSTS, fold_of(one.id)) for one in read_sentences(LABELS / "posts.txt"))


def training_data(corpora: Path, vocabulary: Vocabulary) -> TrainingData:
    described, senses = read_descriptions(), read_senses()
    texts = [Labelled(one, origin, fold_of(one.id)) for one, origin in _public(corpora)]
    texts += _written(described, senses)
    phrases = [
        Phrase(text, id_, _grouped_fold(concept.name, text))
        for concept in described
        if (id_ := vocabulary.named(concept.name))
        for text in concept.phrases
        if " " not in text or vocabulary.named(text) in (None, id_)  # a narrower concept keeps its own name
    ]
    texts = [_identified(one, vocabulary) for one in texts]
    return TrainingData(vocabulary, texts, phrases, senses, list(_unlabelled(corpora)))
