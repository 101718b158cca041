"""The page, the API's docs and Neo4j Browser in Chromium, and Schemathesis on the specification.

These need `uv sync --group browser`, and `chromium` on the PATH.
"""

import json
import re
import subprocess
import sysconfig
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from service import ward

from kbgraph.collection.forgetting import delete_documents
from kbgraph.common.vocabulary import TYPE_HUES
from kbgraph.connecting import connect
from kbgraph.loader.records import Concept, Name, Relation

TOKEN = "a-token-for-these-tests"
PHONE = {"width": 320, "height": 600}
DRUGS = (
    "aspirin ibuprofen naproxen diclofenac celecoxib acetaminophen codeine morphine oxycodone tramadol gabapentin "
    "prednisone warfarin heparin metformin lithium"
).split()
CLASS_NAME = "Anti-Inflammatory Agents, Non-Steroidal, Not Otherwise Specified"
PHARMACY = [
    Concept("MESH:D001249", "disorder"),
    Name("MESH:D001249", "Reactive airways", "preferred"),
    *(Concept(f"DRUGBANK:{drug}", "drug", ("T121",)) for drug in DRUGS),
    *(Name(f"DRUGBANK:{drug}", drug.title(), "preferred") for drug in DRUGS),
    *(Concept(f"CLASS:{number}", "drug") for number in range(4)),
    *(Name(f"CLASS:{number}", f"{CLASS_NAME} {number}", "preferred") for number in range(4)),
    *(Relation(f"DRUGBANK:{drug}", "IS_A", f"CLASS:{number % 4}") for number, drug in enumerate(DRUGS)),
    *(Relation(f"DRUGBANK:{drug}", "INTERACTS_WITH", "DRUGBANK:warfarin") for drug in DRUGS[:6]),
]
# What a drawing has wrong: boxes that overlap, text outside its box or too small, and lines through others' boxes.
FLAWS = """svg => {
    const boxes = [...svg.querySelectorAll("rect")].map(rect => ({ group: rect.parentNode, box: rect.getBBox() }));
    const meet = (a, b) => a.x + 0.5 < b.x + b.width && b.x + 0.5 < a.x + a.width
        && a.y + 0.5 < b.y + b.height && b.y + 0.5 < a.y + a.height;
    const segments = line => [...line.points].slice(1).map((q, i) => [line.points[i], q]).map(([p, q]) => (
        { x: Math.min(p.x, q.x), y: Math.min(p.y, q.y), width: Math.abs(p.x - q.x), height: Math.abs(p.y - q.y) }));
    return boxes.flatMap(({ group, box }, i) => {
        const text = group.querySelector("text");
        const lines = [...svg.querySelectorAll("polyline")].filter(line => line.parentNode !== group);
        return [
            boxes.slice(0, i).some(other => meet(box, other.box)) && "overlapped",
            lines.flatMap(segments).some(segment => meet(box, segment)) && "crossed",
            text.getBBox().width > box.width && "cut",
            text.getAttribute("font-size") * text.getScreenCTM().a < 9 && "small",
        ].filter(Boolean).map(flaw => `${text.textContent}is ${flaw}`);
    });
}"""


@pytest.fixture(scope="module")
def address(graph, tmp_path_factory):
    with ward.loaded(graph, PHARMACY), ward.served(tmp_path_factory.mktemp("service") / "log") as address:
        yield address


@pytest.fixture
def page(chromium):
    """A tab. The test fails if any request leaves for another host; one that the page's policy blocks never does."""
    context = chromium.new_context()
    requests, sockets = [], []
    context.on("request", lambda request: requests.append(request))
    context.on("page", lambda tab: tab.on("websocket", lambda socket: sockets.append(socket.url)))
    yield context.new_page()
    sent = [request.url for request in requests if request.failure != "csp"] + sockets
    context.close()
    assert {urlsplit(url.removeprefix("blob:")).hostname for url in sent} == {"127.0.0.1"}


def ask(page, text):
    page.get_by_role("textbox", name="Question").fill(text)
    page.get_by_role("button", name="Link", exact=True).click()
    expect(page.locator("#result")).to_have_attribute("aria-busy", "false")


