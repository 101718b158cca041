"""Rebuild the context model, the assertion model and the ranker.

    uv run --group training scripts/build_context_model.py CORPORA

It takes about 45 minutes on one core. Run build_models.py and build_asks_model.py afterwards.
"""

import argparse
import tempfile
from pathlib import Path

import torch
from build_models import in_checkout
from context_model.assertions import train_assertions, train_teacher
from context_model.building import train_context_model
from context_model.data import ABSTRACTS, FOLDS, GENERAL, TrainingData, Vocabulary, training_data
from context_model.distillation import Distilled, distil
from context_model.ranker import candidate_rows, train_ranker

import kbgraph
from kbgraph.cli.console import REPORTER
from kbgraph.common.vocabulary import STARTER
from kbgraph.linker.assertion import SHIPPED_ASSERTIONS, LearnedAssertions
from kbgraph.linker.learning.model_file import write_model
from kbgraph.linker.pipeline import Linker, Stages
from kbgraph.linker.ranking.ranker import SHIPPED_RANKER, shipped_ranker
from kbgraph.linker.text.context import SHIPPED_CONTEXT
from kbgraph.linker.text.tokens import tokenize
from kbgraph.loader.starter import starter_records


def _distilled(data: TrainingData) -> Distilled:
    labelled = (one.example.text for one in data.texts if one.origin not in (ABSTRACTS, GENERAL))
    tokens = tokenize([*data.unlabelled, *labelled])
    sentences = tokens.plain_strings(tokens.sentence_bounds[:-1], tokens.sentence_bounds[1:])
    names = [
        name.text
        for id_ in data.vocabulary.types
        for name in data.vocabulary.names[id_]
        if name.kind == "preferred" or id_.startswith(("MESH:D", "HP:"))
    ]
    return distil(names, [*sentences, *(phrase.text for phrase in data.phrases)])


def build(corpora: Path) -> None:
    torch.set_num_threads(1)
    data = training_data(corpora, Vocabulary(starter_records(REPORTER)))
    with REPORTER.task("Distilling the word vectors"):
        distilled = _distilled(data)
    with REPORTER.task("Training a context model without each fold, and one on all"):
        *of_folds, whole = (train_context_model(data.without(fold), distilled) for fold in range(FOLDS + 1))
    with REPORTER.task("Training the assertion model"):
        assertions = train_assertions(data, whole, train_teacher(data))
    with kbgraph.connect(reporter=REPORTER) as connection, tempfile.TemporaryDirectory() as folder:
        used, linkers = connection.prepare([STARTER]), []
        for model in of_folds:
            # Only the context model is used: the ranker's training brings its own sources and link counts.
            stages = Stages(model, [], shipped_ranker(), LearnedAssertions(assertions))
            linkers.append(Linker(connection.graph, used, used, stages, Path(folder, model.fingerprint), REPORTER))
        with REPORTER.task("Training the ranker"):
            ranker, _ = train_ranker(*candidate_rows(data, linkers), linkers[0])
    write_model(in_checkout(SHIPPED_CONTEXT), "context", {}, whole.arrays)
    write_model(in_checkout(SHIPPED_ASSERTIONS), "assertions", {}, assertions)
    ranker.save(in_checkout(SHIPPED_RANKER))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    try:
        build(parser.parse_args().corpora)
    except (kbgraph.KbgraphError, OSError) as error:
        raise SystemExit(f"Error: {error}") from None
