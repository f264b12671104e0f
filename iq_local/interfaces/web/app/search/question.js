import { button, lineForm } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import { capital } from "../ui/format.js";

const OWN_WORDS = { label: "Answer in your own words", placeholder: "Your own words" };

function asking({ text, reason, options, meanings }, reply) {
  let begun = null;
  const form = lineForm({ ...OWN_WORDS, action: "Answer" }, (detail) =>
    reply({ choice: begun, detail }));
  const input = form.querySelector("input");

  function pick(choice) {
    const detail = input.value.trim() || null;
    // This option asks for words. Chosen a second time, it is sent without them.
    const needsWords = meanings[choice].reply === "narrow" && !detail && begun !== choice;
    if (!needsWords) return reply({ choice, detail });
    begun = choice;
    buttons[choice].ariaPressed = "true";
    input.placeholder = "Which things?";
    input.focus();
  }

  const buttons = options.map((option, choice) => button(capital(option), () => pick(choice)));
  return h("section.question", { "aria-labelledby": "question-title" },
    h("div", h("h2", { id: "question-title" }, text), h("p", reason)),
    h("div.actions",
      buttons,
      h("div.actions.otherwise", form, button("Skip", () => reply({}), { look: "quiet" }))));
}

export function questionPanel(conversation) {
  const element = h("div.question-slot", { "aria-live": "polite" });
  let drawn;

  function draw({ question }) {
    // Drawing the same question again would empty an answer that is half typed.
    if (drawn === JSON.stringify(question)) return;
    drawn = JSON.stringify(question);
    redraw(element, question && asking(question, (reply) => conversation.answer(reply)));
  }

  return { element, draw };
}
