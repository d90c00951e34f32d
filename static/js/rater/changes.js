// The answers that were changed on this page and have not reached the server. Only these are sent,
// so a tab that is out of date cannot overwrite what was answered in another.
const TOUCHED = "touched.";
const NOT_ANSWERS = ["page", "sequence"];

// Private windows and full disks refuse storage; the answers are then still in the form.
function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    return null;
  }
}

const isTickable = (field) => field.matches("[type=radio], [type=checkbox]");

export class Changes {
  constructor(form) {
    this.form = form;
    this.page = form.elements.page.value;
    this.sequence = Number(form.elements.sequence.value);
    this.storageKey = `enrich ${location.pathname}`;
    this.unsent = new Map(); // name → { sequence, parts: the ticks or words that were touched }
    const fields = [...form.querySelectorAll("input[name], textarea")];
    this.fields = new Map();
    for (const field of fields.filter(({ name }) => !NOT_ANSWERS.includes(name))) {
      this.fields.set(field.name, [...(this.fields.get(field.name) ?? []), field]);
    }
  }

  get isEmpty() {
    return this.unsent.size === 0;
  }

  add(name, parts = []) {
    // The clock orders the changes of two tabs; the count guards against a clock that is behind.
    this.sequence = Math.max(this.sequence + 1, Date.now());
    const earlierParts = this.unsent.get(name)?.parts ?? [];
    this.unsent.set(name, { sequence: this.sequence, parts: new Set([...earlierParts, ...parts]) });
    this.keep();
  }

  /** What to post. */
  message() {
    const message = new URLSearchParams({ page: this.page, sequence: this.sequence });
    for (const [name, { parts }] of this.unsent) {
      for (const value of this.valuesOf(name)) message.append(name, value);
      for (const part of parts) message.append(TOUCHED + name, part);
    }
    return message;
  }

  /** The server has the changes up to `sentSequence`. Its `draft` also holds those made in other tabs. */
  confirm(sentSequence, draft) {
    const arrived = [...this.unsent.keys()].filter((name) => this.unsent.get(name).sequence <= sentSequence);
    for (const name of arrived) this.unsent.delete(name);
    this.keep(arrived);
    this.sequence = Math.max(this.sequence, draft.sequence);
    for (const name of this.fields.keys()) {
      if (!this.unsent.has(name)) this.show(name, draft.answers[name] ?? [""]);
    }
  }

  /** Puts back changes that never reached the server. */
  restore() {
    const kept = this.kept();
    for (const name of this.fields.keys()) {
      if (!kept.has(name)) continue;
      this.show(name, kept.getAll(name));
      this.sequence = Number(kept.get("sequence"));
      this.unsent.set(name, { sequence: this.sequence, parts: new Set(kept.getAll(TOUCHED + name)) });
    }
  }

  forget() {
    const names = [...this.unsent.keys()];
    this.unsent.clear();
    this.keep(names);
  }

  valuesOf(name) {
    const chosen = this.fields.get(name).filter((field) => field.checked || !isTickable(field));
    // A pasted null character is invisible, and the server would refuse the whole page for it.
    return chosen.length ? chosen.map((field) => field.value.replaceAll("\0", "")) : [""];
  }

  show(name, values) {
    for (const field of this.fields.get(name)) {
      if (isTickable(field)) field.checked = values.includes(field.value);
      // The server trims a text, and the space just typed after a word must stay.
      else if (field.value.trim() !== values[0]) field.value = values[0];
    }
  }

  kept() {
    const kept = new URLSearchParams(withStorage((storage) => storage.getItem(this.storageKey)) ?? "");
    return kept.get("page") === this.page ? kept : new URLSearchParams();
  }

  /** Writes the unsent changes to the browser's storage, beside any that another tab left there. */
  keep(arrivedNames = []) {
    const message = this.message();
    const kept = this.kept();
    if (this.isEmpty && !kept.has("page")) return;
    for (const [key, value] of kept) {
      const name = key.replace(TOUCHED, "");
      if (this.fields.has(name) && !this.unsent.has(name) && !arrivedNames.includes(name)) message.append(key, value);
    }
    const holdsAnswers = [...message.keys()].length > NOT_ANSWERS.length;
    if (holdsAnswers) withStorage((storage) => storage.setItem(this.storageKey, message));
    else withStorage((storage) => storage.removeItem(this.storageKey));
  }
}
