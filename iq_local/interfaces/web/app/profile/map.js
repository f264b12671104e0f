import { h, svg } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { bar } from "../ui/parts.js";
import { STANCES } from "./claims.js";

function link(piece, at, pieces) {
  const y = ((at + 0.5) / pieces.length) * 100;
  return svg("path", {
    d: `M0 ${y}C55 ${y} 45 50 100 50`,
    "data-stance": piece.stance,
    "stroke-width": 1 + 5 * piece.scope_confidence ** 2,
  });
}

function node(piece, onPick) {
  const { stance, content, content_confidence: sure, scope_confidence: reach } = piece;
  return h("li", { "data-stance": stance },
    h("button.node", { type: "button", onclick: () => onPick(piece) },
      h("span.name", `${STANCES[stance]} `, h("strong", content)),
      h("span.measure", bar(sure), h("span.unseen", " content confidence "), percent(sure))),
    h("span.reach", h("span.unseen", "scope confidence "), percent(reach)));
}

/** Contents on the left, each linked to its scope on the right. */
export function knowledgeMap(pieces, onPick) {
  const frame = { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true };
  const groups = [...Map.groupBy(pieces, (piece) => piece.scope)].map(([scope, held]) =>
    h("div.map-group",
      h("ul", { "aria-label": `For ${scope}` }, held.map((piece) => node(piece, onPick))),
      h("div.links", svg("svg", frame, held.map(link))),
      h("p.scope", scope)));
  return h("figure.map",
    h("div.map-head", { "aria-hidden": true }, h("span", "Content"), h("span", "Scope")),
    groups,
    h("figcaption.muted",
      "The bar is how sure it is that you care. The line, and its number, is how sure it is of ",
      "where that holds."));
}
