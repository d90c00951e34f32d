"""Saying what was left out of a Word file, and where its author finds the place."""

from retrieval.readers.markup import Element, unread_mark
from retrieval.readers.omissions import Omissions
from retrieval.readers.wordml.names import W, text_of

QUOTED_LETTERS = 40


class WordReport:
    """`numbers` gives the number of each of the body's paragraphs and tables, from 0."""

    def __init__(self, numbers: dict[Element, int]) -> None:
        self.lost = Omissions()
        self._numbers = numbers
        self._places: dict[Element, str] = {}

    def leave_out(self, what: str, element: Element) -> None:
        """Report an element with its text, pictures and formulas."""
        self.lost.add(what, self.place(element), element)

    def hidden(self, content: Element, paragraph: Element, formulas: int) -> None:
        """Report what was taken out of a paragraph, and out of this many of its formulas."""
        self.lost.add("hidden text", self.place(paragraph), content, formulas=formulas)

    def mention(self, what: str, element: Element) -> None:
        """Report something at this place that is not text, a picture or a formula of the book."""
        self.lost.add(what, self.place(element))

    def unread_picture(self, what: str, element: Element) -> Element:
        """Report the element, and return the mark that stands for it in its sentence."""
        self.leave_out(what, element)
        return unread_mark("picture")

    def unread_formula(self, what: str, element: Element) -> Element:
        """Report the element, and return the mark that stands for it in its sentence."""
        self.leave_out(what, element)
        return unread_mark("formula")

    def place(self, element: Element) -> str:
        """Such as: paragraph 12, “The line climbs steeply”. Word shows no such numbers, but can search for words."""
        for holder in [element, *element.iterancestors()]:
            if holder in self._numbers:
                kind = "table at paragraph" if holder.tag == f"{W}tbl" else "paragraph"
                return self._described(holder, f"{kind} {self._numbers[holder] + 1}")
            if holder.tag in (f"{W}footnote", f"{W}endnote"):
                return self._described(holder, holder.tag.removeprefix(W))
        return ""

    def _described(self, holder: Element, name: str) -> str:
        if holder not in self._places:
            opening = _opening_words(text_of(holder))
            self._places[holder] = f"{name}, “{opening}”" if opening else name
        return self._places[holder]


def _opening_words(text: str) -> str:
    """Whole words, unless the script has no spaces."""
    line = " ".join(text.split())
    if len(line) <= QUOTED_LETTERS:
        return line
    whole_words = line[: QUOTED_LETTERS + 1].rpartition(" ")[0]
    return (whole_words or line[:QUOTED_LETTERS]) + "…"
