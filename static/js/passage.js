// Marks a passage of a paragraph's plain text in its HTML, which may also hold formulas and figure numbers.

const ANCHOR = 16; // letters by which each end of the passage is recognised
const lettersOf = (text) => [...text.matchAll(/[\p{L}\p{N}]/gu)];

export function highlightPassage(paragraph, passage) {
  CSS.highlights?.delete("passage");
  if (!paragraph || !passage || !CSS.highlights) return;
  const places = [];
  let letters = "";
  const walker = document.createTreeWalker(paragraph, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    for (const { 0: letter, index } of lettersOf(walker.currentNode.data)) {
      for (let unit = 0; unit < letter.length; unit++) places.push([walker.currentNode, index + unit]);
      letters += letter;
    }
  }
  const wanted = lettersOf(passage).join("");
  const exact = letters.indexOf(wanted);
  const start = exact >= 0 ? exact : letters.indexOf(wanted.slice(0, ANCHOR));
  const ending = wanted.slice(-ANCHOR);
  const end = exact >= 0 ? exact + wanted.length - ending.length : letters.indexOf(ending, start);
  const range = new Range();
  range.selectNodeContents(paragraph);
  if (wanted && start >= 0) range.setStart(...places[start]);
  if (wanted && end >= 0) {
    const [node, offset] = places[end + ending.length - 1];
    range.setEnd(node, offset + 1);
  }
  CSS.highlights.set("passage", new Highlight(range));
}
