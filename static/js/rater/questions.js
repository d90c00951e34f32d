// What every form of questions shares: finding the unanswered ones, and number keys.
import { shortcutOf } from "../keys.js";
import { say } from "./words.js";

export const isAnswered = (question) =>
  Boolean(question.querySelector("input:checked:not([value=''])") || question.querySelector("textarea")?.value.trim());

export const isBroken = (element) =>
  Boolean(element.closest("[data-item-picture]")?.querySelector("[name$='.flag'][value=broken]:checked"));

/** Whether its answer follows from that to another question, so that it is not asked. */
export function isImplied(question) {
  const { followsFrom, followsValue } = question.dataset;
  if (!followsFrom) return false;
  return followsFrom.split(" ").some((name) => question.form.elements[name]?.value === followsValue);
}

/** The questions that are being asked, without those for reporting a picture. */
export function asked(form) {
  const questions = [...form.querySelectorAll(".question:not(.picture *)")];
  return questions.filter((question) => !isBroken(question) && !isImplied(question));
}

export const isMissing = (question) => question.matches("[data-required]") && !isAnswered(question);

export function goTo(question) {
  (question.querySelector("input:checked") ?? question.querySelector("input, textarea")).focus({ preventScroll: true });
  question.scrollIntoView({ block: "nearest" });
}

export function pointOut(question) {
  question.classList.add("wanted");
  question.querySelector("legend").dataset.wanted = say("pleaseAnswer");
  goTo(question);
}

/** Gives the first nine choices of each question their digit, unless it brings its own, and shows it on the label. */
export function numberChoices(form) {
  for (const question of form.querySelectorAll(".question")) {
    const hasOwnKeys = question.querySelector("input[data-key]:not([data-alone])");
    const inputs = [...question.querySelectorAll("input:not([data-key])")];
    if (!hasOwnKeys) inputs.slice(0, 9).forEach((input, index) => (input.dataset.key = index + 1));
    for (const input of question.querySelectorAll("input[data-key]")) {
      input.closest("label").dataset.key = input.dataset.key;
    }
  }
}

/** The input of `question` that a pressed digit stands for, if any. */
export function inputForKey(event, question) {
  const key = shortcutOf(event);
  if (!question || !/^\d$/.test(key) || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return null;
  if (event.target.matches("textarea")) return null;
  return question.querySelector(`input[data-key="${key}"]`);
}

/** A digit picks that choice of the focused question. After a single choice, focus moves to the next question. */
export function answerByNumber(event, form) {
  const question = event.target.closest(".question");
  const input = inputForKey(event, question);
  if (!input) return;
  event.preventDefault();
  input.focus();
  input.click();
  const follows = (other) => question.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING;
  const next = asked(form).find((other) => follows(other) && !isAnswered(other));
  if (input.type === "radio" && next) goTo(next);
}
