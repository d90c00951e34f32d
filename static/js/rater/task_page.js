// A page of work: its two passes, its keys, and the way on to the next page.
// A kind of task has a script that calls `start`, with this class or with a subclass.
import { shortcutOf } from "../keys.js";
import { answerByNumber, goTo, isAnswered, isBroken, pointOut, required } from "./questions.js";
import { Saver } from "./saver.js";

// Long enough to see the choice, and for a double click not to answer the next pair too.
const SECOND_THOUGHTS = 250;
const RETRY_PICTURE = 5000;

export class TaskPage {
  constructor(form) {
    this.form = form;
    this.main = form.querySelector("[data-main]"); // holds the answer that the buttons give, if there are any
    this.buttons = [...form.querySelectorAll("[data-answer]")];
    this.next = form.querySelector("[data-next]");
    this.back = form.querySelector("[data-back]");
    this.count = form.querySelector("[data-count]");
    this.problem = form.querySelector("[data-problem]");
    this.firstFocus = form;
    this.mainAnswerMissing = "Choose an answer.";
    this.saver = null; // The practice and the preview save nothing.
    if (form.querySelector("[data-saved]")) {
      this.saver = new Saver(form, { complain: (message) => this.complain(message), redraw: () => this.redraw() });
    }
  }

  /** Makes the page respond. It is called once a subclass's constructor has run too. */
  activate() {
    this.assignKeys();
    this.form.addEventListener("input", ({ target }) => this.changed(target));
    this.form.addEventListener("submit", (event) => this.submit(event));
    this.form.addEventListener("keydown", (event) => this.key(event));
    this.back?.addEventListener("click", (event) => this.undo(event));
    for (const button of this.buttons) button.addEventListener("click", () => this.choose(button.value));
    for (const wide of this.form.querySelectorAll(".prose :is(table, math, pre)")) {
      if (wide.scrollWidth > wide.clientWidth) wide.tabIndex = 0; // so that the keyboard can scroll it
    }
    this.update();
    this.firstFocus.focus({ preventScroll: true });
  }

  get isPictureBroken() {
    return isBroken(this.form.querySelector("[data-item-picture]"));
  }

  /** An answer button sends the page, unless something else had to be answered after it. */
  get needsContinueButton() {
    return this.isPictureBroken || Boolean(this.main.value && required(this.form).length);
  }

  /** Each answer button gets the first Latin letter of its label, or else of its value, that is still free. */
  assignKeys() {
    this.keys = new Map();
    if (this.back) this.keys.set("u", this.back);
    for (const button of this.buttons) {
      const letters = (button.textContent + button.value).toLowerCase().match(/[a-z]/g) ?? [];
      const key = letters.find((letter) => !this.keys.has(letter));
      if (!key) continue;
      this.keys.set(key, button);
      button.ariaKeyShortcuts = key;
      const hint = document.createElement("kbd");
      hint.textContent = key.toUpperCase();
      hint.translate = false;
      hint.ariaHidden = true;
      button.append(hint);
    }
  }

  key(event) {
    if (event.target.matches("textarea") || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.repeat && event.key === "Enter") event.preventDefault();
    if (event.repeat || event.defaultPrevented) return;
    answerByNumber(event, this.form);
    this.keys.get(shortcutOf(event))?.click();
    if (event.key === "Enter" && !event.target.matches("button, summary, a")) {
      event.preventDefault();
      this.form.requestSubmit();
    }
  }

  choose(value) {
    this.main.value = value;
    this.changed();
    this.timer = setTimeout(() => this.form.requestSubmit(), SECOND_THOUGHTS);
  }

  /** An answer that has not left yet is the last one, so the pair before stays as it is. */
  undo(event) {
    if (!this.main.value) return;
    event.preventDefault();
    this.main.value = "";
    this.changed();
  }

  /** `field` is a question's input, or undefined for a pair's main answer. */
  changed(field) {
    clearTimeout(this.timer);
    field?.closest(".question").classList.remove("wanted");
    this.problem.hidden = true;
    // The second pass opens above as well as below, and must not push away what is being looked at.
    const top = field?.getBoundingClientRect().top;
    this.update();
    if (field) scrollBy({ top: field.getBoundingClientRect().top - top, behavior: "instant" });
    const { name, type, value } = field ?? this.main;
    this.saver?.changed(name, type === "checkbox" ? [value] : []);
  }

  /** Called after the form's fields were set from the server's draft. */
  redraw() {
    this.update();
  }

  /** Opens the second pass when it is due, finds the next unanswered question, and brings the bar up to date. */
  update() {
    const all = required(this.form);
    const secondPass = all.filter((question) => question.closest("[data-second-pass]"));
    const aboutPictures = all.filter((question) => question.closest("[data-item-picture]"));
    const firstPass = aboutPictures.filter((question) => !secondPass.includes(question));
    const isFirstDone = firstPass.every(isAnswered);
    for (const pass of this.form.querySelectorAll("[data-second-pass]")) {
      pass.disabled = !isFirstDone;
      if (isFirstDone || secondPass.some(isAnswered)) pass.hidden = false;
    }
    const asked = isFirstDone ? all.filter((question) => !firstPass.includes(question)) : firstPass;
    this.unanswered = asked.find((question) => !isAnswered(question));

    if (this.main) this.showMainAnswer();
    else this.showProgress(asked, secondPass, isFirstDone);
  }

  showMainAnswer() {
    for (const button of this.buttons) button.ariaPressed = button.value === this.main.value;
    this.next.hidden = !this.needsContinueButton;
  }

  showProgress(asked, secondPass, isFirstDone) {
    let stage = "Answered";
    if (secondPass.length) stage = isFirstDone ? "Second pass" : "First pass";
    const answered = asked.filter(isAnswered).length;
    this.count.textContent = this.unanswered ? `${stage}: ${answered} of ${asked.length}` : "All answered";

    const hasJustOpened = isFirstDone && secondPass.length && !secondPass.some(isAnswered);
    if (hasJustOpened) this.next.textContent = "Second pass";
    else if (this.unanswered) this.next.textContent = "Next question";
    else this.next.textContent = "Continue";
  }

  submit(event) {
    const lacksMainAnswer = this.main && !this.main.value && !this.isPictureBroken;
    if (this.saver || this.unanswered || lacksMainAnswer) event.preventDefault();
    if (this.unanswered && this.main) pointOut(this.unanswered);
    else if (this.unanswered) goTo(this.unanswered);
    else if (lacksMainAnswer) this.complain(this.mainAnswerMissing);
    else this.saver?.send();
  }

  complain(message) {
    this.problem.textContent = message;
    this.problem.hidden = false;
  }
}

/** Makes a `PageClass` for the page that is shown, and for each one that htmx puts in its place. */
export function start(PageClass) {
  let page = new PageClass(document.getElementById("task-form"));
  page.activate();

  document.addEventListener("htmx:afterSettle", () => {
    const form = document.getElementById("task-form");
    if (form === page.form) return;
    scrollTo({ top: 0, behavior: "instant" });
    page = new PageClass(form);
    page.activate();
    page.saver.show("saved");
  });

  // Meanwhile the work may have gone on in another tab.
  addEventListener("focus", () => page.saver?.refresh());
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) page.saver?.refresh();
  });
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted) location.reload();
  });
  document.getElementById("out-of-date").addEventListener("close", () => location.reload());

  document.addEventListener("error", retryPicture, { capture: true });
  document.addEventListener("click", openOrCloseDialog);
}

/** A picture that was cut off by the network comes back with it. */
function retryPicture({ target }) {
  if (!target.matches("img")) return;
  setTimeout(() => {
    if (target.isConnected) target.setAttribute("src", target.getAttribute("src"));
  }, RETRY_PICTURE);
}

function openOrCloseDialog({ target }) {
  if (target.closest("[data-guidelines]")) document.getElementById("guidelines").showModal();
  if (target.closest("#enlarged") || target.matches("dialog")) target.closest("dialog").close();
  const picture = target.closest("[data-enlarge]")?.querySelector("img");
  if (picture) {
    const enlarged = document.getElementById("enlarged");
    enlarged.querySelector("img").src = picture.src;
    enlarged.showModal();
  }
}
