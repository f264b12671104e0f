import { h } from "./dom.js";
import { icon } from "./icons.js";

const SHOWN_MS = 5000;
const errors = h("div", { role: "alert" });
const news = h("div", { role: "status" });

export const toasts = h("div.toasts", errors, news);

/** The server's messages put commands in backticks. */
export const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));

export const clearErrors = () => errors.replaceChildren();

export function clearToasts() {
  clearErrors();
  news.replaceChildren();
}

export function showError(error) {
  if (error.kind === "cancelled") return;
  if (!error.kind) reportError(error);
  const dismiss = { type: "button", "aria-label": "Dismiss", onclick: clearErrors };
  errors.replaceChildren(
    h("div.toast.failed",
      icon("warning"),
      h("p", withCode(error.message)),
      h("button.round", dismiss, icon("cross"))),
  );
}

export function announce(text) {
  const toast = h("div.toast", icon("check"), h("p", text));
  news.replaceChildren(toast);
  setTimeout(() => toast.remove(), SHOWN_MS);
}
