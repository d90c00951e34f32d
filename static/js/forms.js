// Forms on signed-in pages: no typing is lost without a word, and a failed job's form is filled in again.

const TYPED = "textarea, input:is([type=text], [type=number], [type=email], [type=url], :not([type]))";
const REFUSED = ".errorlist, .notice.error";
const RESEND_AFTER_MS = 4000;

const touched = new WeakSet();
const sentAt = new WeakMap();

function writes(form) {
  return form.matches("[method=post], [hx-post]") && !form.querySelector("[type=password]");
}

function isChanged(field) {
  if (field.matches("[type=checkbox], [type=radio]")) return field.checked !== field.defaultChecked;
  return field.value !== field.defaultValue;
}

// Typing counts in every form. Ticks count too in a form marked `data-long`.
export function hasUnsaved(form) {
  if (!writes(form) || (sentAt.has(form) && !touched.has(form))) return false;
  const counted = "long" in form.dataset ? `${TYPED}, [type=checkbox], [type=radio]` : TYPED;
  const fields = [...form.querySelectorAll(counted)];
  if (fields.length && ("unsaved" in form.dataset || form.querySelector(REFUSED))) return true;
  return touched.has(form) && fields.some(isChanged);
}

document.addEventListener("input", ({ target }) => {
  if (target.form) touched.add(target.form);
});

addEventListener("beforeunload", (event) => {
  if ([...document.forms].some(hasUnsaved)) event.preventDefault();
});

// By the second click of a double click, another button may be under the pointer: one for a picture not yet seen.
addEventListener(
  "click",
  (event) => {
    const button = event.target.closest?.("button");
    if (event.detail < 2 || !button?.matches("[hx-post], form:is([method=post], [hx-post]) :not([type=button])")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

// The server acts once anyway. This spares a second upload, and keeps the first reply's cookies.
addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || !form.matches("[method=post]")) return;
  const justSent = Date.now() - (sentAt.get(form) ?? 0) < RESEND_AFTER_MS;
  if (justSent && !touched.has(form)) return event.preventDefault();
  sentAt.set(form, Date.now());
  touched.delete(form);
});

addEventListener("pageshow", () => {
  for (const form of document.forms) {
    if (sentAt.has(form)) sentAt.set(form, 0);
  }
});

// After Back, the browser fills a form in again without any event, so the panels that follow it would be out of date.
addEventListener("pageshow", ({ persisted }) => {
  const [navigation] = performance.getEntriesByType("navigation");
  if (persisted || navigation?.type !== "back_forward") return;
  for (const fields of document.querySelectorAll("[data-panels-follow]")) {
    setTimeout(() => fields.dispatchEvent(new Event("change", { bubbles: true })));
  }
});

function fill(form, values) {
  for (const field of form.querySelectorAll("[name]:not(button, [type=hidden], [type=file])")) {
    const entered = Object.hasOwn(values, field.name) ? values[field.name] : [];
    if (field.matches("[type=checkbox], [type=radio]")) field.checked = entered.includes(field.value);
    else if (field.multiple) for (const option of field.options) option.selected = entered.includes(option.value);
    else if (entered.length) field.value = entered[0];
  }
}

// Of the forms that post to the job's address, the one with most of its fields.
function formOf({ action, values }) {
  const postsThere = (form) => new URL(form.getAttribute("action") ?? "", location).pathname === action;
  const shared = (form) => Object.keys(values).filter((name) => form.elements.namedItem(name)).length;
  const forms = [...document.querySelectorAll("main form[method=post]")].filter(postsThere);
  return forms.sort((one, other) => shared(other) - shared(one))[0];
}

async function restoreJobForm() {
  const job = location.hash.match(/^#job-(\d+)$/)?.[1];
  if (!job) return;
  const reply = await fetch(`/jobs/${job}/form/`);
  if (!reply.ok) return;
  const entered = await reply.json();
  const form = formOf(entered);
  if (!form) return;
  fill(form, entered.values);
  const notice = document.createElement("p");
  notice.className = "notice";
  notice.role = "status";
  notice.textContent = "This is what you entered for that job.";
  if (entered.files.length) notice.append(` Choose the files again: ${entered.files.slice(0, 3).join(", ")}`);
  form.prepend(notice);
  for (let part = form.closest("details"); part; part = part.parentElement.closest("details")) part.open = true;
  form.scrollIntoView({ block: "nearest" });
  form.dispatchEvent(new Event("change", { bubbles: true })); // Panels that follow the fields are drawn again.
}

addEventListener("hashchange", restoreJobForm);
restoreJobForm();
