// The second half of a double click must not press whatever the next page has put under the pointer.
const MOVES_ON = "button[data-answer], button:not([type=button])";

document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest(MOVES_ON)) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
