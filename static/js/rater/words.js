// The scripts' words, in the campaign's language. annotation/rater_pages/script_words.py lists them.
const WORDS = JSON.parse(document.getElementById("words").textContent);

/** The text of this name, with each %(placeholder)s filled from `values`. */
export function say(name, values = {}) {
  return WORDS[name].replace(/%\((\w+)\)s/g, (_, placeholder) => values[placeholder]);
}
