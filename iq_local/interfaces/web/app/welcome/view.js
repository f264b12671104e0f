import { importer } from "../catalogue/importer.js";
import { status } from "../shell/status.js";
import { button } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import { pageHead } from "../ui/parts.js";
import { goalsForm, surveyForm } from "./survey.js";

const toSearch = () => (location.hash = "search");

export function welcomeView() {
  const element = h("div.page.narrow");
  const needsItems = !status.items && !status.kiosk;
  const steps = ["Your goals", "What you check", ...(needsItems ? ["A catalogue"] : [])];

  function show(step, title, lead, ...body) {
    const marks = steps.map((name, at) => h("li", { "aria-current": at === step && "step" }, name));
    redraw(element, h("ol.steps", { "aria-label": "Steps" }, marks), pageHead(title, lead), body);
    scrollTo(0, 0);
  }

  function showSurvey(items) {
    show(1, "What would you check?",
      "Imagine choosing each of these. Tick only what you would really look into.",
      surveyForm(items, afterSurvey));
  }

  function afterSurvey() {
    if (!needsItems) return toSearch();
    const onward = h("div.actions");
    const offer = () => redraw(onward, status.items
      ? button("Start searching", toSearch, { look: "primary" })
      : button("Do this later", toSearch, { look: "quiet" }));
    offer();
    show(2, "Add something to search",
      "It works offline, so it compares the items that you give it.",
      h("div.stack", importer(offer), onward));
  }

  const promise = status.kiosk
    ? "Everything is erased when your visit ends."
    : "Nothing leaves this machine.";
  if (needsItems && !status.first_run) afterSurvey();
  else {
    show(0, "A shopping assistant that learns what you check",
      `Six quick questions give it a start. ${promise}`,
      goalsForm(showSurvey, afterSurvey));
  }
  return { element };
}
