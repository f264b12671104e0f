// Every element is made here, and every string becomes a text node.

export const byId = (id) => document.getElementById(id);

export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(Boolean));
  return element;
}

/** A message, with what stands in backticks set as code. */
export function worded(message) {
  return message.split("`").map((part, place) => (place % 2 ? make("code", {}, part) : part));
}
