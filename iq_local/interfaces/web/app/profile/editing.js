import { patch } from "../client.js";
import { field, textInput } from "../ui/controls.js";
import { choose } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { announce } from "../ui/toasts.js";
import { STANCES } from "./claims.js";

export async function confirm(piece) {
  await patch(`/profile/${piece.id}`, {});
  announce("Confirmed. It now counts as your own word.");
  return true;
}

/** Says whether the piece was changed. */
export async function edit(piece) {
  const line = (value) => textInput({ value, required: true, maxlength: 120 });
  const stances = Object.entries(STANCES).map(([value, text]) =>
    h("option", { value, selected: value === piece.stance }, text));
  const inputs = {
    stance: h("select", stances),
    content: line(piece.content),
    scope: line(piece.scope),
  };
  const saved = await choose({
    title: "Edit this knowledge",
    body: [
      field("Stance", inputs.stance),
      field("Content", inputs.content),
      field("Scope", inputs.scope),
      h("p.muted", "A scope is a kind of thing, such as “kitchen appliances”, or “everything”."),
    ],
    actions: [{ text: "Save" }],
  });
  const changes = Object.entries(inputs)
    .map(([name, input]) => [name, input.value.trim()])
    .filter(([name, value]) => value !== piece[name]);
  if (!saved || !changes.length) return false;
  await patch(`/profile/${piece.id}`, Object.fromEntries(changes));
  announce("Saved.");
  return true;
}
