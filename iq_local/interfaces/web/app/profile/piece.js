import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { bar, quotes } from "../ui/parts.js";
import { claim } from "./claims.js";

const confidence = (name, share) => h("span.measure", `${name} `, bar(share), percent(share));

/** `actions` gives the work behind each button, by the button's text. */
export function pieceEntry(piece, actions) {
  const { id, stance, content, scope, evidence } = piece;
  const buttons = Object.entries(actions).map(([verb, work]) =>
    button(verb, () => work(piece), {
      look: "quiet.small",
      label: `${verb}: ${stance} ${content} for ${scope}`,
      key: `${verb} ${id}`,
    }));
  return h("li.piece", { id: `piece-${id}`, "data-stance": stance },
    h("p.claim", claim(piece)),
    h("div.measures",
      confidence("Content", piece.content_confidence),
      confidence("Scope", piece.scope_confidence)),
    h("div.actions", buttons),
    evidence.length &&
      h("details",
        h("summary", { "data-key": `evidence ${id}` }, `Evidence (${evidence.length})`),
        quotes(evidence)));
}
