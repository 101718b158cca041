// Concepts and the relations between them, as SVG.

import { svg } from "./elements.js";
import { layOut } from "./layout.js";

// In pixels. A caption wraps at `wrap`, and its box has `padding` on each side.
const NAME = { size: 12.5, weight: 600, line: 15, wrap: 120, padding: [9, 6] };
const RELATION = { size: 11.5, weight: 400, line: 13, wrap: 60, padding: [3, 1] };
const ARROW = { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerUnits: "userSpaceOnUse", markerWidth: 8, markerHeight: 8, orient: "auto" };

const ruler = document.createElement("canvas").getContext("2d");
const inWords = (relation) => relation.toLowerCase().replaceAll("_", " ");

// A box for the whole of a text. It grows for a long word rather than cutting it.
function caption(text, { size, weight, line, wrap, padding }) {
  ruler.font = `${weight} ${size}px ${getComputedStyle(document.body).fontFamily}`;
  const measure = (words) => ruler.measureText(words).width;
  const lines = [];
  for (const word of text.split(/\s+/)) {
    if (lines.length && measure(`${lines.at(-1)} ${word}`) <= wrap) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return { lines, width: Math.max(...lines.map(measure)) + 2 * padding[0], height: lines.length * line + 2 * padding[1] };
}

function captionView({ x, y, width, height }, lines, { size, weight, line, padding }) {
  const row = (words, i) => svg("tspan", { x: x + width / 2, y: y + padding[1] + line * (i + 0.5) }, `${words} `);
  return [svg("rect", { x, y, width, height, rx: padding[1] }), svg("text", { "font-size": size, "font-weight": weight }, lines.map(row))];
}

// One concept has one arrow to another, however many relations it has to it.
function arrows(relations) {
  const between = Map.groupBy(relations.filter((one) => one.subject !== one.object), (one) => `${one.subject} ${one.object}`);
  return [...between.values()].map((group) => ({
    ends: [group[0].subject, group[0].object],
    label: caption(group.map((one) => inWords(one.relation)).join(", "), RELATION),
    sources: [...new Set(group.map((one) => one.source).filter(Boolean))],
  }));
}

function edgeView({ sections: [{ startPoint, bendPoints = [], endPoint }], labels: [place] }, { ends, label, sources }, concepts) {
  const points = [startPoint, ...bendPoints, endPoint].map(({ x, y }) => `${x},${y}`).join(" ");
  const sentence = [concepts[ends[0]].name, ...label.lines, concepts[ends[1]].name].join(" ");
  return svg(
    "g",
    { class: "edge", role: "img" },
    svg("title", {}, sentence, sources.length > 0 && `. Source: ${sources.join("; ")}`),
    svg("polyline", { points, "marker-end": "url(#arrow)" }),
    captionView(place, label.lines, RELATION),
  );
}

function nodeView(place, { lines }, concept, { entityOf, isOpen, choose }) {
  const entity = entityOf(concept);
  const kind = ["node", entity && "linked", entity?.topic && "topic"].filter(Boolean).join(" ");
  const button = { role: "button", tabindex: 0, "aria-expanded": isOpen(concept) };
  const group = svg("g", { class: kind, "data-type": entity?.type ?? "", ...button }, captionView(place, lines, NAME));
  group.addEventListener("click", () => choose(concept));
  group.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    choose(concept);
  });
  return group;
}

// `behaviour` says which entity a concept was linked from, whether its neighbours are shown, and what a click does.
// The drawing's `.node` elements are in the order of the concepts.
export async function draw({ concepts, relations }, room, behaviour) {
  const nodes = concepts.map((concept) => caption(concept.name, NAME));
  const edges = arrows(relations);
  const { width, height, scale, ...placed } = await layOut(nodes, edges, room);
  const lines = placed.edges.map((route, i) => edgeView(route, edges[i], concepts));
  const boxes = placed.children.map((place, i) => nodeView(place, nodes[i], concepts[i], behaviour));
  // Where lines cross, a concept's own are easier to follow in colour.
  const light = (place) => lines.forEach((line, i) => line.classList.toggle("lit", edges[i].ends.includes(place)));
  boxes.forEach((box, place) => {
    for (const event of ["pointerenter", "focus"]) box.addEventListener(event, () => light(place));
    for (const event of ["pointerleave", "blur"]) box.addEventListener(event, () => light(null));
  });
  const frame = { viewBox: `0 0 ${width} ${height}`, width: width * scale, height: height * scale, role: "group" };
  return svg("svg", frame, svg("marker", ARROW, svg("path", { d: "M0 0L8 4L0 8z" })), lines, boxes);
}
