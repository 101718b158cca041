// Correcting a wrong link, and the list of corrections. They stay in this page's memory until they are downloaded.

import { fetchDrawing } from "./concepts.js";
import { $, button, html } from "./elements.js";
import { request, requestText, task } from "./service.js";

const MOST_OFFERED = 6;

// By their words and `near`, so that a second thought replaces the first.
const corrections = new Map();
let isDownloaded = true;

const wordsOf = ({ text }, entity) => {
  const { start, end } = entity.concepts[0] ?? entity;
  return Array.from(text).slice(start, end).join("");
};

function changed() {
  const item = ([key, { words, right, near }]) => {
    const sentence = `“${words}” is ${right?.name ?? "no concept"}${near && `, near “${near}”`} `;
    return html("li", {}, sentence, button("Undo", () => corrections.delete(key) && changed()));
  };
  isDownloaded = !corrections.size;
  $("corrections").hidden = !corrections.size;
  $("corrections-list").replaceChildren(...[...corrections].map(item));
  $("corrections").dispatchEvent(new Event("corrected"));
}

// The entity as the user has corrected it, if they have.
export function corrected(linked, entity) {
  const correction = [...corrections.values()].findLast((one) => one.linked === linked && one.entities.includes(entity));
  if (!correction) return entity;
  const { right } = correction;
  return { ...entity, type: right?.type ?? entity.type, concepts: right ? [right] : [], corrected: null, byUser: true };
}

const correct = task(async (signal, linked, entity, id, near) => {
  const words = wordsOf(linked, entity);
  const right = id && (await fetchDrawing([id], [], signal)).graph.concepts.find((concept) => concept.id === id);
  const isAlike = (other) => other === entity || (!near && wordsOf(linked, other).toLowerCase() === words.toLowerCase());
  const key = JSON.stringify([words.toLowerCase(), near]);
  const wrong = entity.concepts.map((concept) => concept.id);
  corrections.delete(key);
  corrections.set(key, { words, near, right, wrong, linked, entities: linked.entities.filter(isAlike) });
  changed();
});

// `entity` is as it was linked, before any correction.
export function correctionView(linked, entity) {
  const words = wordsOf(linked, entity);
  const near = html("input", { placeholder: "such as: seizure; keppra", spellcheck: false });
  const term = html("input", { type: "search", required: "", spellcheck: false });
  const offered = html("div", { class: "choices" });
  const choice = (name, id) => button(name, () => correct(linked, entity, id, near.value.trim()), { title: id ?? "" });
  function offer(concepts) {
    const distinct = [...new Map(concepts.map(({ id, name }) => [id, name]))].slice(0, MOST_OFFERED);
    offered.replaceChildren(...distinct.map(([id, name]) => choice(name, id)), choice("No concept", null));
  }
  const search = task(async (signal) => {
    const matches = (await request("lookup", { term: term.value }, signal)).filter((match) => match.type);
    offer(matches);
    if (!matches.length) offered.prepend("No concept has a name like that.");
  });
  const form = html("form", { autocomplete: "off" }, html("label", {}, "Find another concept", term), html("button", {}, "Find"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    search();
  });
  offer(entity.concepts.flatMap((concept) => concept.explanation.losers));
  return html(
    "details",
    { class: "correct" },
    html("summary", {}, "Wrong? Correct it"),
    html("label", {}, "Only in a sentence with (optional)", near),
    form,
    html("p", {}, `Choose what “${words}” means:`),
    offered,
  );
}

const download = task(async (signal) => {
  const body = [...corrections.values()].map(({ words, near, wrong, right }) => ({ words, near, wrong, right: right?.id ?? null }));
  // Reading the answer as text takes off the byte order mark, which Excel needs.
  const table = new Blob(["\ufeff", await requestText("corrections", { corrections: body }, signal)], { type: "text/csv" });
  html("a", { href: URL.createObjectURL(table), download: "corrections.csv" }).click();
  isDownloaded = true;
});

$("download").addEventListener("click", () => download());
window.addEventListener("beforeunload", (event) => isDownloaded || event.preventDefault());
