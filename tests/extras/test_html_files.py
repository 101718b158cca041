"""The HTML files that kbgraph writes, in Chromium: results, reports and the annotators' page."""

import pytest
from playwright.sync_api import expect

from kbgraph.classifier.crowd.answer_files import read_answers
from kbgraph.classifier.crowd.answers import Answer
from kbgraph.classifier.evaluation.page import report_page
from kbgraph.classifier.evaluation.report import Plot, Report, Series, Table
from kbgraph.outputs import page as results_page
from kbgraph.results import Document, Entity, LinkedConcept
from kbgraph.terms.crowd_batches import write_batches

PHONE = {"width": 360, "height": 700}


@pytest.fixture
def page(chromium):
    with chromium.new_page(offline=True, viewport=PHONE) as tab:
        yield tab


def test_results_have_a_legend_and_print_with_their_tables_open(page):
    concept = LinkedConcept("MESH:D001249", "ward", "Asthma", 0.9, 3, 9, (), ())
    document = Document("q", "Is asthma bad?", (Entity(3, 9, "asthma", "disorder", True, 0.8, (concept,)),))
    page.set_content(results_page.head(Document) + results_page.encode([document]).decode() + results_page.TAIL)
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    colour = page.locator("article mark").evaluate("mark => getComputedStyle(mark).backgroundColor")
    expect(page.locator("header mark", has_text="disorder")).to_have_css("background-color", colour)
    is_shown = "table => table.checkVisibility()"
    assert not page.locator("table").evaluate(is_shown)
    page.emulate_media(media="print")
    assert page.locator("table").evaluate(is_shown)
    expect(page.locator("td a")).to_have_attribute("href", "https://meshb.nlm.nih.gov/record/ui?ui=D001249")


def test_a_report_is_legible_on_a_phone(page):
    names = ["gout", "chronic obstructive pulmonary disease"]
    bars = Plot("Terms", "Texts", "", [Series(name, "bars", names, [3, 1]) for name in ("first forum", "second forum")])
    table = Table("wide", "Wide", [f"column {number}" for number in range(12)], [list(range(12))])
    page.set_content(report_page(Report("A report", {"Corpus": "x" * 80}, [table, bars])))
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    pixels = "texts => texts.map(text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a)"
    assert min(page.locator("svg text").evaluate_all(pixels)) >= 10
    expect(page.locator("svg")).to_contain_text("pulmonary disease")


def test_an_annotators_marks_outlive_a_reload_and_come_back_from_the_saved_file(page, tmp_path):
    sentences = ['=No pain, but "knee" pain <b>now</b>.', "Nothing to mark in this café."]
    write_batches(sentences, tmp_path / "tasks")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto((tmp_path / "tasks" / "batch-0001.html").as_uri())
    for word in ("knee", "pain#2", "now", "now"):
        page.click(f'button[value="{word}"]')
    page.reload()
    page.get_by_label("Your name or worker id").fill("w 1")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save my answers").click()
    expect(page.locator("#saved")).to_contain_text("Saved as answers-batch-0001-w-1.csv")
    download.value.save_as(tmp_path / "answers.csv")
    answers = read_answers([tmp_path / "answers.csv"])
    assert answers == [Answer(sentences[0], "w 1", frozenset({3, 4})), Answer(sentences[1], "w 1", frozenset())]

    page.click('button[value="knee"]')
    page.get_by_label("open their file").set_input_files(tmp_path / "tasks" / "batch-0001.csv")
    expect(page.locator("#opened")).to_contain_text("That is not a file of answers")
    expect(page.locator("[aria-pressed=true]")).to_have_text(["pain"])
    page.get_by_label("open their file").set_input_files(tmp_path / "answers.csv")
    expect(page.locator("[aria-pressed=true]")).to_have_text(["knee", "pain"])
