import { h } from "./dom.js";
import { icon } from "./icons.js";

export const pageHead = (title, lead) => h("div.page-head", h("h1", title), h("p", lead));

export const card = (title, lead, ...children) =>
  h("section.card.stack", h("div", h("h2", title), lead && h("p.muted", lead)), children);

export const note = (content, look = "warning") =>
  h(`p.note.${look}`, icon(look === "private" ? "lock" : look), h("span", content));

export const waiting = (text) => h("p.waiting", text);

export const empty = (title, text, ...more) =>
  h("div.empty", h("strong", title), h("p", text), more);

export const assumption = ({ name, value, source }) =>
  note([`Assumed ${name}: `, h("strong", value), ` (from ${source})`], "stated");

export const quotes = (evidence) =>
  h("ul.quotes", evidence.map(({ quote, source }) =>
    h("li", h("q", quote), " ", h("span.source", source))));

export function itemTitle({ id, title, url }) {
  if (!/^https?:\/\//i.test(url ?? "")) return title;
  return h("a", { href: url, target: "_blank", rel: "noreferrer", "data-key": id }, title);
}

export function bar(share) {
  const filled = h("span");
  filled.style.width = `${share * 100}%`;
  return h("span.bar", { "aria-hidden": true }, filled);
}
