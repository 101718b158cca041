// Sends the question and shows the answer. The question and the token are kept in this page's memory only.

import { fetchFacts, keyOf, pageLink } from "./concepts.js";
import { askedInWords } from "./asks.js";
import { corrected, correctionView } from "./corrections.js";
import { describeConcept, describeEntity } from "./details.js";
import { $, html } from "./elements.js";
import { showGraph, toggleNeighbours } from "./graph.js";
import { markEntities } from "./marking.js";
import { showSimilar } from "./saved.js";
import { request, task } from "./service.js";

let shown = null;

const entityOf = (concept) => shown.ranked.find((entity) => entity.concepts.some((one) => keyOf(one) === keyOf(concept)));

// Shows an entity or, with none, a concept of the graph.
function choose(entity, concept) {
  if (entity !== shown.chosen) {
    const original = shown.linked.entities[shown.entities.indexOf(entity)];
    $("correct").replaceChildren(entity ? correctionView(shown.linked, original) : "");
  }
  shown.chosen = entity;
  for (const [other, mark] of shown.marks) mark.lastChild.setAttribute("aria-pressed", other === entity);
  $("about").replaceChildren(...(entity ? describeEntity(entity) : describeConcept(concept)));
}

const reveal = task(async (signal, entity) => {
  choose(entity);
  $("status").textContent = `${entity.text}: ${entity.concepts.map((concept) => concept.name).join("; ") || "no concept"}`;
  $("about").firstChild.scrollIntoView({ block: "nearest" });
  await fetchFacts(entity.concepts, signal);
  if (shown.chosen === entity) choose(entity);
});

const explore = task((signal, concept) => {
  choose(entityOf(concept), concept);
  return toggleNeighbours(concept, signal);
});

// A topic goes by its concept's name, and not by the way that it was spelled.
function showTopics(entities) {
  const nameOf = (entity) => entity.concepts[0]?.name ?? entity.corrected ?? entity.text;
  const topics = new Map(entities.filter((one) => one.topic).map((one) => [nameOf(one).toLowerCase(), one]));
  const view = (topic) =>
    html("p", {}, html("strong", { "data-type": topic.type }, nameOf(topic)), topic.concepts.map(pageLink).find(Boolean));
  const none = entities.length ? "None found" : "No medical terms found";
  $("topics").replaceChildren(...(topics.size ? [...topics.values()].map(view) : [none]));
  $("status").textContent = `Entities: ${entities.length}. Topic: ${[...topics.keys()].join("; ") || "none"}.`;
}

// `place` is that of the entity to show first. By default it is the topic.
async function showDocument(linked, signal, place) {
  const entities = linked.entities.map((entity) => corrected(linked, entity));
  const ranked = entities.toSorted((a, b) => b.topic - a.topic || b.topic_score - a.topic_score);
  shown = { linked, entities, ranked, marks: markEntities($("marked"), { text: linked.text, entities }) };
  for (const [entity, mark] of shown.marks) {
    mark.addEventListener("click", (event) => {
      event.stopPropagation();
      reveal(entity);
    });
  }
  showTopics(ranked);
  $("asking").hidden = !linked.asks.length;
  $("asks").textContent = askedInWords(linked.asks);
  $("result").hidden = false;
  $("entity").hidden = !ranked.length;
  if (ranked.length) choose(entities[place] ?? ranked[0]);
  const ids = new Set(ranked.flatMap((entity) => entity.concepts.map((concept) => concept.id)));
  await showGraph([...ids], entityOf, explore, signal);
  if (shown.chosen) choose(shown.chosen);
}

const showCorrected = task(async (signal) => {
  if (!$("result").hidden) await showDocument(shown.linked, signal, shown.entities.indexOf(shown.chosen));
});

const link = task(async (signal) => {
  const text = $("question").value;
  let linked = null;
  $("result").setAttribute("aria-busy", true);
  try {
    if (!text.trim()) throw new Error("Type a question first, or try an example.");
    linked = await request("link", { text, explain: true }, signal);
    await Promise.all([showDocument(linked, signal), showSimilar(text, signal)]);
  } finally {
    if (!signal.aborted) {
      $("result").hidden = !linked; // An earlier answer must not pass for this question's.
      $("result").setAttribute("aria-busy", false);
    }
  }
});

// What the user typed waits behind a button of its own while they try an example.
let typed = "";

function askInstead(text) {
  $("question").value = text;
  $("own").hidden = !typed.trim() || text === typed;
  link();
}

$("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  link();
});
$("question").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) link();
});
$("question").addEventListener("input", () => {
  typed = $("question").value;
  $("own").hidden = true;
});
$("corrections").addEventListener("corrected", () => showCorrected());
$("own").addEventListener("click", () => askInstead(typed));
for (const example of $("examples").querySelectorAll("[data-text]")) {
  example.addEventListener("click", () => askInstead(example.dataset.text));
}
$("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  $($("linking").hidden ? "search" : "ask").requestSubmit();
});
