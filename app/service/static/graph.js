// The graph under a linked question. A click on a concept adds its neighbours, and another takes them away.

import { fetchDrawing, keyOf } from "./concepts.js";
import { draw } from "./drawing.js";
import { $ } from "./elements.js";

const MOST_DRAWN = 15;

// The ids of the latest question, and what is drawn of them so far.
let wanted = null;
let shown = null;

function note({ ids, drawing: { graph, left_out, browser_url } }) {
  const sources = new Set(graph.relations.flatMap((relation) => relation.source?.split("; ") ?? []));
  return [
    "Click a concept to add its neighbours. Grey concepts are not in the question.",
    ids.length > MOST_DRAWN && `These are the first ${MOST_DRAWN} of ${ids.length} concepts, topics first.`,
    left_out && `There was no room for ${left_out.toLocaleString("en")} more.`,
    sources.size && `The relations are from: ${[...sources].join("; ")}. Point at a line for its own source.`,
    browser_url && "Browser asks for Neo4j’s password; “kbgraph status” shows where the local one is.",
  ].filter(Boolean).join(" ");
}

async function redraw() {
  const { drawing, opened, entityOf, choose } = shown;
  const width = (shown.width = $("graph").clientWidth);
  const picture = await draw(drawing.graph, width, { entityOf, choose, isOpen: (concept) => opened.has(concept.id) });
  if (shown?.drawing === drawing && shown.width === width) $("graph").replaceChildren(picture);
}

async function load(view, signal) {
  const drawing = await fetchDrawing(view.ids.slice(0, MOST_DRAWN), [...view.opened], signal);
  if (view.ids !== wanted) return; // Another question was linked meanwhile.
  shown = { ...view, drawing };
  $("drawing").hidden = false;
  $("browser").hidden = !drawing.browser_url;
  $("browser").href = drawing.browser_url ?? "";
  $("graph-note").textContent = note(shown);
  await redraw();
}

// `entityOf` gives the entity that a concept was linked from, if any. `choose` is called with a clicked concept.
export async function showGraph(ids, entityOf, choose, signal) {
  [wanted, shown] = [ids, null];
  $("drawing").hidden = true;
  $("graph").replaceChildren();
  if (ids.length) await load({ ids, entityOf, choose, opened: new Set() }, signal);
}

export async function toggleNeighbours(concept, signal) {
  const opened = new Set(shown.opened);
  if (!opened.delete(concept.id)) opened.add(concept.id);
  await load({ ...shown, opened }, signal);
  // The layout is new, so the concept is found again for the user.
  const place = shown?.drawing.graph.concepts.map(keyOf).indexOf(keyOf(concept));
  $("graph").querySelectorAll(".node")[place]?.focus();
}

window.addEventListener("resize", () => {
  if (shown && ![0, shown.width].includes($("graph").clientWidth)) redraw();
});
