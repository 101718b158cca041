// The question, with its entities marked.

import { html } from "./elements.js";

export function remarks(entity) {
  const { topic, negated, corrected, byUser } = entity;
  return [topic && "topic", negated && "negated", corrected && `read as ${corrected}`, byUser && "your choice"].filter(Boolean);
}

// The button is the label after the words, so that one entity inside another makes no button inside a button.
function entityButton(entity) {
  const words = [entity.type, ...remarks(entity)];
  return html("button", {
    type: "button",
    "data-label": words.join(" · "),
    "aria-label": `${entity.text}: ${words.join(", ")}`,
    "aria-controls": "entity",
    "aria-pressed": false,
  });
}

// Fills `into`, and gives each entity's <mark>. `label` gives what follows an entity's words.
export function markEntities(into, { text, entities }, label = entityButton) {
  const letters = Array.from(text); // Offsets count code points, and JavaScript counts UTF-16 units.
  const marks = new Map();
  const open = [];
  let done = 0;

  const innermost = () => (open.length ? marks.get(open.at(-1)) : into);
  function writeTo(end) {
    if (end > done) innermost().append(letters.slice(done, end).join(""));
    done = Math.max(done, end);
  }
  function close() {
    writeTo(open.at(-1).end);
    innermost().append(label(open.pop()));
  }

  into.replaceChildren();
  const lastFirst = (a, b) => b.start - a.start || a.entity.end - b.entity.end;
  const waiting = entities.map((entity) => ({ entity, start: entity.start })).reverse().sort(lastFirst);
  while (waiting.length) {
    const { entity, start } = waiting.pop();
    while (open.length && open.at(-1).end <= start) close();
    if (open.length && open.at(-1).end < entity.end) {
      // Elements cannot cross, so an entity that crosses another's end is marked from that end on.
      waiting.push({ entity, start: open.at(-1).end });
      waiting.sort(lastFirst);
      continue;
    }
    writeTo(start);
    const mark = html("mark", { "data-type": entity.type });
    for (const flag of ["topic", "negated", "corrected"]) mark.classList.toggle(flag, Boolean(entity[flag]));
    innermost().append(mark);
    marks.set(entity, mark);
    open.push(entity);
  }
  while (open.length) close();
  writeTo(letters.length);
  return marks;
}
