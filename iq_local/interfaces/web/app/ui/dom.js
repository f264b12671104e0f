const SVG = "http://www.w3.org/2000/svg";

const present = (children) => children.flat(Infinity).filter(Boolean);

function fill(element, classes, rest) {
  const [attributes, ...children] = rest[0]?.constructor === Object ? rest : [{}, ...rest];
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (typeof value === "boolean" && !name.startsWith("aria-")) {
      element.toggleAttribute(name, value);
    } else element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/** h("p.note", { id: "x" }, "text", child). Strings become text, and falsy children nothing. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS(SVG, tag), classes, rest);
}

/** Replaces the children. Focus goes to the one with the same data-key, or else the container. */
export function redraw(container, ...children) {
  const focused = document.activeElement;
  const heldFocus = container.contains(focused);
  container.replaceChildren(...present(children));
  if (!heldFocus) return;
  const keyed = [...container.querySelectorAll("[data-key]")];
  const heir = container.contains(focused)
    ? focused
    : keyed.find((each) => each.dataset.key === focused.dataset.key);
  if (!heir) container.tabIndex = -1;
  (heir ?? container).focus({ preventScroll: true });
}
