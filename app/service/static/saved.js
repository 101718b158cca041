// Saved texts, where the service may give them out: a view that searches them, and those like a linked question.

import { ASKS, askedInWords } from "./asks.js";
import { $, button, html } from "./elements.js";
import { markEntities } from "./marking.js";
import { request, task } from "./service.js";

const MOST_TEXTS = 50;
const MOST_BARS = 15;

// The specification lists /find only if the service was started with --saved. It needs no token.
const isOffered = fetch("openapi.json").then((answer) => answer.json()).then(({ paths }) => "/find" in paths, () => false);

// A name can belong to several concepts, so one that the page put in the box is searched for by its id.
let picked = null;

const texts = (number) => `${number.toLocaleString("en")} ${number === 1 ? "text" : "texts"}`;

function origin({ collection, id, columns }) {
  const cells = Object.entries(columns).filter(([, value]) => value).map(([name, value]) => `${name}: ${value}`);
  return [id === null ? collection : `${collection}, ${id}`, ...cells];
}

function foundView(found) {
  const text = html("p", { class: "marked" });
  const spans = new Map(found.mentions.map((mention) => [`${mention.start} ${mention.end}`, mention]));
  markEntities(text, { text: found.text, entities: [...spans.values()] }, () => "");
  const asks = found.asks.length ? [`asks ${askedInWords(found.asks)}`] : [];
  return html("li", {}, text, html("p", { class: "note" }, [...origin(found), ...asks].join(" · ")));
}

function barView({ concept_id, concept_name, type, texts: count, forms }, most) {
  const bar = html("span", { class: "bar" });
  bar.style.width = `${(100 * count) / most}%`;
  const name = button(concept_name, () => searchFor({ id: concept_id, name: concept_name }), { title: forms.join(", ") });
  return html("tr", { "data-type": type }, html("th", {}, name), html("td", {}, bar), html("td", {}, count.toLocaleString("en")));
}

const search = task(async (signal) => {
  const typed = $("term").value.trim();
  const term = typed === picked?.name ? picked.id : typed;
  const scope = { asks: $("asked").value || null, negated: $("denials").checked };
  $("answers").hidden = true;
  const [counted, found] = await Promise.all([
    request("count", { ...scope, with: term || null, limit: MOST_BARS }, signal),
    term && request("find", { ...scope, terms: [term], limit: MOST_TEXTS }, signal),
  ]);
  const most = Math.max(...counted.concepts.map((row) => row.texts));
  $("chart-title").textContent = term ? "Mentioned in the same texts" : `Most mentioned, in ${texts(counted.total)}`;
  $("chart").replaceChildren(...counted.concepts.map((row) => barView(row, most)));
  $("chart-note").textContent = [
    counted.concepts.length ? "Each bar counts texts. Click a name to read them." : "There is nothing to count.",
    term && "Being mentioned together does not show that one thing causes or treats another.",
    !counted.total && "“kbgraph link --save” saves texts.",
  ].filter(Boolean).join(" ");
  $("found").hidden = !found;
  if (found) {
    const part = found.total > found.texts.length ? `The first ${found.texts.length} of ` : "";
    $("status").textContent = $("found-title").textContent = `${part}${texts(found.total)} with ${typed}`;
    $("found-list").replaceChildren(...found.texts.map(foundView));
  }
  $("answers").hidden = false;
});

function showView(name) {
  for (const tab of $("views").children) {
    const view = tab.getAttribute("aria-controls");
    tab.setAttribute("aria-pressed", view === name);
    $(view).hidden = view !== name;
  }
}

function searchFor(concept) {
  picked = concept;
  $("term").value = concept.name;
  showView("saved");
  search();
}

// A button that opens the saved texts which mention a concept, if there can be any.
export function savedButton(concept) {
  return !$("views").hidden && button("Saved texts that mention it", () => searchFor(concept), { class: "link" });
}

function similarView(similar) {
  const { topics, concepts, asks } = similar.why;
  const shared = [
    topics.length && `same topic: ${topics.join("; ")}`,
    concepts.length && `also mentions ${concepts.join("; ")}`,
    asks.length && `also asks ${askedInWords(asks)}`,
  ].filter(Boolean);
  const note = [...origin(similar), ...(shared.length ? shared : ["alike only in wording or meaning"])].join(" · ");
  return html("li", {}, html("p", { class: "marked" }, similar.text), html("p", { class: "note" }, note));
}

export async function showSimilar(text, signal) {
  $("similar").hidden = true;
  if (!(await isOffered)) return;
  const { similar } = await request("similar", { text }, signal);
  $("similar-list").replaceChildren(...similar.map(similarView));
  $("similar").hidden = !similar.length;
}

isOffered.then((offered) => ($("views").hidden = !offered));
$("asked").append(...Object.entries(ASKS).map(([type, words]) => html("option", { value: type }, words)));
for (const tab of $("views").children) tab.addEventListener("click", () => showView(tab.getAttribute("aria-controls")));
$("saved-tab").addEventListener("click", () => $("answers").hidden && search());
for (const id of ["asked", "denials"]) $(id).addEventListener("change", () => search());
$("search").addEventListener("submit", (event) => {
  event.preventDefault();
  search();
});
