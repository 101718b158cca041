"""An annotator's round trip, in a real browser."""

import shutil

from playwright.sync_api import sync_playwright

from kbgraph.classifier.crowd.answer_files import read_answers
from kbgraph.classifier.crowd.answers import Answer
from kbgraph.terms.crowd_batches import write_batches


def test_clicked_words_come_back_from_the_saved_file(tmp_path):
    sentences = ['=No pain, but "knee" pain <b>now</b>.', "Nothing to mark in this café."]
    write_batches(sentences, tmp_path / "tasks")
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
        page = playwright.chromium.launch(executable_path=path, args=quiet).new_page(offline=True)
        page.goto((tmp_path / "tasks" / "batch-0001.html").as_uri())
        for word in ("knee", "pain#2", "now", "now"):
            page.click(f'button[value="{word}"]')
        page.get_by_label("Your name or worker id").fill("w 1")
        with page.expect_download() as download:
            page.get_by_role("button", name="Save my answers").click()
        download.value.save_as(tmp_path / "answers.csv")
    answers = read_answers([tmp_path / "answers.csv"])
    assert answers == [Answer(sentences[0], "w 1", frozenset({3, 4})), Answer(sentences[1], "w 1", frozenset())]
