// The questionnaire and the comprehension check.
import { answerByNumber, isAnswered, pointOut, required } from "./questions.js";

const form = document.querySelector("main form");
form.addEventListener("keydown", (event) => answerByNumber(event, form));
form.addEventListener("input", ({ target }) => target.closest(".question").classList.remove("wanted"));
form.addEventListener("submit", (event) => {
  const open = required(form).find((question) => !isAnswered(question));
  if (!open) return;
  event.preventDefault();
  pointOut(open);
});
