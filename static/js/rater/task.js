// A page of work: its two passes, its keys, and the way on to the next page.
import { Highlighter } from "./highlighter.js";
import { answerByNumber, goTo, isAnswered, isBroken, pointOut, required } from "./questions.js";
import { Saver } from "./saver.js";

// Long enough to see the choice, and for a double click not to answer the next pair too.
const SECOND_THOUGHTS = 250;

class Sheet {
  constructor(form) {
    const part = (name) => form.querySelector(`[data-${name}]`);
    Object.assign(this, { form, main: part("main"), next: part("next"), count: part("count"), problem: part("problem") });
    this.buttons = [...form.querySelectorAll("[data-answer]")];
    this.back = part("back");
    this.back?.addEventListener("click", (event) => this.undo(event));
    const callbacks = { complain: (message) => this.complain(message), redraw: () => this.redraw() };
    this.saver = part("saved") && new Saver(form, callbacks);
    this.highlighter = form.elements.spans && new Highlighter(form, (words) => this.marksChanged(words));
    this.offerKeys();

    form.addEventListener("input", ({ target }) => this.changed(target));
    form.addEventListener("submit", (event) => this.submit(event));
    form.addEventListener("keydown", (event) => this.key(event));
    for (const button of this.buttons) button.addEventListener("click", () => this.choose(button.value));
    for (const wide of form.querySelectorAll(".prose :is(table, math, pre)")) {
      if (wide.scrollWidth > wide.clientWidth) wide.tabIndex = 0; // so that the keyboard can scroll it
    }
    this.update();
    (this.highlighter?.box ?? form).focus({ preventScroll: true });
  }

  get brokenPair() {
    return isBroken(this.form.querySelector(".pair"));
  }

  /** Each answer button gets the first letter of its label that is still free. */
  offerKeys() {
    this.keys = new Map(this.back ? [["u", this.back]] : []);
    for (const button of this.buttons) {
      const key = [...button.textContent.toLowerCase()].find((letter) => /\p{L}/u.test(letter) && !this.keys.has(letter));
      if (!key) continue;
      this.keys.set(key, button);
      button.ariaKeyShortcuts = key;
      button.append(Object.assign(document.createElement("kbd"), { textContent: key.toUpperCase(), ariaHidden: true }));
    }
  }

  key(event) {
    if (event.target.matches("textarea") || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.repeat && event.key === "Enter") event.preventDefault();
    if (event.repeat || event.defaultPrevented) return;
    answerByNumber(event, this.form);
    this.keys.get(event.key.toLowerCase())?.click();
    if (event.key === "Enter" && !event.target.matches("button, summary, a")) {
      event.preventDefault();
      this.form.requestSubmit();
    }
  }

  choose(value) {
    if (this.form.elements.spans?.value) return this.complain("Some words are marked. Remove them first, or continue.");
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

  marksChanged(touchedWords) {
    if (!touchedWords.length) return;
    this.saver?.changed("spans", touchedWords);
    this.main.value = this.form.elements.spans.value ? "marked" : "";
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

  redraw() {
    this.highlighter?.reload();
    this.update();
  }

  update() {
    const all = required(this.form);
    const first = all.filter((question) => question.closest("[data-item-picture]") && !question.closest("[data-second-pass]"));
    const second = all.filter((question) => question.closest("[data-second-pass]"));
    const firstDone = first.every(isAnswered);
    for (const pass of this.form.querySelectorAll("[data-second-pass]")) {
      pass.disabled = !firstDone;
      if (firstDone || second.some(isAnswered)) pass.hidden = false;
    }
    const asked = firstDone ? all.filter((question) => !first.includes(question)) : first;
    this.open = asked.find((question) => !isAnswered(question));

    for (const button of this.buttons) button.ariaPressed = button.value === this.main.value;
    if (this.main) {
      // In screening an answer button sends the page, unless something else had to be answered after it.
      this.next.hidden = !(this.highlighter || this.brokenPair || (this.main.value && all.length));
    } else {
      const pass = second.length ? (firstDone ? "Second pass" : "First pass") : "Answered";
      this.count.textContent = this.open ? `${pass}: ${asked.filter(isAnswered).length} of ${asked.length}` : "All answered";
      const opening = firstDone && second.length && !second.some(isAnswered);
      this.next.textContent = opening ? "Second pass" : this.open ? "Next question" : "Continue";
    }
  }

  submit(event) {
    const unchosen = this.main && !this.main.value && !this.brokenPair;
    if (this.saver || this.open || unchosen) event.preventDefault();
    if (this.open) (this.main ? pointOut : goTo)(this.open);
    else if (unchosen) this.complain(this.highlighter ? "Mark some words, or choose “Nothing here”." : "Choose an answer.");
    else this.saver?.send();
  }

  complain(message) {
    Object.assign(this.problem, { textContent: message, hidden: false });
  }
}

let sheet = new Sheet(document.getElementById("sheet"));

document.addEventListener("htmx:afterSettle", () => {
  const form = document.getElementById("sheet");
  if (form === sheet.form) return;
  scrollTo({ top: 0, behavior: "instant" });
  sheet = new Sheet(form);
  sheet.saver.show("saved");
});

// Meanwhile the work may have gone on in another tab.
addEventListener("focus", () => sheet.saver?.refresh());
document.addEventListener("visibilitychange", () => document.hidden || sheet.saver?.refresh());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
document.getElementById("out-of-date").addEventListener("close", () => location.reload());

// A picture that was cut off by the network comes back with it.
const reload = (image) => image.isConnected && image.setAttribute("src", image.getAttribute("src"));
document.addEventListener("error", ({ target }) => target.matches("img") && setTimeout(reload, 5000, target), true);

document.addEventListener("click", ({ target }) => {
  const enlarged = document.getElementById("enlarged");
  if (target.closest("[data-guidelines]")) document.getElementById("guidelines").showModal();
  if (target.closest("#enlarged") || target.matches("dialog")) target.closest("dialog").close();
  if (target.closest("[data-enlarge]")) {
    enlarged.querySelector("img").src = target.closest("[data-enlarge]").querySelector("img").src;
    enlarged.showModal();
  }
});
