// The second half of a double click must not press whatever the next page or step has put under the pointer.
const MOVES_ON = "[data-answer], [data-read], button:not([type=button]), [data-step] label:has([type=radio], [data-alone])";

document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest(MOVES_ON)) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
