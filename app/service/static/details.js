// One entity: its concepts, their ids, and why they were chosen.

import { factsView } from "./concepts.js";
import { html, row } from "./elements.js";
import { remarks } from "./marking.js";

const MOST_SHOWN = 4;
const HOW = {
  exact: "Matches",
  "full-text": "Is close to",
  respelled: "Once respelled, matches",
  abbreviation: "Is defined in the text as short for",
  coordination: "With the word that it shares in a list, matches",
};

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function reasons({ how, winner, losers, relations }) {
  const kind = winner.kind === "synonym" ? "synonym" : `${winner.kind} name`;
  const support = ({ name, triples, type_relations }) => {
    const ways = [triples && counted(triples, "direct relation"), type_relations && `${type_relations} by semantic type`];
    return `Fits with ${name}: ${ways.filter(Boolean).join(", ")}.`;
  };
  const rivals = losers.slice(0, MOST_SHOWN).map((loser) => `${loser.name} (${loser.id}, prior ${loser.prior})`);
  if (losers.length > MOST_SHOWN) rivals.push(`${losers.length - MOST_SHOWN} more`);
  return [
    `${HOW[how] ?? "Matches"} the ${kind} “${winner.matched_name}”.`,
    losers.length ? `Chosen, with prior ${winner.prior}, over ${rivals.join("; ")}.` : "It was the only candidate.",
    ...relations.slice(0, MOST_SHOWN).map(support),
  ];
}

function conceptView(concept) {
  const why = concept.explanation ? [row("Why", reasons(concept.explanation).join(" "))] : [];
  return html("article", {}, html("h3", {}, concept.name), factsView(concept, why));
}

function topicView(entity) {
  const features = Object.entries(entity.topic_features ?? {});
  const feature = ([name, weight]) => [html("dt", {}, `${weight > 0 ? "+" : "−"}${Math.abs(weight).toFixed(2)}`), html("dd", {}, name)];
  return html(
    "details",
    {},
    html("summary", {}, `${entity.topic ? "A topic" : "Not a topic"}, with a score of ${entity.topic_score.toFixed(2)}`),
    html("p", { class: "note" }, "What moved its log odds most:"),
    html("dl", {}, features.flatMap(feature)),
  );
}

export function describeEntity(entity) {
  const tags = [entity.type, ...remarks(entity), entity.experiencer === "other" && "someone else’s"].filter(Boolean);
  return [
    html(
      "div",
      { class: "title", "data-type": entity.type },
      html("h2", {}, entity.text),
      tags.map((tag) => html("span", { class: "tag" }, tag)),
    ),
    ...entity.concepts.map(conceptView),
    ...(entity.concepts.length ? [] : [html("p", {}, "No knowledge base has a concept for these words.")]),
    topicView(entity),
  ];
}

// A concept of the graph that the question does not mention.
export function describeConcept(concept) {
  const title = html("div", { class: "title", "data-type": concept.type }, html("h2", {}, concept.name));
  title.append(html("span", { class: "tag" }, "not in the question"));
  return [title, html("article", {}, factsView(concept))];
}
