import pytest

from kbgraph import InputError
from kbgraph.classifier.treebank import read_treebank, tagging_accuracy, train_tagger
from kbgraph.linker.text.english import word_hash


def conllu(*words):
    rows = (f"{number}\t{form}\t{lemma}\t{tag}" + "\t_" * 6 for number, (form, lemma, tag) in enumerate(words, 1))
    return "\n".join(["# text = " + " ".join(form for form, _, _ in words), *rows, "", ""])


def test_a_tagger_learns_a_treebanks_tags_and_lemmas(write):
    sentence = conllu(("She", "she", "PRON"), ("took", "take", "VERB"), ("Advil", "Advil", "PROPN"))
    sentences = list(read_treebank(write("t.conllu", sentence * 5)))
    tagger = train_tagger(sentences)
    assert tagging_accuracy(tagger, sentences) == 1
    assert tagger.analyze(["She took Advil"]).lemmas[1] == word_hash("take")


def test_a_word_that_is_not_in_its_sentence_is_refused_with_its_line(write):
    with pytest.raises(InputError, match=r"t\.conllu, line 2"):
        list(read_treebank(write("t.conllu", conllu(("She", "she", "PRON")).replace("= She", "= He"))))
