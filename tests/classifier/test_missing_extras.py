"""The optional packages are hidden here. `.ci/run` also tries an install that never had them."""

import re
import subprocess
import sys

import pytest

HIDE = "import sys; sys.modules.update(dict.fromkeys(['matplotlib', 'pycrfsuite', 'scipy', 'sklearn']))\n"
IMPORT_ALL = """
import importlib, pkgutil, kbgraph
for module in pkgutil.walk_packages(kbgraph.__path__, "kbgraph."):
    try:
        importlib.import_module(module.name)
    except ImportError:
        print(module.name)
"""
PAGE = """
from kbgraph.classifier.evaluation.page import report_page
from kbgraph.classifier.evaluation.report import Plot, Report, Series, Table
plot, table = Plot("Bars", "x", "y", [Series("s", "bars", ["gout"], [1])]), Table("t", "Table", ["Name"], [["asthma"]])
print(report_page(Report("A report", {}, [plot, table])))
"""


def without_extras(program, *arguments):
    return subprocess.run([sys.executable, "-c", HIDE + program, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_training_and_evaluation_say_what_to_install(topic_corpus, command):
    done = without_extras("from kbgraph.cli import main; main()", command, topic_corpus)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and line.startswith("Error: ") and 'pip install ".[train]"' in line


def test_only_training_evaluation_and_charts_need_them():
    needy = set(without_extras(IMPORT_ALL).stdout.split()) - {"kbgraph.spacy"}
    assert "kbgraph.training" in needy
    assert [name for name in needy if not re.search(r"training|evaluation|folds|treebank", name)] == []


def test_a_page_keeps_its_tables_and_says_what_its_charts_need():
    page = without_extras(PAGE).stdout
    assert "<td>asthma</td>" in page and "kbgraph[charts]" in page and "<svg" not in page
