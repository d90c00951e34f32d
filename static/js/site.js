// Small behaviours that any signed-in page can ask for with a data attribute.
import "./forms.js";

const toast = document.getElementById("toast");

function complain(message) {
  toast.textContent = message;
  toast.hidden = false;
}

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const plain = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  complain(plain ? xhr.responseText : `That did not work (error ${xhr.status}). Reload the page and try again.`);
});
document.addEventListener("htmx:sendError", () => complain("The server cannot be reached. Check your connection."));
document.addEventListener("htmx:beforeSwap", (event) => {
  const { xhr } = event.detail;
  // A refusal that redraws its form, with the reason and what was typed.
  if (xhr.status === 409 && xhr.getResponseHeader("Content-Type")?.startsWith("text/html")) {
    event.detail.shouldSwap = true;
    event.detail.isError = false;
  }
  if (!event.detail.isError) toast.hidden = true;
  // An ended session must not put the sign-in page inside a panel.
  if (xhr.responseURL.includes("/sign-in/?")) {
    event.preventDefault();
    location.reload();
  }
});

// A click anywhere else closes an open menu.
document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    menu.open = menu.contains(target);
  }
});

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  button.parentElement.querySelector("input")?.select();
  const text = button.parentElement.parentElement.querySelector(":scope > [data-copy-text]");
  if (text) getSelection().selectAllChildren(text);
  // Browsers offer the clipboard only on HTTPS and localhost.
  await navigator.clipboard?.writeText(button.dataset.copy);
  const { copied = "Copied", selected = "Press Ctrl+C" } = button.dataset;
  button.dataset.label ??= button.textContent;
  button.textContent = navigator.clipboard ? copied : selected;
  setTimeout(() => (button.textContent = button.dataset.label), 2500);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  if (!event.defaultPrevented && form.enctype === "multipart/form-data") showUploadBar(form);
});

function showUploadBar(form) {
  if (form.querySelector("progress")) return;
  const bar = document.createElement("progress");
  bar.ariaLabel = "Uploading";
  form.append(bar);
}

// Back brings the page back as it was left, with its bar.
addEventListener("pageshow", () => document.querySelector('progress[aria-label="Uploading"]')?.remove());

document.addEventListener("change", ({ target }) => target.closest("form[data-autosubmit]")?.requestSubmit());
