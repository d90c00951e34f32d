// A page that shows one step at a time: the reading, then each question on its picture's card.
// A step is an element with `data-step`. Steps go by their `data-pass`, and within a pass as they stand in the page.
import { inputForKey, isAnswered, isBroken, isImplied, isMissing, pointOut } from "./questions.js";
import { TaskPage } from "./task_page.js";
import { TextPane } from "./text_pane.js";
import { say } from "./words.js";

const TIME_TO_SEE_CHOICE = 200;
const LAST_PASS = 9;

const passOf = (step) => Number(step.dataset.pass ?? LAST_PASS);
const questionOf = (step) => (step.matches(".question") ? step : step.querySelector(".question"));
const isQuestion = (step) => Boolean(questionOf(step));

export class CardsPage extends TaskPage {
  constructor(form) {
    super(form);
    this.allSteps = [...form.querySelectorAll("[data-step]")].sort((one, other) => passOf(one) - passOf(other));
    this.cards = [...form.querySelectorAll("[data-card]")];
    this.previous = form.querySelector("[data-previous]");
    this.progress = form.querySelector("progress");
    this.pagesDone = this.progress?.value;
    this.text = form.querySelector("[data-text]") && new TextPane(form);
    this.isBrowsingChoices = false;
    this.hasRead = false;
    this.step = this.stepToResume();
  }

  activate() {
    super.activate();
    this.previous.hidden = false;
    this.previous.addEventListener("click", () => this.goBack());
    this.form.querySelector("[data-read]")?.addEventListener("click", () => this.goOn());
    this.form.addEventListener("click", ({ target }) => this.picked(target));
    this.form.addEventListener("keyup", () => (this.isBrowsingChoices = false));
    this.form.addEventListener("pointerdown", () => (this.isBrowsingChoices = false));
    this.show(this.step);
  }

  /** A broken picture keeps its first step, so that Back still leads to the report. */
  get steps() {
    const isFirstOnCard = (step) => step === step.closest("[data-card]").querySelector("[data-step]");
    return this.allSteps.filter((step) => (isBroken(step) ? isFirstOnCard(step) : !isImplied(step)));
  }

  get laterSteps() {
    const place = this.allSteps.indexOf(this.step);
    return this.steps.filter((step) => this.allSteps.indexOf(step) > place);
  }

  get earlierSteps() {
    const place = this.allSteps.indexOf(this.step);
    return this.steps.filter((step) => this.allSteps.indexOf(step) < place);
  }

  lacksAnswer(step) {
    return isQuestion(step) && isMissing(questionOf(step)) && !isBroken(step) && !isImplied(step);
  }

  /** The step after the last answer, unless an earlier one still needs its own. */
  stepToResume() {
    const steps = this.steps;
    const afterLastAnswer = steps.findLastIndex((step) => isAnswered(step) || isBroken(step)) + 1;
    const leftOpen = steps.slice(0, afterLastAnswer).find((step) => this.lacksAnswer(step));
    return leftOpen ?? steps[afterLastAnswer] ?? steps.at(-1);
  }

  show(step) {
    clearTimeout(this.timer);
    const card = step.closest("[data-card]");
    const isNewCard = Boolean(card?.hidden);
    this.step = step;
    if (card) this.hasRead = true;
    for (const other of this.cards) other.hidden = other !== card;
    for (const other of this.allSteps) other.hidden = other !== step;
    this.form.dataset.pass = passOf(step);
    this.problem.hidden = true;
    this.update();
    if (!card) return this.text.showForReading();

    this.text?.showBeside(card, isNewCard);
    step.tabIndex = -1;
    (step.querySelector("textarea") ?? step).focus({ preventScroll: true });
    if (isNewCard) card.scrollIntoView({ block: "start" });
    if (!isNewCard || card.querySelector(".picture")) step.scrollIntoView({ block: "nearest" });
  }

  /** Shows the next step. Returns false if this is the last one, and its answer is there. */
  goOn() {
    const [next] = this.laterSteps;
    if (this.lacksAnswer(this.step)) this.demand(this.step);
    else if (next) this.show(next);
    else return false;
    return true;
  }

  goBack() {
    const previous = this.earlierSteps.at(-1);
    if (previous) this.show(previous);
  }

  demand(step) {
    this.show(step);
    pointOut(questionOf(step));
  }

  /** Whether ticking this input is the whole answer to the step. The last step still waits for its button. */
  completesStep(input) {
    return this.step.contains(input) && input.matches("[type=radio], [data-alone]:checked");
  }

  picked(target) {
    // Arrow keys click each choice that they pass.
    if (this.isBrowsingChoices || !this.completesStep(target)) return;
    // A click comes before its `input` event, which would stop the timer.
    const step = this.step;
    setTimeout(() => {
      if (this.step === step) this.timer = setTimeout(() => this.goOn(), TIME_TO_SEE_CHOICE);
    });
  }

  key(event) {
    this.isBrowsingChoices = event.key.startsWith("Arrow");
    if (event.target.matches("textarea") || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter" && (event.repeat || !event.target.matches("button, summary, a"))) {
      event.preventDefault();
      if (!event.repeat && !this.next.hidden) this.form.requestSubmit();
    } else if (event.key === "Backspace") {
      event.preventDefault();
      this.goBack();
    } else if (!this.text?.coversCard) {
      this.answerByNumber(event);
    }
  }

  answerByNumber(event) {
    const input = inputForKey(event, event.target.closest(".question") ?? this.step);
    if (!input) return;
    event.preventDefault();
    input.focus();
    input.click();
    if (this.completesStep(input)) this.goOn();
  }

  changed(field) {
    if (field.checked) this.untickRivals(field);
    super.changed(field);
  }

  /** A choice such as "none of them" rules out the others, and they rule it out. */
  untickRivals(field) {
    const rivals = field.matches("[data-alone]") ? ":checked:not([data-alone])" : "[data-alone]:checked";
    for (const rival of field.closest(".question").querySelectorAll(rivals)) {
      rival.checked = false;
      this.saver?.changed(rival.name, [rival.value]);
    }
  }

  update() {
    const done = this.earlierSteps.filter(isQuestion).length;
    const total = this.steps.filter(isQuestion).length;
    const isCounted = isQuestion(this.step) && this.steps.includes(this.step);
    const isReading = this.step.matches("[data-reading]") && !this.hasRead;
    this.count.textContent = isReading ? say("readToEnd") : "";
    if (isCounted) this.count.textContent = say("questionOf", { number: done + 1, total });
    if (this.progress) this.progress.value = this.pagesDone + done / Math.max(total, 1);
    this.previous.ariaDisabled = !this.earlierSteps.length;
    this.next.hidden = isReading;
    this.next.textContent = say(this.laterSteps.length ? "next" : "continue");
  }

  submit(event) {
    const hasMoved = this.goOn();
    // An answer may have been taken back, here or in another tab.
    const leftOpen = !hasMoved && this.steps.find((step) => this.lacksAnswer(step));
    if (hasMoved || leftOpen || this.saver) event.preventDefault();
    if (leftOpen) this.demand(leftOpen);
    else if (!hasMoved) this.saver?.send();
  }
}
