// The key that undoes a screener's answer works after the last pair too.
import { shortcutOf } from "../keys.js";

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (shortcutOf(event) === "u") document.querySelector("[name=undo]")?.click();
});
