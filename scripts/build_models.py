"""Rebuild the shipped models from public corpora and the starter knowledge base.

    uv run scripts/build_models.py CORPORA [tagger] [words] [topics] [terms]

CORPORA is a folder with the files named below. With no model named, all are rebuilt, each on top of those before it.
The table of English words that all of them read has other inputs, and its own script: build_english.py.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from context_model.data import forum_questions
from context_model.written import read_sentences

import kbgraph
from kbgraph.classifier.corpora import read_corpus
from kbgraph.classifier.corpora.stand_off import LABELS
from kbgraph.classifier.corpora.tasks import Part, Task
from kbgraph.classifier.evaluation.topic_scores import predicted_spans, score_topics
from kbgraph.classifier.folds import near_duplicate_groups
from kbgraph.classifier.terms import medical_words
from kbgraph.classifier.terms import model as terms
from kbgraph.classifier.topics import model as topics
from kbgraph.classifier.topics.training import TopicTrainer
from kbgraph.classifier.treebank import read_treebank, tagging_accuracy, train_tagger
from kbgraph.cli.console import REPORTER
from kbgraph.linker.text import analysis
from kbgraph.loader.records import Concept, Name
from kbgraph.loader.starter import starter_records
from kbgraph.training import read_corpora, train

# MEDIQA's validation set stays out, so that its human focus strings can test the shipped model.
TOPIC_CORPORA = "gard/gard.xml", "meqsum/meqsum.csv", "mediqa2021/test.csv", "medicationqa/medicationqa.csv"
# The questions count twice, or the many tweets would drown them out.
TERM_CORPORA = "bear/bear.jsonl", "meqsum/meqsum.csv", "meqsum/meqsum.csv"


def in_checkout(shipped: Path) -> Path:
    """Where an installed model's source lies."""
    target = Path(__file__).resolve().parent.parent.joinpath(*shipped.parts[-3:])
    if shipped.exists() and not target.samefile(shipped):
        raise SystemExit("Run this with the checkout's own kbgraph (`uv run`): later models read the earlier ones.")
    return target


def build_tagger(corpora: Path) -> None:
    training, test = (list(read_treebank(corpora / f"ud-ewt/en_ewt-ud-{part}.conllu.gz")) for part in ("train", "test"))
    tagger = train_tagger(training)
    tagger.save(in_checkout(analysis.SHIPPED_TAGGER))
    REPORTER.say(f"The tagger gets {tagging_accuracy(tagger, test):.1%} of the treebank's test words right.")


def build_words(corpora: Path) -> None:
    records = list(starter_records(REPORTER))
    types = {record.id: record.type for record in records if isinstance(record, Concept)}
    names = [(one.text, type_) for one in records if isinstance(one, Name) and (type_ := types.get(one.concept))]
    medical_words.write_medical_words(names, in_checkout(medical_words.SHIPPED_WORDS))


def build_topics(corpora: Path) -> None:
    """A model that has seen no held-out question is scored first. The shipped one then learns from those too."""
    public = read_corpora([corpora / name for name in TOPIC_CORPORA], Task.TOPICS)
    forum = [one for one in forum_questions(corpora, Task.TOPICS) if one.is_in(Part.TUNING)]
    own = [*forum, *read_sentences(LABELS / "posts.txt")]
    posts = read_corpus(LABELS / "test-posts.jsonl")
    tests = {one.path.name: [text for text in one.examples if text.is_in(Part.HELD_OUT)] for one in public}
    tests[posts.path.name] = list(posts.examples)
    labelled = [one for corpus in public for one in corpus.examples]
    examples = [*labelled, *own]
    is_public = np.arange(len(examples)) < len(labelled)
    is_held_out = is_public & np.array([one.is_in(Part.HELD_OUT) for one in examples])
    with kbgraph.connect(reporter=REPORTER) as connection:
        texts = [one.text for one in examples]
        groups = near_duplicate_groups(texts)
        trainer = TopicTrainer(connection.evidence(texts, kbs=["starter"]), examples, groups)

        def fit(chosen: np.ndarray) -> topics.TopicModel:
            return replace(trainer.fit(chosen), for_edited=trainer.fit(chosen & is_public))

        model = fit(~np.isin(groups, groups[is_held_out]))
        for name, held_out in tests.items():
            evidence = connection.evidence([one.text for one in held_out], kbs=["starter"])
            found = predicted_spans(evidence.tokens, model.classify(evidence))
            exact, partial = (score_topics(held_out, found, partial=partial).f1 for partial in (False, True))
            REPORTER.say(f"{name}: F1 {exact} / {partial} on {len(held_out)} held-out texts.")
    fit(np.ones(len(examples), np.bool_)).save(in_checkout(topics.SHIPPED_TOPICS))


def build_terms(corpora: Path) -> None:
    labelled = read_corpora([corpora / name for name in TERM_CORPORA], Task.TERMS)
    with kbgraph.connect(reporter=REPORTER) as connection:
        train(connection, labelled, kbs=["starter"], reporter=REPORTER).save(in_checkout(terms.SHIPPED_TERMS))


def main() -> None:
    builders = {"tagger": build_tagger, "words": build_words, "topics": build_topics, "terms": build_terms}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("models", nargs="*")
    arguments = parser.parse_args()
    if unknown := set(arguments.models) - set(builders):
        parser.error(f"no model is named {unknown.pop()}")
    for name, build in builders.items():
        if name in (arguments.models or builders):
            build(arguments.corpora)
            REPORTER.say(f"Rebuilt: {name}.")


if __name__ == "__main__":
    try:
        main()
    except (kbgraph.KbgraphError, OSError) as error:
        raise SystemExit(f"Error: {error}") from None
