// Gets a page's changes to the server, and keeps trying until they arrive. "Saved" means that they have.
import { Changes } from "./changes.js";
import { say } from "./words.js";

const PAUSE = 400;
const RETRY = 2000;
const TIMEOUT = 20000;
const OUT_OF_DATE = 409;
const REFUSED = [400, 404, 413];

export class Saver {
  /** `complain` shows a refusal. `redraw` is called after the form's fields were set from the server's draft. */
  constructor(form, { complain, redraw }) {
    this.form = form;
    this.complain = complain;
    this.redraw = redraw;
    this.label = form.querySelector("[data-saved]");
    this.changes = new Changes(form);
    this.sending = false;
    this.requests = 0;

    form.addEventListener("htmx:configRequest", ({ detail }) => this.sendOnlyChanges(detail.formData));
    form.addEventListener("htmx:afterRequest", ({ detail }) => this.submitAnswered(detail.xhr));
    // A page that is swapped in replaces this one only once its answers are stored.
    form.addEventListener("htmx:beforeSwap", ({ detail }) => detail.shouldSwap && this.changes.forget());

    if (this.changes.sequence) this.show("saved");
    this.changes.restore();
    if (!this.changes.isEmpty) this.saveSoon();
  }

  changed(name, parts) {
    this.changes.add(name, parts);
    this.sending = false; // A changed page is no longer the one that was waiting to be sent.
    this.saveSoon();
  }

  send() {
    this.sending = true;
    this.show("sending");
    this.attempt();
  }

  /** Fetches what was answered in other tabs. */
  refresh() {
    if (!this.sending) this.attempt();
  }

  saveSoon() {
    if (this.label.dataset.saved !== "waiting") this.show("saving");
    this.later(PAUSE);
  }

  attempt() {
    clearTimeout(this.timer);
    if (!this.form.isConnected) return;
    this.requests += 1;
    // Nothing can be changed while a page is on its way, or the change would be lost.
    this.form.inert = this.sending;
    if (this.sending) htmx.trigger(this.form, "send");
    else this.saveDraft();
  }

  async saveDraft() {
    const request = this.requests;
    const sequence = this.changes.sequence;
    const { status, text } = await this.post(this.changes.message());
    if (request !== this.requests || !this.form.isConnected) return;
    if (status !== 200) return this.failed(status, text);

    const draft = JSON.parse(text);
    this.changes.confirm(sequence, draft);
    this.redraw();
    if (this.changes.isEmpty && (draft.sequence || this.label.dataset.saved)) this.show("saved");
  }

  /** The status is 0 if there is no connection. */
  async post(body) {
    const options = { method: "POST", body, headers: { "HX-Request": "true" }, signal: AbortSignal.timeout(TIMEOUT) };
    try {
      const reply = await fetch(this.label.dataset.address, options);
      return { status: reply.status, text: await reply.text() };
    } catch {
      return { status: 0, text: "" };
    }
  }

  sendOnlyChanges(formData) {
    for (const name of new Set(formData.keys())) formData.delete(name);
    for (const [name, value] of this.changes.message()) formData.append(name, value);
  }

  submitAnswered({ status, responseText }) {
    if (status >= 200 && status < 300) {
      this.changes.forget();
      return this.show("saved");
    }
    this.form.inert = false;
    this.form.focus({ preventScroll: true });
    this.failed(status, responseText);
    // Another tab may have changed what the refusal speaks of.
    if (status === 400) this.attempt();
  }

  failed(status, text) {
    if (status === OUT_OF_DATE) return this.stop(text);
    if (REFUSED.includes(status)) {
      this.sending = false;
      this.show("refused");
      return this.complain(status === 404 ? say("deadLink") : text);
    }
    if (this.sending || !this.changes.isEmpty) this.show("waiting");
    this.later(RETRY * (1 + Math.random()));
  }

  stop(reason) {
    const hadChanges = !this.changes.isEmpty;
    this.changes.forget();
    this.sending = false;
    this.form.inert = true;
    if (hadChanges) this.show("refused");
    document.getElementById("out-of-date-reason").textContent = reason;
    document.getElementById("out-of-date").showModal();
  }

  later(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.attempt(), delay);
  }

  show(state) {
    if (this.label.dataset.saved !== state) this.label.textContent = say(state);
    this.label.dataset.saved = state;
  }
}
