// Marking words. Mouse, touch and keyboard all set the same flags, one a word, so they give the same spans.
import { shortcutOf } from "../keys.js";
import { say } from "./words.js";

const DOUBLE_CLICK = 350;

export class Highlighter {
  constructor(form, onChange) {
    this.box = form.querySelector(".words");
    this.words = [...this.box.querySelectorAll("[role=option]")];
    this.form = form;
    this.onChange = onChange;
    this.history = []; // the marks before each change, for Undo
    this.cursor = 0;
    this.stroke = null;
    this.lastPress = {};
    this.gap = null; // while a drag that began between words has reached none: the index of the word after it
    this.marked = this.flagsOf(form.elements.spans.value);
    this.published = [...this.marked];
    this.flagsOf(this.box.dataset.guess).forEach((flag, index) => this.words[index].classList.toggle("guess", flag));

    this.box.addEventListener("pointerdown", (event) => this.press(event));
    this.box.addEventListener("pointermove", (event) => this.drag(event));
    this.box.addEventListener("pointerup", () => this.lift());
    this.box.addEventListener("pointercancel", () => this.cancel());
    this.box.addEventListener("keydown", (event) => this.key(event));
    form.querySelector("[data-undo]").addEventListener("click", () => this.undo());
    this.draw();
  }

  start = (index) => Number(this.words[index].id.slice(1));

  flagsOf(written) {
    const spans = written.split(",").map((span) => span.split("-").map(Number));
    return this.words.map((_, index) => spans.some(([from, to]) => from <= this.start(index) && this.start(index) < to));
  }

  /** The first and last word of each marked stretch. */
  runs() {
    const runs = [];
    this.marked.forEach((flag, index) => {
      if (flag && this.marked[index - 1]) runs.at(-1)[1] = index;
      else if (flag) runs.push([index, index]);
    });
    return runs;
  }

  // A stroke sets all the words from its anchor to the cursor, on top of what was there when it began.
  begin(anchor, value) {
    this.stroke = { anchor, value, before: [...this.marked] };
  }

  reach(index) {
    const { anchor, value, before } = this.stroke;
    this.cursor = index;
    this.marked = [...before].fill(value, Math.min(anchor, index), Math.max(anchor, index) + 1);
    this.draw();
  }

  commit(before) {
    const differs = before.some((flag, index) => flag !== this.marked[index]);
    if (differs && this.history.at(-1) !== before) this.history.push(before);
    this.publish();
  }

  set(first, last, value) {
    this.begin(first, value);
    this.reach(last);
    this.lift();
  }

  undo() {
    this.stroke = null;
    this.marked = this.history.pop() ?? this.marked;
    this.publish();
  }

  wordAt({ clientX, clientY }) {
    // Translators and other extensions wrap a word's text in elements of their own.
    return this.words.indexOf(document.elementFromPoint(clientX, clientY)?.closest("[role=option]"));
  }

  /** The first word that comes after a point between words, in reading order; past the last word, their number. */
  wordAfter({ clientX, clientY }) {
    const forward = this.box.matches(":dir(rtl)") ? -1 : 1;
    const index = this.words.findIndex((word) => {
      const { top, bottom, left } = word.getBoundingClientRect();
      return top > clientY || (bottom >= clientY && (left - clientX) * forward > 0);
    });
    return index < 0 ? this.words.length : index;
  }

  press(event) {
    const index = this.wordAt(event);
    const again = index === this.lastPress.index && event.timeStamp - this.lastPress.time < DOUBLE_CLICK;
    this.stroke = null;
    this.gap = null;
    if (event.button || again) return; // Out of habit people double-click a word to select it.
    this.box.setPointerCapture(event.pointerId);
    this.box.classList.add("pointed");
    if (index < 0) {
      this.gap = this.wordAfter(event);
      return;
    }
    this.lastPress = { index, time: event.timeStamp };
    if (event.shiftKey) this.begin(this.cursor, true);
    else this.begin(index, !this.marked[index]);
    this.reach(index);
  }

  drag(event) {
    const index = this.box.hasPointerCapture(event.pointerId) ? this.wordAt(event) : -1;
    if (index < 0) return;
    if (this.gap !== null) {
      // The stroke starts at the word beside the gap, on the side that the drag went to.
      this.begin(index < this.gap ? this.gap - 1 : this.gap, true);
      this.gap = null;
    } else if (!this.stroke || index === this.cursor) return;
    // A drag from the end of a mark outwards extends it; one along marked words erases.
    this.stroke.value = !(this.stroke.before[this.stroke.anchor] && this.stroke.before[index]);
    this.reach(index);
  }

