// Shortcuts are named by Latin letters, digits and brackets, which many keyboard layouts do not type.
const BRACKETS = { BracketLeft: "[", BracketRight: "]" };
const ASCII = /^[ -~]+$/; // also the names of keys, such as "Enter"

/** The shortcut that a key stands for, in lower case: what it types, or else what its place types on a US keyboard. */
export function shortcutOf({ key, code }) {
  if (/^[a-z0-9[\]]$/i.test(key)) return key.toLowerCase();
  // French and Czech keyboards have their digits on Shift, and Persian ones have digits of their own.
  const digit = code.match(/^Digit(\d)$/);
  if (digit) return digit[1];
  if (ASCII.test(key) && key !== "Process") return key.toLowerCase(); // An input method calls every key "Process".
  const letterOrDigit = code.match(/^(?:Key|Numpad)(\w)$/);
  if (letterOrDigit) return letterOrDigit[1].toLowerCase();
  return BRACKETS[code] ?? key.toLowerCase();
}
