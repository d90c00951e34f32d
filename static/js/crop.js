// The crop dialog. Its four sliders hold the crop, and dragging on the picture moves them.
const WHOLE = { left: 0, top: 0, right: 1, bottom: 1 };
const OPPOSITE = { left: "right", right: "left", top: "bottom", bottom: "top" };
const AXES = { x: ["left", "right"], y: ["top", "bottom"] };
const REACH_PIXELS = 22; // How near to an edge a finger takes hold of it.
const SLIP_PIXELS = 4; // A shorter drag is a click.

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const slider = (form, edge) => form.querySelector(`[data-edge="${edge}"]`);

let drag = null;

function readCrop(form) {
  const crop = {};
  for (const edge in WHOLE) crop[edge] = slider(form, edge).valueAsNumber;
  return crop;
}

function setCrop(form, crop) {
  for (const edge in WHOLE) slider(form, edge).value = crop[edge];
  form.dispatchEvent(new Event("input", { bubbles: true }));
}

// The edge at `share`, or as near to it as the opposite one allows.
function withEdge(form, crop, edge, share) {
  const least = Number(form.dataset.least);
  const opposite = crop[OPPOSITE[edge]];
  const allowed = WHOLE[edge] === 0 ? clamp(share, 0, opposite - least) : clamp(share, opposite + least, 1);
  return { ...crop, [edge]: allowed };
}

function draw(form) {
  const crop = readCrop(form);
  const { width, height } = form.querySelector("svg").viewBox.baseVal;
  const left = crop.left * width;
  const right = crop.right * width;
  const top = crop.top * height;
  const bottom = crop.bottom * height;
  const outline = `M${left} ${top}H${right}V${bottom}H${left}Z`;
  const corners = `M${left} ${top}h0M${right} ${top}h0M${left} ${bottom}h0M${right} ${bottom}h0`;
  form.querySelector(".shade").setAttribute("d", `M0 0H${width}V${height}H0Z${outline}`);
  form.querySelector(".outline").setAttribute("d", outline);
  form.querySelector(".corners").setAttribute("d", corners);
  for (const edge in crop) slider(form, edge).setAttribute("aria-valuetext", `${Math.round(crop[edge] * 100)}%`);
}

// Where the pointer is, and how far it reaches, as shares of the picture.
function pointOf(form, event) {
  const box = form.querySelector("image").getBoundingClientRect();
  return {
    x: clamp((event.clientX - box.left) / box.width, 0, 1),
    y: clamp((event.clientY - box.top) / box.height, 0, 1),
    reach: { x: REACH_PIXELS / box.width, y: REACH_PIXELS / box.height },
  };
}

function isWithin(crop, point, margin) {
  return Object.entries(AXES).every(
    ([axis, [low, high]]) => point[axis] >= crop[low] - margin[axis] && point[axis] <= crop[high] + margin[axis],
  );
}

// By axis, the edge that the pointer takes hold of.
function heldEdges(crop, point) {
  const held = {};
  if (!isWithin(crop, point, point.reach)) return held;
  for (const [axis, [low, high]] of Object.entries(AXES)) {
    const nearer = point[axis] < (crop[low] + crop[high]) / 2 ? low : high;
    if (Math.abs(point[axis] - crop[nearer]) <= point.reach[axis]) held[axis] = nearer;
  }
  return held;
}

function dragged({ form, crop, start }, point) {
  const held = heldEdges(crop, start);
  const isWhole = Object.keys(WHOLE).every((edge) => crop[edge] === WHOLE[edge]);
  const least = Number(form.dataset.least);
  let changed = { ...crop };
  for (const [axis, [low, high]] of Object.entries(AXES)) {
    if (held.x || held.y) {
      if (held[axis]) changed = withEdge(form, changed, held[axis], point[axis]);
    } else if (!isWhole && isWithin(crop, start, { x: 0, y: 0 })) {
      const shift = clamp(Math.round((point[axis] - start[axis]) * 100) / 100, -crop[low], 1 - crop[high]);
      changed[low] += shift;
      changed[high] += shift;
    } else {
      changed[low] = Math.round(Math.min(start[axis], point[axis], 1 - least) * 100) / 100;
      changed = withEdge(form, changed, high, Math.max(start[axis], point[axis]));
    }
  }
  return changed;
}

document.addEventListener("pointerdown", (event) => {
  const picture = event.target.closest(".cropping svg");
  if (!picture || !event.isPrimary || event.button !== 0) return;
  event.preventDefault();
  picture.setPointerCapture(event.pointerId);
  const form = picture.closest("form");
  drag = { form, crop: readCrop(form), start: pointOf(form, event), pressed: event };
});

document.addEventListener("pointermove", (event) => {
  if (!drag || !event.isPrimary) return;
  const distance = Math.hypot(event.clientX - drag.pressed.clientX, event.clientY - drag.pressed.clientY);
  if (distance > SLIP_PIXELS) setCrop(drag.form, dragged(drag, pointOf(drag.form, event)));
});

document.addEventListener("lostpointercapture", () => {
  drag = null;
});

document.addEventListener("input", ({ target }) => {
  const form = target.closest(".cropping");
  if (!form) return;
  const edge = target.dataset.edge;
  if (edge) target.value = withEdge(form, readCrop(form), edge, target.valueAsNumber)[edge];
  draw(form);
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-whole]")) setCrop(target.closest("form"), WHOLE);
});

document.addEventListener("htmx:afterSettle", ({ target }) => {
  const form = target.querySelector(".cropping");
  if (form) draw(form);
});