def test_a_question_is_marked_explained_and_drawn(page, address):
    problems = []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.goto(address)
    text = "😀😀 I take salbutamol, and have bronchitus but no fever.\nIs asthma inherited?"
    with page.expect_response("**/link") as answer:
        ask(page, text)
    assert page.locator("#marked").text_content() == text
    topics = [entity for entity in answer.value.json()["entities"] if entity["topic"]]
    expect(page.locator("mark.topic")).to_have_text([topic["text"] for topic in topics])
    expect(page.locator("#topics strong")).to_have_text([topic["concepts"][0]["name"] for topic in topics])
    assert topics
    expect(page.locator("mark[data-type=drug]")).to_have_text("salbutamol")
    expect(page.locator("mark.negated")).to_have_text("fever")
    page.locator("mark.corrected").click()
    for shown in (
        "read as bronchitis",
        "WARD:bronchitis",
        "Disease or Syndrome",
        "With their spelling corrected",
        "the topic",
    ):
        expect(page.locator("#entity")).to_contain_text(shown)
    expect(page.locator(".linked")).to_have_count(4)
    assert sorted(map(str.strip, page.locator(".edge text").all_text_contents())) == ["is a", "is a", "medication"]
    expect(page.locator(".edge title", has_text="medication")).to_contain_text("Source: Ward formulary")
    page.locator(".linked", has_text="Asthma").click()
    expect(page.locator("#entity")).to_contain_text("WARD:asthma")
    page.locator(".node", has_text="Wheeze").press("Enter")
    expect(page.locator("#entity")).to_contain_text("WARD:wheeze")
    expect(page.locator(".node[aria-expanded=true]")).to_have_text(["Asthma", "Wheeze"], use_inner_text=False)
    expect(page.get_by_role("button", name="Saved texts")).to_have_count(0)
    assert problems == []


def test_a_crowded_graph_is_legible_and_every_concept_keeps_its_facts(page, address):
    page.goto(address)
    ask(page, f"Which of these can I take together: {', '.join(DRUGS)}?")
    expect(page.locator(".linked")).to_have_count(15)
    expect(page.locator(".node", has_text=f"{CLASS_NAME} 0")).to_be_visible()
    assert page.locator("#graph svg").evaluate(FLAWS) == []
    drawn = " ".join(page.locator(".linked").all_text_contents())
    [left_out] = [drug for drug in DRUGS if drug.title() not in drawn]
    page.get_by_role("button", name=f"{left_out}: drug").click()
    expect(page.locator("#entity")).to_contain_text("Pharmacologic Substance")
    link = page.locator("#entity .ids", has_text="DrugBank").get_by_role("link")
    expect(link).to_have_attribute("href", f"https://go.drugbank.com/drugs/{left_out}")

    wide = page.locator("#graph svg").element_handle()
    page.set_viewport_size(PHONE)
    wide.wait_for_element_state("hidden")
    assert page.locator("#graph svg").evaluate(FLAWS) == []
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_misspelled_topic_goes_by_its_name_and_a_denial_stays_struck_through(page, address):
    page.goto(address)
    ask(page, "What is bronchitus?")
    expect(page.locator("#topics strong")).to_have_text("Bronchitis")
    expect(page.locator("#topics").get_by_role("link", name="For patients")).to_have_attribute("href", ward.PAGE)
    ask(page, "I have no bronchitus. Is it asthma?")
    expect(page.locator("mark.corrected")).to_have_css("text-decoration-line", "line-through")
    hue = """types => types.map(type => {
        document.body.dataset.type = type;
        return Number(getComputedStyle(document.body).getPropertyValue("--hue"));
    })"""
    assert page.evaluate(hue, list(TYPE_HUES)) == list(TYPE_HUES.values())


