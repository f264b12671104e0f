import { get } from "../client.js";
import { h, redraw } from "../ui/dom.js";
import { capital, count } from "../ui/format.js";
import { bar, pageHead } from "../ui/parts.js";
import { clarifyBox } from "./clarify.js";

function branch(node, most) {
  const { name, experiences, own, lessons, children } = node;
  const label = [
    h("strong", capital(name)),
    own && h("span.badge", `${own} yours`),
    h("span.measure", bar(experiences / most), h("span", count(experiences, "experience"))),
  ];
  if (!lessons.length && !children.length) return h("li", h("div.twig", label));
  return h("li",
    h("details",
      h("summary.twig", label),
      lessons.length && h("ul.lines", lessons.map((lesson) => h("li", lesson))),
      children.length && h("ul.tree", children.map((child) => branch(child, most)))));
}

export function treeView() {
  const tree = h("ul.tree");

  async function enter() {
    const domains = await get("/tree");
    const most = Math.max(1, ...domains.map((domain) => domain.experiences));
    redraw(tree, domains.map((domain) => branch(domain, most)));
  }

  const element = h("div.page",
    pageHead("Knowledge tree", "What it has learned about when to ask, and for what, by subject."),
    h("div.columns", h("div.card", tree), clarifyBox()));
  return { element, enter };
}
