"""The HTML of one Word paragraph while it is being written."""

from lxml import etree

from retrieval.readers.markup import Element
from retrieval.readers.wordml.styles import WordStyle


class ParagraphLine:
    """Fills `html`. `shows_style` says whether the bold or italic of the paragraph's style counts as emphasis."""

    def __init__(self, html: Element, style: WordStyle, shows_style: bool) -> None:
        self.style = style
        self.shows_style = shows_style
        self.boxes: list[Element] = []  # the text boxes that the paragraph anchors
        self._html = html
        self._open: list[Element] = []
        self._look: tuple[tuple[str, ...], str] = ((), "")
        self._unwritten: list[str] = []

    def add(self, content: Element | str, tags: tuple[str, ...] = (), link: str = "") -> None:
        """Add to the end, inside these tags. Word cuts one word into several runs, so tags stay open where they can."""
        if isinstance(content, str) and not content:
            return
        if (tags, link) != self._look:
            self._write_text()
            self._reopen(("a", *tags) if link else tags, link)
            self._look = (tags, link)
        if isinstance(content, str):
            self._unwritten.append(content)
        else:
            self._write_text()
            self._holder().append(content)

    def finish(self) -> Element:
        self._write_text()
        return self._html

    def _holder(self) -> Element:
        return self._open[-1] if self._open else self._html

    def _write_text(self) -> None:
        if not self._unwritten:
            return
        text = "".join(self._unwritten)
        self._unwritten.clear()
        holder = self._holder()
        last = next(holder.iterchildren(reversed=True), None)
        if last is None:
            holder.text = text
        else:
            last.tail = text

    def _reopen(self, tags: tuple[str, ...], link: str) -> None:
        kept = 0
        for element, tag in zip(self._open, tags, strict=False):
            if element.tag != tag or element.get("href", link) != link:
                break
            kept += 1
        del self._open[kept:]
        for tag in tags[kept:]:
            self._open.append(etree.SubElement(self._holder(), tag, {"href": link} if tag == "a" else {}))
