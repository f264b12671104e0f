import { post } from "../client.js";
import { lineForm } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { assumption, card, waiting } from "../ui/parts.js";

const FORM = { label: "A request to clarify", placeholder: "e.g. Plan a trip", action: "Try" };

const detail = ({ question, options }) =>
  h("li", h("div",
    h("strong", question),
    options.length && h("ul.tags", options.map((option) => h("li", option)))));

const outcome = ({ request, vague, p_vague: chance, missing, assumed }) => [
  h("p",
    h("q", request), " is ", h("strong", vague ? "vague" : "clear"),
    ` (${percent(chance)} likely to be vague).`,
    missing.length && " It would ask:"),
  missing.length && h("ul.rows", missing.map(detail)),
  assumed.map(assumption),
];

export function clarifyBox() {
  const result = h("div.clarified.stack", { role: "status" });

  async function clarify(request) {
    redraw(result, waiting("Thinking it over…"));
    const found = await post("/clarify", { request, private: true }).finally(() => redraw(result));
    redraw(result, outcome(found));
  }

  return card("Try a request", "See what it would ask first. Nothing is kept.",
    lineForm({ ...FORM, look: "primary" }, clarify), result);
}
