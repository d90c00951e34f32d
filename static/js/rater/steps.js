// The questionnaire and the comprehension check.
import { answerByNumber, asked, isMissing, numberChoices, pointOut } from "./questions.js";

const form = document.querySelector("main form");
numberChoices(form);
form.addEventListener("keydown", (event) => answerByNumber(event, form));
form.addEventListener("input", ({ target }) => target.closest(".question").classList.remove("wanted"));
form.addEventListener("submit", (event) => {
  const open = asked(form).find(isMissing);
  if (!open) return;
  event.preventDefault();
  pointOut(open);
});
