// The script of a highlighting task: marking words gives the main answer.
import { Highlighter } from "./highlighter.js";
import { start, TaskPage } from "./task_page.js";
import { say } from "./words.js";

class HighlightingPage extends TaskPage {
  constructor(form) {
    super(form);
    this.highlighter = new Highlighter(form, (words) => this.marksChanged(words));
    this.firstFocus = this.highlighter.box;
    this.mainAnswerMissing = say("markOrNothing", { button: this.buttons[0].textContent });
  }

  get hasMarks() {
    return Boolean(this.form.elements.spans.value);
  }

  get needsContinueButton() {
    return true;
  }

  choose(value) {
    if (this.hasMarks) this.complain(say("stillMarked"));
    else super.choose(value);
  }

  marksChanged(touchedWords) {
    if (!touchedWords.length) return;
    this.saver?.changed("spans", touchedWords);
    this.main.value = this.hasMarks ? "marked" : "";
    this.changed();
  }

  redraw() {
    this.highlighter.reload();
    super.redraw();
  }
}

start((form) => new HighlightingPage(form));
