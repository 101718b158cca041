// Places boxes, lines and their labels with the Eclipse Layout Kernel, whose layered method keeps all three apart.

import "./vendor/elk-api.js";

const OPTIONS = {
  "elk.algorithm": "layered",
  "elk.edgeRouting": "ORTHOGONAL",
  "elk.padding": "[top=4,left=4,bottom=4,right=4]",
  "elk.spacing.nodeNode": 10,
  "elk.spacing.edgeEdge": 8,
  "elk.spacing.componentComponent": 16,
  "elk.layered.spacing.nodeNodeBetweenLayers": 10,
  "elk.layered.spacing.edgeEdgeBetweenLayers": 9,
  "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
};
// A drawing that is too wide may shrink to this share of its size, where names are still 10 pixels high. Then it scrolls.
const SMALLEST_SCALE = 0.8;

let elk = null;

// Nodes have a `width` and a `height`. Edges have `ends`, which are places among the nodes, and a `label` with a size.
// Of the two directions, the one that fits `width` is kept, or if both do, the shorter.
export async function layOut(nodes, edges, width) {
  elk ??= new ELK({ workerUrl: new URL("vendor/elk-worker.min.js", import.meta.url) });
  const graph = (direction) => ({
    id: "graph",
    layoutOptions: { ...OPTIONS, "elk.direction": direction, "elk.aspectRatio": width / 500 },
    children: nodes.map(({ width, height }, place) => ({ id: `node ${place}`, width, height })),
    edges: edges.map(({ ends, label }, place) => ({
      id: `edge ${place}`,
      sources: [`node ${ends[0]}`],
      targets: [`node ${ends[1]}`],
      labels: [{ ...label, text: label.lines.join(" "), layoutOptions: { "elk.edgeLabels.inline": true } }],
    })),
  });
  const layouts = await Promise.all(["RIGHT", "DOWN"].map((direction) => elk.layout(graph(direction))));
  const overflow = (layout) => Math.max(0, layout.width * SMALLEST_SCALE - width);
  const [best] = layouts.sort((a, b) => overflow(a) - overflow(b) || a.height - b.height);
  return { ...best, scale: Math.max(SMALLEST_SCALE, Math.min(1, width / best.width)) };
}
