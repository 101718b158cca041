"""Rebuild linker/models/english.npz: what kbgraph knows of English words, apart from any knowledge base.

    uv run --with wordfreq --with onnxruntime --with "tokenizers<1" --with huggingface-hub \\
        scripts/build_english.py /usr/share/dict/american-english /usr/share/dict/american-english-large

The two word lists are SCOWL's, as Debian's wamerican and wamerican-large install them.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import onnxruntime
import wordfreq
from huggingface_hub import hf_hub_download
from sklearn.cluster import MiniBatchKMeans
from tokenizers import Tokenizer

from kbgraph.common.normalise import fold, word_key
from kbgraph.linker.learning.model_file import write_model
from kbgraph.linker.text.english import CLUSTER_COUNTS, ENTRY, Listed, word_hash

ENCODER = "Xenova/all-MiniLM-L6-v2"
LEAST_ZIPF = 1.4


def embed(words: list[str]) -> np.ndarray:
    """Unit vectors of single words, centred so that clusters follow meaning."""
    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    tokenizer.no_padding()
    encoder = onnxruntime.InferenceSession(hf_hub_download(ENCODER, "onnx/model.onnx"))
    pieces = [encoding.ids for encoding in tokenizer.encode_batch(words)]
    lengths = np.array([len(ids) for ids in pieces])
    vectors = np.zeros((len(words), 384), np.float32)
    for length in np.unique(lengths):
        same = np.flatnonzero(lengths == length)
        for rows in np.array_split(same, len(same) // 256 + 1):
            ids = np.array([pieces[row] for row in rows])
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors[rows] = encoder.run(None, inputs)[0].mean(axis=1)
    vectors -= vectors.mean(axis=0)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def listings(common: Path, large: Path) -> dict[str, int]:
    listed: dict[str, int] = {}
    for path in (common, large):
        for word in path.read_text(encoding="utf-8").split():
            if not word.isalpha():
                continue
            flags = Listed.SPELLED
            if word.islower():
                flags |= Listed.LOWER_CASE
                # The list holds abbreviations too (mg, ms); a real word has a vowel.
                if path == common and set(fold(word)) & set("aeiouy"):
                    flags |= Listed.EVERYDAY
            elif word.isupper():
                flags |= Listed.ACRONYM
            elif word.istitle() and path == common:
                flags |= Listed.PROPER
            listed[word_key(word)] = listed.get(word_key(word), 0) | flags
    return listed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("common", type=Path)
    parser.add_argument("large", type=Path)
    arguments = parser.parse_args()
    listed = listings(arguments.common, arguments.large)
    frequency: Counter[str] = Counter()
    commonest_form: dict[str, str] = {}
    for word, share in wordfreq.get_frequency_dict("en", "large").items():
        if word.isascii() and word.replace("'", "").isalpha():
            frequency[word_key(word)] += share
            commonest_form.setdefault(word_key(word), word)
    zipf = {key: np.log10(share) + 9 for key, share in frequency.items()}
    keys = sorted({key for key in zipf if zipf[key] >= LEAST_ZIPF} | set(listed), key=word_hash)

    entries = np.zeros(len(keys), ENTRY)
    entries["listed"] = [listed.get(key, 0) for key in keys]
    entries["frequency"] = [round(10 * zipf.get(key, 0)) for key in keys]
    vectors = embed([commonest_form.get(key, key) for key in keys])
    # Frequent words weigh more, or names and rarities would take nearly all the clusters.
    weights = np.maximum(entries["frequency"] / 10.0, 1) ** 3
    for column, count in CLUSTER_COUNTS.items():
        clusters = MiniBatchKMeans(count, batch_size=4096, n_init=1, random_state=0)
        entries[column] = 1 + clusters.fit_predict(vectors, sample_weight=weights)
    words = np.frombuffer("\n".join(keys).encode(), np.uint8)
    hashes = np.array([word_hash(key) for key in keys], np.uint64)
    target = Path(__file__).parent.parent / "linker" / "models" / "english.npz"
    write_model(target, "english", {}, {"hashes": hashes, "entries": entries, "words": words})


if __name__ == "__main__":
    main()
