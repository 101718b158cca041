"""Sentences, tags and lemmas from Stanza, which the extra `kbgraph[stanza]` installs."""

from collections.abc import Sequence
from dataclasses import replace
from pickle import UnpicklingError
from typing import Any

import numpy as np

from kbgraph.common.errors import InputError, ModelError
from kbgraph.common.normalise import word_key
from kbgraph.linker.text.analysis import Analysis, Tag, universal_tag
from kbgraph.linker.text.english import word_hash
from kbgraph.linker.text.tokens import cut_sentences, tokenize
from kbgraph.linker.text.words import Is


class StanzaAnalyzer:
    """`options` go to `stanza.Pipeline`. Its models must be there already: nothing is downloaded by default.

    Names are indexed by kbgraph's own words, so each of those takes what Stanza found for the token that it starts in.
    """

    def __init__(self, **options: Any) -> None:
        try:
            import stanza
        except ImportError:
            raise InputError(
                'Stanza needs the extra kbgraph[stanza]. In the checkout, run `pip install ".[stanza]"`.'
            ) from None
        defaults = {
            "lang": "en",
            "processors": "tokenize,pos,lemma",
            "download_method": None,
            "logging_level": "ERROR",
        }
        try:
            self._pipeline = stanza.Pipeline(**defaults | options)
        except (OSError, ValueError, RuntimeError, UnpicklingError) as error:
            cause = str(error).strip().partition("\n")[0][:200]
            raise ModelError(
                f"Stanza cannot load its English models ({cause}). "
                "Run `stanza.download('en')` in Python once, or name their folder in STANZA_RESOURCES_DIR."
            ) from error

    def analyze(self, texts: Sequence[str]) -> Analysis:
        tokens = tokenize(texts)
        tags, lemmas = np.zeros(len(tokens), np.intp), tokens.trait("key").copy()
        begins = np.diff(tokens.text, prepend=-1) > 0
        filled = np.unique(tokens.text).tolist()
        documents = self._pipeline.bulk_process([texts[text] for text in filled]) if filled else []
        for text, document in zip(filled, documents, strict=True):
            theirs = [(n, token) for n, sentence in enumerate(document.sentences) for token in sentence.tokens]
            if not theirs:
                continue
            low, high = tokens.text_bounds[text : text + 2]
            starts = [token.start_char for _, token in theirs]
            rows = np.maximum(np.searchsorted(starts, tokens.start[low:high], side="right") - 1, 0).tolist()
            begins[low + 1 : high] = np.diff([theirs[row][0] for row in rows]) > 0
            for place, row in enumerate(rows, low):
                word = theirs[row][1].words[0]
                tags[place] = universal_tag(word.upos)
                if starts[row] == tokens.start[place] and word.lemma and word.lemma.isalpha():
                    lemmas[place] = word_hash(word_key(word.lemma))
        tags[(tokens.flags & Is.WORD) == 0] = Tag.PUNCT
        return Analysis(replace(tokens, by_sentence=cut_sentences(begins)), tags, lemmas)
