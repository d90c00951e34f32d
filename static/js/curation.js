// The curation page. A key presses the button that carries it in `data-key`; htmx does the rest.
import { hasUnsaved } from "./forms.js";
import { highlightPassage } from "./passage.js";

const one = (selector, root = document) => root?.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const isMoving = () => one("#review").classList.contains("moving");
let busy = false;

// A browser may block storage. The choice then lasts for this page.
let shortcutsOn = true;
try {
  shortcutsOn = !localStorage.noShortcuts;
} catch {}

function setShortcuts(on) {
  shortcutsOn = on;
  try {
    localStorage.noShortcuts = on ? "" : "yes";
  } catch {}
}

function mayCloseDialog() {
  const form = one("#dialog form");
  if (!form || !hasUnsaved(form)) return true;
  if (!confirm("Close without saving what you typed?")) return false;
  form.remove(); // Or leaving the page would ask about it again.
  return true;
}

function makeCurrent(element) {
  const stop = element?.closest(".stop");
  if (!stop || isMoving()) return;
  one(".current")?.classList.remove("current");
  stop.classList.add("current");
  highlightPassage(document.getElementById(stop.dataset.paragraph), stop.dataset.passage);
}

function visit(element) {
  element?.focus({ preventScroll: true });
  makeCurrent(element); // htmx may have given it the focus already, and then reset its classes.
  const tall = element?.offsetHeight > innerHeight * 0.8;
  element?.scrollIntoView({ block: tall ? "start" : element.matches(".drop") ? "center" : "nearest" });
}

function step(selector, from, by) {
  const places = all(selector);
  visit(places[places.indexOf(from) + by] ?? from ?? places[0]);
}

function focusFirst(root) {
  const first = one("[data-first]", root);
  first?.focus({ preventScroll: first.matches("ul") });
  if (first?.type === "search") first.select();
}

function openDialog() {
  const dialog = one("#dialog");
  if (!dialog.open) dialog.showModal();
  focusFirst(dialog);
}

function setMoving(moving) {
  const card = one(".current");
  one("#review").classList.toggle("moving", moving);
  one("#moving").value = card.dataset.entry;
  const before = all(".drop").filter((drop) => drop.compareDocumentPosition(card) & Node.DOCUMENT_POSITION_FOLLOWING);
  visit(moving ? before.at(-1) : card);
}

function settle() {
  one("#shortcuts").checked = shortcutsOn;
  one("#spoken").textContent = one("#said").textContent;
  visit(document.getElementById(one("#review").dataset.focus));
  if (one("#dialog").children.length) openDialog();
}

function press(key) {
  const dialog = one("#dialog[open]");
  const roots = dialog ? [dialog] : [one(".current") ?? one(".add-picture"), one(".review-bar")];
  const button = roots.map((root) => one(`[data-key~="${CSS.escape(key)}"]`, root)).find(Boolean);
  button?.click();
  return button;
}

// Returns whether the key was ours.
function handle({ key, target, repeat, shiftKey }) {
  // Not the dialog's cancel event, which a browser stops sending after it was refused once.
  if (key === "Escape" && one("#dialog[open]")) return !mayCloseDialog();
  if (key === "Enter" && target.matches("textarea") && !shiftKey) {
    one("button.primary", target.form).click();
    return true;
  }
  if (target.matches("textarea, select, input:not([type=checkbox])")) return false;
  const letter = one("#shortcuts").checked && key.length === 1 ? key.toLowerCase() : "";
  const by = { j: 1, k: -1 }[letter];
  if (isMoving()) {
    const direction = by ?? { ArrowDown: 1, ArrowUp: -1 }[key];
    if (direction) step(".drop", target, direction);
    if (key === "Escape") setMoving(false);
    return direction;
  }
  if (by && !one("#dialog[open]")) {
    step(".stop", one(".current"), by);
    return true;
  }
  // A held key must not decide on pictures that nobody has seen.
  return letter && !repeat && !busy && press(letter);
}

document.addEventListener("keydown", (event) => {
  const chord = event.metaKey || (event.ctrlKey || event.altKey) && !"[]".includes(event.key);
  if (!chord && !event.isComposing && handle(event)) event.preventDefault();
});

document.addEventListener("focusin", ({ target }) => makeCurrent(target));

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-close]") && mayCloseDialog()) one("#dialog").close();
  if (target.closest("[data-stop-moving]")) setMoving(false);
  if (target.closest("[data-move]")) {
    target.closest(".stop").focus(); // Safari does not focus a clicked button.
    setMoving(true);
  }
  if (target.id === "shortcuts") setShortcuts(target.checked);
});

// One change at a time: a second would name the same version, and be refused as a conflict.
document.addEventListener("htmx:beforeRequest", (event) => {
  if (event.detail.target.id !== "review") return;
  if (busy) return event.preventDefault();
  busy = true;
  event.detail.xhr.addEventListener("loadend", () => (busy = false));
});

document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target.id === "review") settle();
  else if (target.id === "dialog") openDialog();
  else if (target.id === "choices") focusFirst(target);
});

// The page's own error message would be hidden behind an open dialog.
for (const failure of ["htmx:responseError", "htmx:sendError"]) {
  addEventListener(failure, () => {
    const notice = one("#dialog[open] #dialog-error");
    if (notice) Object.assign(notice, { textContent: one("#toast").textContent, hidden: false });
    if (notice) one("#toast").hidden = true;
  });
}

settle();
