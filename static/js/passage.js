// Marks a passage of a paragraph's plain text in its HTML, which may also hold formulas and figure numbers.

const ANCHOR = 16; // letters by which each end of the passage is recognised
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/gu;

// The element's letters as one string, and for each code unit of that string its text node and offset.
function lettersIn(element) {
  let letters = "";
  const places = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    for (const match of node.data.matchAll(LETTER_OR_DIGIT)) {
      const letter = match[0];
      letters += letter;
      for (let unit = 0; unit < letter.length; unit++) {
        places.push({ node, offset: match.index + unit });
      }
    }
  }
  return { letters, places };
}

// The positions of the passage's first and last letter; -1 for an end that is not found.
function locate(passage, letters) {
  const wanted = passage.match(LETTER_OR_DIGIT)?.join("");
  if (!wanted) return { first: -1, last: -1 };
  const exact = letters.indexOf(wanted);
  if (exact >= 0) return { first: exact, last: exact + wanted.length - 1 };
  const first = letters.indexOf(wanted.slice(0, ANCHOR));
  const ending = wanted.slice(-ANCHOR);
  const endingStart = letters.indexOf(ending, first);
  return { first, last: endingStart < 0 ? -1 : endingStart + ending.length - 1 };
}

export function highlightPassage(paragraph, passage) {
  if (!CSS.highlights) return;
  CSS.highlights.delete("passage");
  if (!paragraph || !passage) return;
  const { letters, places } = lettersIn(paragraph);
  const { first, last } = locate(passage, letters);
  const range = new Range();
  range.selectNodeContents(paragraph);
  if (first >= 0) range.setStart(places[first].node, places[first].offset);
  if (last >= 0) range.setEnd(places[last].node, places[last].offset + 1);
  CSS.highlights.set("passage", new Highlight(range));
}
