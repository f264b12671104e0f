import { disconnect } from "../client.js";
import { keepToken } from "../token.js";
import { button, lineForm } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import { note } from "../ui/parts.js";
import { clearToasts, withCode } from "../ui/toasts.js";

const closing = new AbortController();

/** Aborted when a gate takes the page, so that listeners let go of the views and their data. */
export const closed = closing.signal;

const reload = () => location.reload();

/** Replaces the whole page. The only way on is to load it afresh. */
function showGate(title, ...children) {
  disconnect();
  closing.abort();
  clearToasts();
  document.title = "iq-local";
  const logo = h("img", { src: "icon.svg", alt: "", width: 48, height: 48 });
  redraw(document.body, h("main.gate.stack", logo, h("h1", title), children));
  document.querySelector("input, button").focus();
}

export function showPairing({ refused = false } = {}) {
  const problem = h("div", { role: "alert" }, refused && note("That link is not the current one."));
  const label = "The link that iq serve printed";
  const placeholder = `${location.origin}/#token=…`;
  showGate(
    "Connect to your assistant",
    h("p.muted", withCode("Paste the link that `iq serve` printed in your terminal. "),
      "It keeps other programs and sites out of your profile."),
    lineForm({ label, placeholder, action: "Connect", look: "primary" }, (link) =>
      keepToken(link) ? reload() : redraw(problem, note("That is not such a link."))),
    problem,
  );
}

export function showUnreachable(error) {
  showGate(
    "Cannot start",
    h("p.muted", withCode(error.message)),
    button("Try again", reload, { look: "primary" }),
  );
}

export function showFarewell() {
  showGate(
    "This visit has ended",
    h("p.muted", "Its searches, and all that was learned from them, have been erased."),
    button("Start a new visit", reload, { look: "primary" }),
  );
}
