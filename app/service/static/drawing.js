// The linked concepts and the paths between them, as SVG.

import { svg } from "./elements.js";
import { layOut } from "./layout.js";

const MARGIN = { x: 72, y: 24 };
const AREA_PER_NODE = 18000;
const LINE = 18;

const inWords = (relation) => relation.toLowerCase().replaceAll("_", " ");

function caption(name) {
  const lines = [];
  for (const word of name.split(/\s+/)) {
    if (lines.length && lines.at(-1).length + word.length < LINE) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  if (lines.length > 2) lines.splice(1, Infinity, lines.slice(1).join(" "));
  return lines.map((line) => (line.length > LINE ? `${Array.from(line).slice(0, LINE - 1).join("")}…` : line));
}

// Two concepts get one line, however many relations they have.
function joined(relations) {
  const pairs = new Map();
  for (const { subject, relation, object, source } of relations.filter((one) => one.subject !== one.object)) {
    const key = [subject, object].sort().join();
    if (!pairs.has(key)) pairs.set(key, { ends: [subject, object], names: new Set(), sources: new Set(), both: false });
    const pair = pairs.get(key);
    pair.names.add(inWords(relation));
    if (source) pair.sources.add(`${inWords(relation)}: ${source}`);
    pair.both ||= pair.ends[0] !== subject;
  }
  return [...pairs.values()];
}

// Where the line from one box's centre towards another's leaves the box.
function border(box, towards) {
  const [dx, dy] = [towards.x - box.x, towards.y - box.y];
  const share = Math.min(0.5, (box.width / 2 + 2) / Math.abs(dx), (box.height / 2 + 2) / Math.abs(dy));
  return [box.x + dx * share, box.y + dy * share];
}

function edge(from, to, { names, sources, both }) {
  const [start, end] = [border(from, to), border(to, from)];
  const arrows = { "marker-end": "url(#arrow)", "marker-start": both ? "url(#arrow)" : "none" };
  return svg(
    "g",
    { class: "edge" },
    svg("title", {}, [...sources].join("\n")),
    svg("path", { d: `M${start}L${end}`, ...arrows }),
    svg("text", { x: (start[0] + end[0]) / 2, y: (start[1] + end[1]) / 2 + 2 }, [...names].join(", ")),
  );
}

function node({ x, y, width, height, lines }, concept, entity, choose) {
  const kind = ["node", entity && "linked", entity?.topic && "topic"].filter(Boolean).join(" ");
  const group = svg(
    "g",
    { class: kind, "data-type": entity?.type ?? "", transform: `translate(${x} ${y})` },
    svg("title", {}, `${concept.name} (${concept.id}, ${concept.kb})`),
    svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: 8 }),
    lines.map((line, i) => svg("text", { y: 17 + 13 * i - height / 2 }, line)),
  );
  if (entity) group.addEventListener("click", () => choose(entity));
  return group;
}

// `entityOf` gives the entity that a concept was linked from, if any.
export function draw({ concepts, relations }, width, entityOf, choose) {
  const height = Math.max(concepts.length > 3 ? 270 : 180, Math.round((concepts.length * AREA_PER_NODE) / width));
  const pairs = joined(relations);
  const inner = [width - 2 * MARGIN.x, height - 2 * MARGIN.y];
  const places = layOut(concepts.length, pairs.map((pair) => pair.ends), ...inner).map(({ x, y }, i) => {
    const lines = caption(concepts[i].name);
    const size = { width: 20 + 6.6 * Math.max(...lines.map((line) => line.length)), height: 13 + 13 * lines.length };
    return { x: x + MARGIN.x, y: y + MARGIN.y, lines, ...size };
  });
  const told = relations.map((one) => `${concepts[one.subject].name}, ${inWords(one.relation)}, ${concepts[one.object].name}${one.source ? ` (${one.source})` : ""}`);
  const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto-start-reverse" };
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": told.join(". ") || "The concepts have no relations." },
    svg("marker", arrow, svg("path", { d: "M0 0L8 4L0 8z" })),
    pairs.map((pair) => edge(...pair.ends.map((end) => places[end]), pair)),
    concepts.map((concept, i) => node(places[i], concept, entityOf(concept), choose)),
  );
}
