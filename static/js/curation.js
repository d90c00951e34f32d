// The page on which a section is reviewed. A key presses the button that carries it in `data-key`; htmx does the rest.
// J and K go from one `.stop` to the next. While a picture is being moved, they go between the `.drop` buttons.
import { hasUnsaved } from "./forms.js";
import { shortcutOf } from "./keys.js";
import { highlightPassage } from "./passage.js";

const LETTER_STEPS = { j: 1, k: -1 };
const ARROW_STEPS = { ArrowDown: 1, ArrowUp: -1 };

const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];
const isMoving = () => find("#review").classList.contains("moving");
const isDialogOpen = () => find("#dialog").open;

let saving = false;
let unfolded = []; // the ids of the lists that were open when the section was last replaced
let refreshedAt = null; // during a refresh, the id of the stop that was current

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

function makeCurrent(element) {
  const stop = element.closest(".stop");
  if (!stop || isMoving()) return;
  find(".current")?.classList.remove("current");
  stop.classList.add("current");
  highlightPassage(document.getElementById(stop.dataset.paragraph), stop.dataset.passage);
}

function scrollAlignment(element) {
  if (element.offsetHeight > innerHeight * 0.8) return "start";
  return element.matches(".drop") ? "center" : "nearest";
}

function focusInPlace(element) {
  if (!element) return;
  element.focus({ preventScroll: true });
  makeCurrent(element); // htmx may have given it the focus already, and then reset its classes.
}

function visit(element) {
  focusInPlace(element);
  element?.scrollIntoView({ block: scrollAlignment(element) });
}

// Goes `step` elements on from `from`, among those that match. It stays put at either end.
function visitNeighbour(selector, from, step) {
  const elements = findAll(selector);
  const neighbour = elements[elements.indexOf(from) + step];
  visit(neighbour ?? from ?? elements[0]);
}

function focusFirst(root) {
  const first = root.querySelector("[data-first]");
  if (!first) return;
  first.focus({ preventScroll: first.matches("ul") });
  if (first.type === "search") first.select();
}

function openDialog() {
  const dialog = find("#dialog");
  if (!dialog.open) dialog.showModal();
  focusFirst(dialog);
}

function mayCloseDialog() {
  const form = find("#dialog form");
  if (!form || !hasUnsaved(form)) return true;
  if (!confirm("Close without saving what you typed?")) return false;
  form.remove(); // Or leaving the page would ask about it again.
  return true;
}

function startMoving() {
  const card = find(".current");
  find("#review").classList.add("moving");
  find("#moving").value = card.dataset.entry;
  const isAfterCard = (drop) => card.compareDocumentPosition(drop) & Node.DOCUMENT_POSITION_FOLLOWING;
  visit(findAll(".drop").find(isAfterCard));
}

function stopMoving() {
  find("#review").classList.remove("moving");
  visit(find(".current"));
}

function showCurrentSection() {
  const link = find(".review-contents [aria-current]");
  if (!link) return;
  const list = link.closest("ul");
  list.scrollTop = link.offsetTop - list.clientHeight / 2;
}

// Runs on loading, and whenever the server has replaced the section.
function setUpReview() {
  find("#shortcuts").checked = shortcutsOn;
  find("#spoken").textContent = find("#said").textContent;
  for (const list of findAll(".set-aside")) list.open ||= unfolded.includes(list.id);
  if (refreshedAt === null) visit(document.getElementById(find("#review").dataset.focus));
  else focusInPlace(document.getElementById(refreshedAt));
  showCurrentSection();
  if (find("#dialog").children.length) openDialog();
}

// Returns whether a button has this key.
function pressButton(key) {
  const currentStop = find(".current") ?? find(".add-picture");
  const roots = isDialogOpen() ? [find("#dialog")] : [currentStop, find(".review-bar")];
  for (const root of roots) {
    const button = root?.querySelector(`[data-key~="${CSS.escape(key)}"]`);
    if (button) {
      button.click();
      return true;
    }
  }
  return false;
}

// Returns whether the key was ours.
function handleKey(event) {
  const { key, target, repeat, shiftKey } = event;
  // Not the dialog's cancel event, which a browser stops sending after it was refused once.
  if (key === "Escape" && isDialogOpen()) return !mayCloseDialog();
  if (key === "Enter" && target.matches("textarea") && !shiftKey) {
    target.form.querySelector("button.primary").click();
    return true;
  }
  if (target.matches("textarea, select, input:not([type=checkbox])")) return false;

  const shortcut = shortcutOf(event);
  const letter = find("#shortcuts").checked && shortcut.length === 1 ? shortcut : "";
  if (isMoving()) {
    const step = LETTER_STEPS[letter] ?? ARROW_STEPS[key];
    if (step) visitNeighbour(".drop", target, step);
    if (key === "Escape") stopMoving();
    return Boolean(step);
  }
  if (LETTER_STEPS[letter] && !isDialogOpen()) {
    visitNeighbour(".stop", find(".current"), LETTER_STEPS[letter]);
    return true;
  }
  // A held key must not decide on pictures that nobody has seen.
  if (!letter || repeat || saving) return false;
  return pressButton(letter);
}

function isBrowsersShortcut(event) {
  if (event.metaKey) return true;
  // Many keyboards need Alt or AltGr for the brackets.
  return (event.ctrlKey || event.altKey) && !"[]".includes(event.key);
}

// The page's own error message would be hidden behind an open dialog.
function moveErrorIntoDialog() {
  const notice = find("#dialog[open] #dialog-error");
  if (!notice) return;
  notice.textContent = find("#toast").textContent;
  notice.hidden = false;
  find("#toast").hidden = true;
}

document.addEventListener("keydown", (event) => {
  if (isBrowsersShortcut(event) || event.isComposing) return;
  if (handleKey(event)) event.preventDefault();
});

document.addEventListener("focusin", ({ target }) => makeCurrent(target));

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-close]") && mayCloseDialog()) find("#dialog").close();
  if (target.closest("[data-stop-moving]")) stopMoving();
  if (target.closest("[data-move]")) {
    target.closest(".stop").focus(); // Safari does not focus a clicked button.
    startMoving();
  }
  if (target.id === "shortcuts") setShortcuts(target.checked);
});

// One change at a time: a second would name the same version, and be refused as a conflict.
document.addEventListener("htmx:beforeRequest", (event) => {
  if (event.detail.target.id !== "review") return;
  if (saving) {
    event.preventDefault();
    return;
  }
  saving = true;
  unfolded = findAll(".set-aside[open]").map((list) => list.id);
  refreshedAt = event.target.id === "refresh" ? (find(".current")?.id ?? "") : null;
  event.detail.xhr.addEventListener("loadend", () => {
    saving = false;
  });
});

document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target.id === "review") setUpReview();
  else if (target.id === "dialog") openDialog();
  else if (target.id === "choices") focusFirst(target);
});

// In another tab, a credit may have been corrected, or more pictures asked for.
document.addEventListener("visibilitychange", () => {
  if (document.hidden || isDialogOpen() || isMoving()) return;
  find("#refresh").dispatchEvent(new Event("refresh"));
});

addEventListener("htmx:responseError", moveErrorIntoDialog);
addEventListener("htmx:sendError", moveErrorIntoDialog);

setUpReview();