  lift() {
    if (this.stroke) this.commit(this.stroke.before);
    this.stroke = null;
  }

  /** The finger was scrolling, not marking. */
  cancel() {
    this.marked = this.stroke?.before ?? this.marked;
    this.stroke = null;
    this.draw();
  }

  key(event) {
    if (!this.words.length || event.altKey) return;
    this.box.classList.remove("pointed");
    const key = shortcutOf(event);
    const target = this.destination(key);
    if (target !== undefined) {
      this.move(Math.max(0, Math.min(target, this.words.length - 1)), event.shiftKey);
    } else if (key === " ") {
      this.set(this.cursor, this.cursor, !this.marked[this.cursor]);
    } else if (key === "delete" || key === "backspace") {
      const run = this.runs().find(([first, last]) => first <= this.cursor && this.cursor <= last);
      if (run) this.set(...run, false);
    } else if (key === (event.ctrlKey || event.metaKey ? "z" : "u")) {
      this.undo();
    } else return;
    event.preventDefault();
  }

  destination(key) {
    const forward = this.box.matches(":dir(rtl)") ? -1 : 1;
    if (key === "arrowdown" || key === "arrowup") return this.onNextLine(key === "arrowdown" ? 1 : -1);
    return { arrowright: this.cursor + forward, arrowleft: this.cursor - forward, home: 0, end: Infinity }[key];
  }

  onNextLine(direction) {
    const boxes = this.words.map((word) => word.getBoundingClientRect());
    const here = boxes[this.cursor];
    const distance = ({ top, left }) => {
      const down = (top - here.top) * direction;
      return down < here.height / 2 ? Infinity : down * 100 + Math.abs(left - here.left);
    };
    return boxes.reduce((best, box, index) => (distance(box) < distance(boxes[best]) ? index : best), this.cursor);
  }

  move(index, extend) {
    if (extend) {
      if (!this.stroke) this.begin(this.cursor, true);
      this.reach(index);
      this.commit(this.stroke.before);
    } else {
      this.cursor = index;
      this.stroke = null;
      this.draw();
    }
    this.words[index].scrollIntoView({ block: "nearest" });
  }

  publish() {
    const spans = this.runs().map(([first, last]) => `${this.start(first)}-${this.words[last].dataset.end}`);
    this.form.elements.spans.value = spans.join(",");
    this.draw();
    const touched = this.words.map((_, index) => index).filter((index) => this.marked[index] !== this.published[index]);
    this.published = [...this.marked];
    this.onChange(touched.map(this.start));
  }

  /** Takes over the marks in the form, if another tab has changed them. */
  reload() {
    const flags = this.flagsOf(this.form.elements.spans.value);
    const changed = flags.map((_, index) => index).filter((index) => flags[index] !== this.published[index]);
    if (!changed.length) return;
    // A stroke under way and the steps to undo must not take these marks back.
    for (const state of [this.marked, this.stroke?.before ?? [], ...this.history]) {
      for (const index of changed) state[index] = flags[index];
    }
    this.published = flags;
    this.draw();
  }

  draw() {
    this.words.forEach((word, index) => {
      word.ariaSelected = this.marked[index];
      word.classList.toggle("cursor", index === this.cursor);
      word.previousSibling.classList.toggle("joined", Boolean(this.marked[index] && this.marked[index - 1]));
    });
    if (this.words.length) this.box.setAttribute("aria-activedescendant", this.words[this.cursor].id);
    this.form.querySelector("[data-undo]").ariaDisabled = !this.history.length;
    this.form.querySelector("[data-marks]").replaceChildren(...this.runs().map((run) => this.chip(...run)));
  }

  chip(first, last) {
    const range = new Range();
    range.setStartBefore(this.words[first]);
    range.setEndAfter(this.words[last]);
    const text = document.createElement("span");
    text.textContent = range.toString();
    text.dir = this.box.dir;
    text.translate = false;
    const chip = document.createElement("button");
    chip.type = "button";
    chip.className = "small chip";
    chip.ariaLabel = say("remove", { words: text.textContent });
    chip.append(text);
    chip.addEventListener("click", () => {
      this.set(first, last, false);
      this.box.focus({ preventScroll: true });
    });
    return chip;
  }
}
