// One entity: its concepts, their ids, and why they were chosen.

import { factsView } from "./concepts.js";
import { html, row } from "./elements.js";
import { remarks } from "./marking.js";
import { savedButton } from "./saved.js";

function titleView(title, type, tags) {
  const tagViews = tags.filter(Boolean).map((tag) => html("span", { class: "tag" }, tag));
  return html("div", { class: "title", "data-type": type }, html("h2", {}, title), tagViews);
}

function conceptView(concept) {
  const why = row("Why", concept.explanation?.reasons.join(" ") ?? "");
  return html("article", {}, html("h3", {}, concept.name), factsView(concept, [why]), savedButton(concept));
}

export function describeEntity(entity) {
  const context = [entity.hypothetical && "asked about or suspected", entity.experiencer === "other" && "someone else’s"];
  const none = entity.byUser ? "You said that these words are no concept." : "No concept was found for these words.";
  return [
    titleView(entity.text, entity.type, [entity.type, ...remarks(entity), ...context]),
    ...(entity.concepts.length ? entity.concepts.map(conceptView) : [html("p", {}, none)]),
    html("dl", {}, row("Topic?", entity.topic_reasons.join(" "))),
  ];
}

// A concept of the graph that the question does not mention.
export function describeConcept(concept) {
  return [titleView(concept.name, concept.type, ["not in the question"]), html("article", {}, factsView(concept), savedButton(concept))];
}
