"""Rebuild the model of what a text asks, or score its recipe.

    uv run --group training scripts/build_asks_model.py CORPORA [--score]

It takes about 10 minutes on one core. It reads the context model's output, so rebuild it after that model.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import torch
from asks_model.examples import Question, read_questions
from asks_model.student import train_student
from asks_model.teacher import AsksTeacher, label_shares
from asks_model.variations import split_sentences, text_of, variations
from build_models import in_checkout
from context_model.written import read_sentences

from kbgraph.classifier.asks import SHIPPED_ASKS, AsksModel
from kbgraph.classifier.corpora.stand_off import LABELS
from kbgraph.cli.console import REPORTER
from kbgraph.linker.learning.model_file import Arrays, write_model
from kbgraph.linker.text.context import shipped_context_model
from kbgraph.linker.text.tokens import tokenize

_TEMPERATURE = 2.0  # chosen on two folds within the training part
_LABELLED_WEIGHT = 3.0  # against a text that only the teacher labelled
_BARE_STEP = 3  # every third short question is also given without its question mark, as people often type them


def train(questions: Sequence[Question]) -> Arrays:
    short = [one for one in questions if one.asks and one.is_one_sentence and "?" in one.text]
    questions = [*questions, *(replace(one, text=one.text.replace("?", "")) for one in short[::_BARE_STEP])]
    with REPORTER.task("Training the teacher"):
        teacher = AsksTeacher()
        teacher.fit(questions)
    with REPORTER.task("Labelling more texts"):
        texts = [one.text for one in (*questions, *read_sentences(LABELS / "posts.txt"))]
        sentences = split_sentences(texts)
        alone = teacher.log_odds(list(map(text_of, sentences)))
        tells = alone.softmax(dim=1)[:, 0] >= 0.5
        texts += variations(list(compress(sentences, ~tells)), list(compress(sentences, tells)), random.Random(0))
        targets = (torch.cat([teacher.log_odds(texts), alone]) / _TEMPERATURE).softmax(dim=1)
    targets[: len(questions)] = (targets[: len(questions)] + label_shares(questions)) / 2
    weights = torch.ones(len(targets))
    weights[: len(questions)] = _LABELLED_WEIGHT * torch.tensor([one.weight for one in questions])
    with REPORTER.task("Training the network"):
        return train_student([*texts, *map(text_of, sentences)], targets, weights)


def score(model: AsksModel, questions: Sequence[Question]) -> None:
    """By source, how often a text's first type is one of its own, or it has none and gets none."""
    tokens, right = tokenize([one.text for one in questions]), defaultdict(list)
    for question, asks in zip(questions, model.classify(tokens, shipped_context_model().read(tokens, {})), strict=True):
        right[question.source].append(asks[0] in question.asks if asks else not question.asks)
    for source, own in right.items():
        REPORTER.say(f"{source}: {sum(own)} of {len(own)} right, {sum(own) / len(own):.1%}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--score", action="store_true", help="train without the test part, and only print its figures")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    questions = read_questions(arguments.corpora)
    if arguments.score:
        model = AsksModel(train([one for one in questions if not one.is_test]))
        score(model, [one for one in questions if one.is_test])
    else:
        write_model(in_checkout(SHIPPED_ASKS), "asks", {}, train(questions))


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        raise SystemExit(f"Error: {error}") from None
