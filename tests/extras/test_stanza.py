"""The real Stanza, with tiny models that are trained here. Nothing is downloaded."""

import json
import random

import pytest
from stanza.models import lemmatizer, tagger, tokenizer

from kbgraph import ModelError
from kbgraph.linker.stanza_analyzer import StanzaAnalyzer
from kbgraph.linker.text.analysis import Tag
from kbgraph.linker.text.english import word_hash

NOUNS = ["asthma", "gout", "fever", "insulin", "pain", "cough"]
VERBS = {"caused": "cause", "brought": "bring", "eased": "ease"}
# Here a semicolon ends a sentence and "bad" is an adverb, which the built-in analyzer would never say.
SHAPE = [(["bad"], "ADV"), (NOUNS, "NOUN"), (list(VERBS), "VERB"), (NOUNS, "NOUN"), ([";"], "PUNCT")]


def write_treebank(folder):
    rng = random.Random(0)
    sentences = [[(rng.choice(words), tag) for words, tag in SHAPE] for _ in range(120)]
    with (folder / "tiny.conllu").open("w") as file:
        for sentence in sentences:
            for number, (word, tag) in enumerate(sentence, 1):
                head = (0, "root") if number == 1 else (1, "dep")
                print(number, word, VERBS.get(word, word), tag, tag, "_", *head, "_", "_", sep="\t", file=file)
            print(file=file)
    (folder / "tiny.txt").write_text(" ".join(word for sentence in sentences for word, _ in sentence))
    ends = ("0" * (len(word) - 1) + ("2" if word == ";" else "1") for sentence in sentences for word, _ in sentence)
    (folder / "tiny.labels").write_text("0".join(ends))
    (folder / "mwt.json").write_text("[]")


@pytest.fixture(scope="module")
def resources(tmp_path_factory):
    """A folder laid out as `stanza.download` leaves it."""
    folder = tmp_path_factory.mktemp("stanza")
    write_treebank(folder)
    treebank, text, labels = (folder / f"tiny.{suffix}" for suffix in ("conllu", "txt", "labels"))

    def train(module, processor, switches, **options):
        options |= {"shorthand": "en_tiny", "save_dir": folder / "en" / processor, "save_name": "tiny.pt"}
        module.main(["--cpu", *switches, *(f"--{name}={value}" for name, value in options.items())])

    characters = {"txt_file": text, "label_file": labels, "dev_txt_file": text, "dev_label_file": labels}
    scoring = {"dev_conll_gold": treebank, "mwt_json_file": folder / "mwt.json", "conll_file": folder / "out.conllu"}
    sizes = {"steps": 100, "eval_steps": 100, "hidden_dim": 16, "lr0": 0.02, "batch_size": 8}
    train(tokenizer, "tokenize", [], lang="en", **characters, **scoring, **sizes)
    words = {"train_file": treebank, "eval_file": treebank, "output_file": folder / "out.conllu"}
    sizes = {"max_steps": 60, "eval_interval": 60, "hidden_dim": 16, "deep_biaff_hidden_dim": 16, "num_layers": 1}
    train(tagger, "pos", ["--no_pretrain", "--no_char"], lang="en", lr=0.02, dropout=0, **words, **sizes)
    train(lemmatizer, "lemma", ["--dict_only"], **words)
    processors = ("tokenize", "pos", "lemma")
    english = {name: {"tiny": {}} for name in processors} | {"packages": {"default": dict.fromkeys(processors, "tiny")}}
    (folder / "resources.json").write_text(json.dumps({"en": english}))
    return folder


@pytest.fixture(scope="module")
def analyzer(resources):
    return StanzaAnalyzer(dir=str(resources))


def test_sentences_tags_and_lemmas_are_stanzas(analyzer):
    analysis = analyzer.analyze(["bad gout brought pain ; bad asthma caused cough ;"])
    assert analysis.tokens.sentence_bounds.tolist() == [0, 5, 10]
    assert analysis.tags.tolist() == [Tag.ADV, Tag.NOUN, Tag.VERB, Tag.NOUN, Tag.PUNCT] * 2
    assert analysis.lemmas[[2, 7]].tolist() == [word_hash("bring"), word_hash("cause")]


def test_offsets_are_true_in_a_batch_with_odd_spacing_and_empty_texts(analyzer):
    texts = ["", "  😀\r\n\r\nbad  gout brought\tpain ;", " \n", "bad fever eased cough ;"]
    analysis = analyzer.analyze(texts)
    tokens, verbs = analysis.tokens, analysis.tagged(Tag.VERB).nonzero()[0]
    assert {"brought", "eased"} <= set(tokens.strings(verbs, verbs + 1)) <= {"brought", "eased", "😀"}
    assert set(tokens.text_bounds.tolist()) <= set(tokens.sentence_bounds.tolist())
    assert len(analyzer.analyze([]).tokens) == 0


def test_the_command_links_with_stanza(resources, kbgraph, tmp_path):
    (tmp_path / "tiny.csv").write_text("name,type\nasthma,disorder\n")
    assert kbgraph("load", tmp_path / "tiny.csv").returncode == 0
    options = "--analyzer", "stanza", "--kb", "tiny", "--format", "jsonl"
    done = kbgraph("link", "--text", "😀  bad gout caused asthma ;", *options, env={"STANZA_RESOURCES_DIR": resources})
    concepts = [concept for entity in json.loads(done.stdout)["entities"] for concept in entity["concepts"]]
    assert [(concept["name"], concept["start"], concept["end"]) for concept in concepts] == [("asthma", 19, 25)]


def test_missing_models_are_not_fetched_and_the_error_says_how_to(tmp_path):
    with pytest.raises(ModelError, match=r"stanza\.download"):
        StanzaAnalyzer(dir=str(tmp_path))
    assert not any(tmp_path.iterdir())
