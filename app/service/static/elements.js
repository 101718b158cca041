// Builds elements. Strings become text nodes, so nothing from a question or a knowledge base is ever read as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export const $ = (id) => document.getElementById(id);

// A link that opens in another tab, so that the typed question is still here afterwards.
export function outward(href, text) {
  return html("a", { href, target: "_blank", rel: "noreferrer" }, text);
}

// A term and its description, for a <dl>. With an empty description there is neither.
export function row(title, content) {
  return content.length ? [html("dt", {}, title), html("dd", {}, content)] : [];
}

export function button(text, onClick, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", () => onClick());
  return element;
}
