"""Puts the context model together from its parts."""

from context_model.data import TrainingData
from context_model.distillation import Distilled, as_bytes, joined
from context_model.inventory import build_inventory
from context_model.meanings import build_prototypes, train_meanings
from context_model.mentions import train_mentions
from context_model.other_uses import train_other_uses
from kbgraph.linker.text.context import ContextModel
from kbgraph.linker.text.vectors import WordVectors


def train_context_model(data: TrainingData, distilled: Distilled) -> ContextModel:
    arrays = {"pieces": joined(distilled.pieces), "context_vectors": as_bytes(distilled.vectors)}
    arrays |= train_meanings(data, distilled)
    vectors = WordVectors(arrays)
    arrays |= {**build_prototypes(data, vectors), **build_inventory(data, vectors), **train_other_uses(data)}
    return ContextModel({**arrays, **train_mentions(data, vectors)})
