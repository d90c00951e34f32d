// Gets a page's answers to the server. Until they arrive they stay in this browser, and it keeps trying.

const PAUSE = 400;
const RETRY = 2000;
const WORDS = {
  saving: "Saving…",
  saved: "Saved",
  sending: "Sending…",
  waiting: "Not saved yet: no connection. Your answers are kept here and will be sent as soon as it is back.",
  refused: "Not saved",
};

// Private windows and full disks refuse storage; the answers are then still in the form.
function stored(action) {
  try {
    return action(localStorage);
  } catch {
    return null;
  }
}

export class Saver {
  constructor(form, complain) {
    Object.assign(this, { form, complain, label: form.querySelector("[data-saved]"), sending: false });
    this.place = `enrich ${location.pathname}`;
    form.addEventListener("htmx:afterRequest", ({ detail }) => this.answered(detail));
    // A page that is swapped in replaces this one only once its answers are stored.
    form.addEventListener("htmx:beforeSwap", ({ detail }) => detail.target === form && detail.shouldSwap && this.forget());
    if (this.sequence) this.show("saved");
  }

  get sequence() {
    return Number(this.form.elements.sequence.value);
  }

  /** Puts back answers that never reached the server, and says whether there were any. */
  restore() {
    const kept = new URLSearchParams(stored((storage) => storage.getItem(this.place)) ?? "");
    if (kept.get("page") !== this.form.elements.page.value || Number(kept.get("sequence")) <= this.sequence) return false;
    for (const field of this.form.querySelectorAll("input[name], textarea")) {
      if (field.matches("[type=radio], [type=checkbox]")) field.checked = kept.getAll(field.name).includes(field.value);
      else field.value = kept.get(field.name) ?? "";
    }
    return true;
  }

  changed() {
    // The clock orders the drafts of two tabs; the count guards against a clock that is behind.
    this.form.elements.sequence.value = Math.max(this.sequence + 1, Date.now());
    stored((storage) => storage.setItem(this.place, new URLSearchParams(new FormData(this.form))));
    this.sending = false; // A changed page is no longer the one that was waiting to be sent.
    if (this.label.dataset.saved !== "waiting") this.show("saving");
    this.later(PAUSE);
  }

  send() {
    this.sending = true;
    this.show("sending");
    this.attempt();
  }

  attempt() {
    clearTimeout(this.timer);
    if (!this.form.isConnected) return;
    // Nothing can be changed while a page is on its way, or the change would be lost.
    this.form.inert = this.sending;
    htmx.trigger(this.sending ? this.form : this.label, this.sending ? "send" : "autosave");
  }

  answered({ xhr, requestConfig }) {
    const wasSubmit = requestConfig.elt === this.form;
    if (!wasSubmit && (this.sending || Number(requestConfig.parameters.sequence) !== this.sequence)) return;
    if (xhr.status >= 200 && xhr.status < 300) {
      this.forget();
      return this.show("saved");
    }
    if (wasSubmit) {
      this.form.inert = false;
      this.form.focus({ preventScroll: true });
    }
    if (xhr.status === 400 || xhr.status === 404) {
      this.sending = false;
      this.show("refused");
      return this.complain(xhr.status === 400 ? xhr.responseText : "This link no longer works.");
    }
    this.show("waiting");
    this.later(RETRY * (1 + Math.random()));
  }

  later(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.attempt(), delay);
  }

  forget() {
    stored((storage) => storage.removeItem(this.place));
  }

  show(state) {
    if (this.label.dataset.saved !== state) this.label.textContent = WORDS[state];
    this.label.dataset.saved = state;
  }
}
