import { h } from "./dom.js";
import { clearErrors, showError } from "./toasts.js";

/** A handler that shows its failure, and runs once at a time. Disabling would lose the focus. */
export function busyWhile(work) {
  return async (event) => {
    event.preventDefault();
    const control = event.submitter ?? event.currentTarget;
    if (control.ariaDisabled === "true") return;
    control.ariaDisabled = "true";
    clearErrors();
    try {
      await work();
    } catch (error) {
      showError(error);
    } finally {
      control.ariaDisabled = null;
    }
  };
}

export function button(content, work, { look = "plain", label, key, ...more } = {}) {
  const attributes = { type: "button", "aria-label": label, "data-key": key, ...more };
  return h(`button.${look}`, { ...attributes, onclick: busyWhile(work) }, content);
}

/** The browser neither remembers what is typed here, nor sends it to a spelling service. */
export const textInput = (attributes) =>
  h("input", { type: "text", autocomplete: "off", spellcheck: "false", ...attributes });

export const field = (label, control) => h("label.field", h("span", label), control);

/** One line of text and its button. The line is emptied once `work` has succeeded. */
export function lineForm({ label, placeholder, action, look = "plain", maxlength = 2000 }, work) {
  const input = textInput({ "aria-label": label, placeholder, maxlength });
  const onsubmit = busyWhile(async () => {
    const typed = input.value;
    if (!typed.trim()) return input.focus();
    await work(typed.trim());
    if (input.value === typed) input.value = "";
  });
  return h("form.line", { onsubmit }, input, h(`button.${look}`, action));
}

export const chip = (text, attributes) =>
  h("label.chip", h("input", { type: "checkbox", ...attributes }), h("span", text));

/** A button that opens the file picker. */
export function filePicker(content, work, { look = "plain", ...attributes } = {}) {
  const onchange = busyWhile(() => {
    const files = [...input.files];
    input.value = "";
    return files.length && work(files);
  });
  const input = h("input", { type: "file", hidden: true, onchange, ...attributes });
  return [button(content, () => input.click(), { look }), input];
}

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
