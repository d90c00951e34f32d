// The script of a highlighting task: marking words gives the main answer.
import { Highlighter } from "./highlighter.js";
import { start, TaskPage } from "./task_page.js";

class HighlightingPage extends TaskPage {
  constructor(form) {
    super(form);
    this.highlighter = new Highlighter(form, (words) => this.marksChanged(words));
    this.firstFocus = this.highlighter.box;
    this.mainAnswerMissing = "Mark some words, or choose “Nothing here”.";
  }

  get hasMarks() {
    return Boolean(this.form.elements.spans.value);
  }

  get needsContinueButton() {
    return true;
  }

  choose(value) {
    if (this.hasMarks) this.complain("Some words are marked. Remove them first, or continue.");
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

start(HighlightingPage);
