// A picture on the whole screen. A tap, the buttons, or the keys + and − zoom; dragging and the arrows pan.
const ZOOMS = [1, 2, 4]; // as in the stylesheet

const dialog = document.getElementById("enlarged");
const magnifier = dialog.querySelector(".magnifier");
const picture = dialog.querySelector("img");
let level = 0;

/** The point at `x` and `y`, from the magnifier's corner, stays where it is. */
function zoomTo(newLevel, x = magnifier.clientWidth / 2, y = magnifier.clientHeight / 2) {
  if (!ZOOMS[newLevel]) return;
  const growth = ZOOMS[newLevel] / ZOOMS[level];
  const before = picture.getBoundingClientRect();
  const frame = magnifier.getBoundingClientRect();
  level = newLevel;
  magnifier.dataset.times = ZOOMS[level];
  magnifier.scrollTo((frame.left - before.left + x) * growth - x, (frame.top - before.top + y) * growth - y);
}

picture.addEventListener("load", () => {
  picture.style.setProperty("--shape", picture.naturalWidth / picture.naturalHeight);
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-enlarge]");
  if (!button) return;
  picture.src = button.dataset.enlarge || button.querySelector("img").src;
  dialog.showModal();
  zoomTo(0);
});

magnifier.addEventListener("click", ({ clientX, clientY, detail }) => {
  if (detail > 1) return; // A double tap zooms once, and the one that opened the picture not at all.
  const frame = magnifier.getBoundingClientRect();
  zoomTo((level + 1) % ZOOMS.length, clientX - frame.left, clientY - frame.top);
});

for (const button of dialog.querySelectorAll("[data-zoom]")) {
  button.addEventListener("click", () => zoomTo(level + Number(button.dataset.zoom)));
}

dialog.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  const change = { "+": 1, "=": 1, "-": -1 }[key];
  if (!change || ctrlKey || metaKey) return;
  zoomTo(level + change);
  magnifier.focus();
});
