// What the knowledge bases hold about a concept: its page, its definition, and its ids with their sources.

import { html, outward, row } from "./elements.js";
import { request } from "./service.js";

const known = { concepts: new Map(), semanticTypes: {}, sources: new Map() };

export const keyOf = (concept) => `${concept.kb} ${concept.id}`;

// The concepts with these ids and the paths between them. What it says of each concept is kept for `factsView`.
export async function fetchDrawing(ids, expand, signal) {
  const drawing = await request("graph", { ids, expand }, signal);
  for (const concept of drawing.graph.concepts) known.concepts.set(keyOf(concept), concept);
  for (const [id, source] of Object.entries(drawing.id_sources)) known.sources.set(id, source);
  Object.assign(known.semanticTypes, drawing.semantic_types);
  return drawing;
}

export async function fetchFacts(concepts, signal) {
  const missing = concepts.filter((concept) => !known.concepts.has(keyOf(concept)));
  if (missing.length) await fetchDrawing(missing.map((concept) => concept.id), [], signal);
}

// A knowledge base could give any address, and only a web page's may become a link.
export function pageLink({ url }) {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) return null;
  const site = new URL(url).hostname;
  return outward(url, site === "medlineplus.gov" ? "For patients, on MedlinePlus" : `Read more at ${site}`);
}

function idsView(ids, ownVocabulary) {
  const byVocabulary = Map.groupBy(ids, (id) => known.sources.get(id).vocabulary ?? ownVocabulary);
  function idView(id) {
    const { vocabulary, url } = known.sources.get(id);
    const code = vocabulary ? id.slice(id.indexOf(":") + 1) : id;
    return [" ", url ? outward(url, code) : html("code", {}, code)];
  }
  return [...byVocabulary].map(([vocabulary, group]) => html("span", { class: "ids" }, vocabulary, group.flatMap(idView)));
}

// `rows` come before the concept's own. Those are left out until `fetchFacts` or `fetchDrawing` has brought them.
export function factsView(concept, rows = []) {
  const facts = known.concepts.get(keyOf(concept));
  if (!facts) return [html("dl", {}, ...rows)];
  const { id, kb, xrefs, broader, ingredients, definition } = facts;
  return [
    pageLink(facts),
    definition && html("p", { class: "definition" }, definition),
    html(
      "dl",
      {},
      ...rows,
      row("Contains", ingredients.join(", ")),
      row("Kind", facts.semantic_types.map((type) => known.semanticTypes[type]).join("; ")),
      row("Ids", idsView([id, ...xrefs], kb)),
      row("Broader", idsView(broader, kb)),
    ),
  ];
}
