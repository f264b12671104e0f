import { get, post } from "../client.js";
import { checkStatus } from "../shell/status.js";
import { busyWhile, button, chip, textInput } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { capital } from "../ui/format.js";

const GOALS = ["products", "restaurants", "tours"];

const ticked = (group) => [...group.querySelectorAll(":checked")].map((input) => input.value);

const footer = (action, onSkip) =>
  h("div.actions",
    h("button.primary", action),
    button("Skip the survey", onSkip, { look: "quiet" }));

/** Gives `onItems` the survey's items for the chosen goals. */
export function goalsForm(onItems, onSkip) {
  const onsubmit = busyWhile(async () => {
    const query = new URLSearchParams(ticked(form).map((goal) => ["goal", goal]));
    onItems(await get(`/survey?${query}`));
  });
  const form = h("form.card.stack", { onsubmit },
    h("fieldset.goals",
      h("legend", "What will you search for?"),
      h("div.actions", GOALS.map((value, at) => chip(capital(value), { value, checked: !at })))),
    footer("Continue", onSkip));
  return form;
}

export function surveyForm(items, onDone) {
  const unsaved = new Set(items.map(({ thing, options }) => {
    const label = `Something else for ${thing}`;
    const own = textInput({ "aria-label": label, placeholder: "Something else", maxlength: 120 });
    const group = h("fieldset.card",
      h("legend", capital(thing)),
      h("div.actions", options.map((value) => chip(value, { value })), own));
    return { thing, group, own };
  }));

  const onsubmit = busyWhile(async () => {
    for (const entry of unsaved) {
      const interests = [...ticked(entry.group), entry.own.value.trim()].filter(Boolean);
      if (interests.length) await post("/record", { thing: entry.thing, interests, survey: true });
      // After a failure, a second try must not count these twice.
      unsaved.delete(entry);
    }
    checkStatus();
    onDone();
  });
  return h("form.stack", { onsubmit },
    h("div.survey", [...unsaved].map(({ group }) => group)),
    footer("Save and continue", onDone));
}
