// What every form of questions shares: finding the unanswered ones, and number keys.
import { shortcutOf } from "../keys.js";

export const isAnswered = (question) =>
  Boolean(question.querySelector("input:checked:not([value=''])") || question.querySelector("textarea")?.value.trim());

export const isBroken = (element) =>
  Boolean(element.closest("[data-item-picture]")?.querySelector("[name$='.flag'][value=broken]:checked"));

export const required = (form) => [...form.querySelectorAll("[data-required]")].filter((question) => !isBroken(question));

export function goTo(question) {
  (question.querySelector("input:checked") ?? question.querySelector("input, textarea")).focus({ preventScroll: true });
  // The rest of its pass comes into view too, where that fits.
  question.closest("[data-second-pass], [data-item-picture]")?.scrollIntoView({ block: "nearest" });
  question.scrollIntoView({ block: "nearest" });
}

export function pointOut(question) {
  question.classList.add("wanted");
  goTo(question);
}

/** A digit picks that choice of the focused question. After a single choice, focus moves on. */
export function answerByNumber(event, form) {
  const question = event.target.closest(".question");
  const key = shortcutOf(event);
  if (!/^[1-9]$/.test(key) || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const input = question?.querySelectorAll("input")[key - 1];
  if (!input) return;
  event.preventDefault();
  input.focus();
  input.click();
  const next = [...form.querySelectorAll(".question")].find(
    (other) =>
      question.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING &&
      other.matches("[data-required]:enabled") &&
      !isAnswered(other),
  );
  if (input.type === "radio" && next) goTo(next);
}