def test_corrections_show_at_once_and_load_as_a_table(page, address, graph, tmp_path):
    page.goto(address)
    ask(page, "I have a cough and a fever.")
    for entity, term, choice in ("cough", "wheeze", "Wheeze"), ("fever", None, "No concept"):
        page.get_by_role("button", name=f"{entity}: disorder").click()
        page.get_by_text("Wrong? Correct it").click()
        if term:
            page.get_by_label("Find another concept").fill(term)
            page.keyboard.press("Enter")
        else:
            page.get_by_label("Only in a sentence with").fill("cough")
        page.locator(".choices").get_by_role("button", name=choice).click()
        expect(page.get_by_role("button", name=f"{entity}: disorder")).to_have_accessible_name(
            re.compile("your choice")
        )
    expect(page.locator(".linked")).to_have_text(["Wheeze"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    download.value.save_as(tmp_path / "corrections.csv")
    page.get_by_role("button", name="Undo").first.click()
    expect(page.locator(".linked")).to_have_text(["Cough"])

    with connect() as kb:
        kb.load(tmp_path / "corrections.csv", name="corrections")
        try:
            documents = kb.link_many(["I have a cough and a fever.", "I have a fever."], kbs=["ward", "corrections"])
            linked = [{concept.id for entity in one.entities for concept in entity.concepts} for one in documents]
        finally:
            kb.unload("corrections")
    assert linked == [{"WARD:wheeze"}, {"WARD:fever"}]


def test_a_wait_is_shown_and_has_an_end(page, address):
    page.clock.install()
    page.goto(address)
    page.route("**/link", lambda route: None)
    page.get_by_role("button", name="Two drugs").click()
    page.clock.fast_forward(5_000)
    expect(page.locator("#progress")).to_contain_text("Still working")
    page.clock.fast_forward(75_000)
    expect(page.get_by_role("alert")).to_contain_text("no answer in 75 s")
    expect(page.locator("#progress")).to_be_empty()


def test_the_question_reaches_no_address_and_no_storage(page, address):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(address)
    ask(page, "Is my asthma inherited?")
    assert "inherited" not in " ".join([*addresses, page.url, page.locator("#browser").get_attribute("href")])
    assert page.context.storage_state() == {"cookies": [], "origins": []}
    assert page.evaluate("[sessionStorage.length, history.state]") == [0, None]
    page.goto(f"{address}/health")
    page.go_back()
    expect(page.locator("#question")).to_have_value("")


def test_markup_in_a_question_or_a_name_is_shown_as_text(page, address):
    page.goto(address)
    text = f"<b>Is ileitis</b> {ward.MARKUP} &amp; </textarea><script>document.title=1</script> bad?"
    ask(page, text)
    assert page.locator("#marked").text_content() == text
    page.get_by_role("button", name="ileitis").first.click()
    expect(page.locator("#entity h3")).to_have_text(ward.MARKUP)
    assert (page.locator("main").locator("b, img, script").count(), page.title()) == (0, "kbgraph")


def test_nested_equal_and_crossing_entities_keep_the_text_whole(page, address):
    page.goto(address)
    marked = page.evaluate(
        """async () => {
            const { markEntities } = await import("./static/marking.js");
            const into = document.createElement("p");
            const entities = [[2, 22], [18, 22], [18, 22], [18, 26]].map(([start, end]) => ({ start, end }));
            const marks = markEntities(into, { text: "😀 pain in my left knee cap.", entities });
            const texts = entities.map((entity) => marks.get(entity).textContent);
            return [into.textContent, texts, into.querySelectorAll("button").length];
        }"""
    )
    assert marked == ["😀 pain in my left knee cap.", ["pain in my left knee", "knee", "knee", " cap"], 4]


def test_it_works_by_keyboard_alone(page, address):
    page.goto(address)
    expect(page.locator("#question")).to_be_focused()
    page.keyboard.type(ward.QUESTION)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#graph svg")).to_be_visible()
    for _ in range(page.locator("#ask button:visible, #topics a").count() + 2):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#entity h3")).to_have_text("Cough")


def test_examples_fit_a_phone_and_lose_no_typed_text(page, address):
    page.set_viewport_size(PHONE)
    page.goto(address)
    page.locator("#question").fill("My own words")
    for example in page.locator("#examples [data-text]").all():
        example.click()
        expect(page.locator("#marked")).to_have_text(example.get_attribute("data-text"))
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.get_by_role("button", name="Back to my question").click()
    expect(page.locator("#question")).to_have_value("My own words")
    ask(page, f"{ward.QUESTION} {'x' * 200}")
    expect(page.locator("#graph svg")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_refusal_is_shown_in_place_of_the_last_answer(page, address):
    page.goto(address)
    ask(page, ward.QUESTION)
    page.locator("#question").evaluate("box => { box.hidden = true; box.value = 'x '.repeat(1_000_001) }")
    page.get_by_role("button", name="Link", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("over the limit")
    expect(page.locator("#result")).to_be_hidden()


def test_with_its_token_the_page_searches_saved_texts(page, address, graph, tmp_path):
    posts = ["Is asthma inherited? I have a cough.", "<b>My</b> bronchitis gives me a cough.", "I have no asthma."]
    with connect() as kb:
        kb.save(kb.link_many(posts, kbs=["ward"]), collection="page")
    try:
        with ward.served(tmp_path / "log", "--saved", KBGRAPH_TOKEN=TOKEN) as guarded:
            page.goto(guarded)
            ask(page, "Can asthma be inherited?")
            expect(page.get_by_label("Token")).to_be_focused()
            page.keyboard.type("it’s\n")
            expect(page.get_by_role("alert")).to_contain_text("A token has no")
            page.get_by_label("Token").fill(f"“{TOKEN}”")
            page.keyboard.press("Enter")
            expect(page.locator("#asks")).to_contain_text("who is at risk")
            expect(page.locator("#similar li").first).to_contain_text(posts[0])
            page.get_by_role("button", name="Saved texts that mention it").click()
            expect(page.locator("#found .marked")).to_have_text(posts[:1])
            page.locator("#chart").get_by_role("button", name="Cough").click()
            expect(page.locator("#found mark")).to_have_text(["cough", "cough"])
            page.get_by_label("Texts that mention").fill("lung disease")
            page.get_by_label("Count denials too").check()
            expect(page.locator("#found-title")).to_have_text("3 texts with lung disease")
            assert sorted(page.locator("#found .marked").all_text_contents()) == sorted(posts)
            expect(page.locator("#chart tr", has_text="Cough")).to_contain_text("2")
            assert page.context.storage_state()["origins"] == []
    finally:
        delete_documents(graph, None)


def test_a_page_of_another_origin_reads_nothing(page, address, tmp_path):
    read = "url => fetch(url).then(() => 'read', () => 'refused')"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as other:
        Thread(target=other.serve_forever, args=(0.02,), daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        outcomes = [page.evaluate(read, url) for url in (page.url, f"{address}/knowledge-bases", f"{address}/health")]
        other.shutdown()
    assert outcomes == ["read", "refused", "refused"]


def test_the_api_docs_open_beside_the_page_and_their_examples_run_offline(page, address):
    page.goto(address)
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="API docs").click()
    for operation, answer in ("link", "WARD:asthma"), ("concept", "Reactive airways"):
        block = opened.value.locator(f"#operations-default-{operation}")
        block.locator(".opblock-summary-control").click()
        block.get_by_role("button", name="Try it out").click()
        block.get_by_role("button", name="Execute").click()
        expect(block.locator(".live-responses-table")).to_contain_text(answer)


def test_neo4j_browser_draws_what_browse_opens(page, address, graph, kbgraph):
    no_desktop = dict.fromkeys(("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"), "")
    opened = kbgraph("browse", "WARD:asthma", "WARD:cough", "WARD:bronchitis", "--kb", "ward", env=no_desktop)
    page.goto(opened.stdout.strip())
    page.get_by_test_id("password").fill(graph.password_file.read_text(encoding="utf-8").strip())
    page.get_by_test_id("connect").click()
    expect(page.get_by_text("Getting started with Neo4j Browser")).to_be_visible()
    expect(page.get_by_text("node.Kbgraph {")).to_be_visible()
    page.get_by_test_id("editor-Run").click()
    expect(page.locator("g.node")).to_have_count(4)
    assert {"Asthma", "Cough", "Bronchitis"} < {text.strip() for text in page.locator("g.node").all_text_contents()}
    assert sorted(page.locator("g.relationship text").all_text_contents()) == ["IS_A", "IS_A", "SYMPTOM"]
    asthma = page.locator("g.node", has_text="Asthma")
    expect(asthma.locator("circle.b-outline")).to_have_attribute("fill", "#f1cac5")
    asthma.dblclick()
    for caption in "Disease or Syndrome", "Salbutamol":
        expect(page.locator("g.node", has_text=re.compile(caption.replace(" ", r"\s*")))).to_be_visible()
    expect(page.get_by_text("ERROR", exact=True)).to_have_count(0)


def test_schemathesis_finds_no_fault(address, tmp_path):
    # No schema can say that a term has words, or that an id exists.
    allowed = json.dumps(["2xx", "404", "422"])
    settings = (
        f'[[operations]]\ninclude-path = "/lookup"\nchecks.positive_data_acceptance.expected-statuses = {allowed}'
    )
    (tmp_path / "schemathesis.toml").write_text(settings, encoding="utf-8")
    command = [Path(sysconfig.get_path("scripts"), "schemathesis"), "run", f"{address}/openapi.json"]
    options = "--checks all --max-examples 20 --seed 1 --phases examples,coverage,fuzzing"
    done = subprocess.run([*command, *options.split()], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout
