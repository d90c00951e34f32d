// A page of work: its questions, its keys, and the way on to the next page.
// A kind of task has a script that calls `start`, and makes this class or a subclass.
import { shortcutOf } from "../keys.js";
import "./enlarge.js";
import { answerByNumber, asked, goTo, isAnswered, isBroken, isMissing, numberChoices, pointOut } from "./questions.js";
import { Saver } from "./saver.js";
import { say } from "./words.js";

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
    this.firstFocus = form.querySelector(".workspace"); // Arrow keys then scroll it.
    this.mainAnswerMissing = say("chooseAnswer");
    this.saver = null; // The practice and the preview save nothing.
    if (form.querySelector("[data-saved]")) {
      this.saver = new Saver(form, { complain: (message) => this.complain(message), redraw: () => this.redraw() });
    }
  }

  /** Makes the page respond. It is called once a subclass's constructor has run too. */
  activate() {
    this.assignKeys();
    numberChoices(this.form);
    this.form.addEventListener("input", ({ target }) => this.changed(target));
    this.form.addEventListener("submit", (event) => this.submit(event));
    this.form.addEventListener("keydown", (event) => this.key(event));
    this.back?.addEventListener("click", (event) => this.undo(event));
    for (const button of this.buttons) button.addEventListener("click", () => this.choose(button.value));
    this.update();
    this.firstFocus.focus({ preventScroll: true });
  }

  get isPictureBroken() {
    return isBroken(this.form.querySelector("[data-item-picture]"));
  }

  /** An answer button sends the page, unless something else is asked too. */
  get needsContinueButton() {
    return this.isPictureBroken || Boolean(this.main.value && asked(this.form).length);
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
    // An optional question is shown too, and then waits for Continue.
    const open = asked(this.form).find((question) => !isAnswered(question));
    if (open) goTo(open);
    else this.timer = setTimeout(() => this.form.requestSubmit(), SECOND_THOUGHTS);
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
    this.update();
    const { name, type, value } = field ?? this.main;
    this.saver?.changed(name, type === "checkbox" ? [value] : []);
  }

  /** Called after the form's fields were set from the server's draft. */
  redraw() {
    this.update();
  }

  /** Brings the bar up to date. */
  update() {
    if (!this.main) return;
    for (const button of this.buttons) button.ariaPressed = button.value === this.main.value;
    this.next.hidden = !this.needsContinueButton;
  }

  submit(event) {
    const missing = asked(this.form).find(isMissing);
    const lacksMainAnswer = this.main && !this.main.value && !this.isPictureBroken;
    if (this.saver || missing || lacksMainAnswer) event.preventDefault();
    if (missing) pointOut(missing);
    else if (lacksMainAnswer) this.complain(this.mainAnswerMissing);
    else this.saver?.send();
  }

  complain(message) {
    this.problem.textContent = message;
    this.problem.hidden = false;
  }
}

/** Calls `makePage` with the form that is shown, and with each one that htmx puts in its place. */
export function start(makePage) {
  let page = makePage(document.getElementById("task-form"));
  page.activate();

  document.addEventListener("htmx:afterSettle", () => {
    const form = document.getElementById("task-form");
    if (form === page.form) return;
    scrollTo({ top: 0, behavior: "instant" });
    page = makePage(form);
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
  if (target.matches("dialog")) target.close();
}
