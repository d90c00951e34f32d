"""From an HTML tree to blocks. Every reader turns its format into such a tree first.

Readers say more through attributes: `data-origin`, `data-key`, `data-number`, `data-aside` for
what is not teaching text, and a picture's `data-author`, `data-licence` and `data-source`.
A footnote is `<aside role="doc-footnote" id="note-KEY" data-number="1">`, anywhere in the tree, and its mark is
`<sup><a role="doc-noteref" href="#note-KEY">1</a></sup>`.
"""

import re
from collections.abc import Iterator

from lxml import etree

from retrieval.formulas import prepare_mathml
from retrieval.readers.captions import attach_captions, reads_as_caption
from retrieval.readers.embedded import mark_embedded
from retrieval.readers.leaving_out import leave_out, note_loss, remove_left_out
from retrieval.readers.markup import (
    HEADINGS,
    NOTE_KEY,
    Element,
    contains,
    is_inside,
    is_within_sentence,
    note_mark,
    remove,
    replace,
    sanitised,
    sanitised_content,
    unread_mark,
    words,
)
from retrieval.readers.omissions import Omissions
from retrieval.readers.structure import Block
from retrieval.readers.valid import valid_html
from retrieval.text.plain import one_line, usable, word_set
from retrieval.text.words import SAMPLE_LENGTH, words_for

ICON_PIXELS = 40
# {element that is one block as a whole: the block's kind}
_KINDS = {"ul": "list", "ol": "list", "dl": "list", "table": "table", "pre": "code", "blockquote": "text"}
BLOCK_TAGS = frozenset(
    {*HEADINGS, *_KINDS}
    | word_set("p div section article aside header footer main nav figure figcaption details")
    | word_set("summary address center hgroup hr body form li dt dd tbody thead tr td th")
)
_SYNONYMS = {"b": "strong", "i": "em", "del": "s", "strike": "s", "tt": "code", "kbd": "code"}
_SILENT = ("head", "script", "style", "template", "rp")
_CONTROLS = ("button", "select", "textarea")
BACK_MATTER = re.compile(
    r"(?i)[\d.\s]*(?:references|bibliography|works cited|further reading|see also|external links"
    r"|footnotes|endnotes|(?:table of )?contents|acknowledge?ments|picture credits|answer key"
    r"|(?:review |practice |chapter )?exercises|(?:review|discussion|study) questions"
    r"|practice (?:problems|tests)|list of (?:figures|illustrations|tables)|table of figures|about the authors?"
    r"|(?:inhalts|literatur|quellen|abbildungs)verzeichnis|einzelnachweise|weblinks|siehe auch|übungen|übungsaufgaben"
    r"|table des (?:matières|figures)|sommaire|bibliogra(?:ph|f)[ií][ae]|(?:notes et )?références|voir aussi|exercices"
    r"|refer[eê]ncias|véase también|enlaces externos|ejercicios|exercícios|esercizi|оглавление|список литературы"
    r"|упражнения|目录|目次|参考文献|习题)(?:[\d.:\s]*|\s*\(.*)"
    r"|index|glossary|glossar|glossaire|glosario|índice"  # With a number, these are subjects.
)
_OPENS_WITH_FORMULA = re.compile(r"<p[^>]*><math")
_CONTENTS_LINE = re.compile(r"(?:\. ?){6}\d+</")


def read_blocks(root: Element, lost: Omissions) -> list[Block]:
    """Adds to `lost` what has no place in a block, and what was marked with `leave_out`."""
    _normalise(root, lost)
    notes = _take_notes(root)
    blocks = attach_captions(list(_walk(root, teaching=True, origin="")))
    for note in notes:
        blocks += _note_blocks(note)
    return blocks


def set_aside_back_matter(blocks: list[Block]) -> list[Block]:
    """Whatever stands under a heading such as "Exercises" or "References" is not teaching text."""
    aside_level = 0  # of the heading that we are under, or 0 in the teaching text
    for block in blocks:
        if block.kind == "heading" and (not aside_level or block.level <= aside_level):
            aside_level = block.level if BACK_MATTER.fullmatch(one_line(block.html)) else 0
        if aside_level or _CONTENTS_LINE.search(block.html):
            block.teaching = False
    return blocks


def _normalise(root: Element, lost: Omissions) -> None:
    """Reduce the tree to the markup that blocks are made of."""
    etree.strip_elements(root, *_SILENT, with_tail=False)
    etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
    mark_embedded(root)
    _mark_controls(root)
    _mark_small_pictures(root)
    for image in root.xpath(".//table//img"):
        note_loss(image, "place in a table of a picture, which follows the table")
    remove_left_out(root, lost)
    _translate_unread_marks(root)
    _unwrap_indents(root)
    _hand_down_directions(root)
    _normalise_note_marks(root)
    for element in root.iter(*_SYNONYMS, "span"):
        if not _is_meaningful_span(element):
            element.tag = _SYNONYMS.get(element.tag, "font")  # The sanitiser keeps only a font's content.
    for foot in list(root.iter("tfoot")):
        table = next(foot.iterancestors())
        table.append(foot)  # Older markup has it before the body.
    for line_end in root.xpath(".//pre//br"):
        line_end.tail = f"\n{line_end.tail or ''}"
        remove(line_end)
    for math in root.iter("math"):
        prepare_mathml(math)


def _is_meaningful_span(element: Element) -> bool:
    if element.tag != "span":
        return False
    return element.get("data-figure") is not None or element.get("class") == "unread" or "dir" in element.attrib


def _hand_down_directions(root: Element) -> None:
    """Leave `dir` on each block that runs right to left, and on whatever runs against the text around it."""
    if not root.xpath("(ancestor::* | descendant-or-self::*)/@dir"):
        return
    around = root.xpath("string(ancestor::*[@dir][1]/@dir)").lower()
    _direct(root, "rtl" if around == "rtl" else "ltr")


def _direct(element: Element, around: str) -> None:
    stated = element.attrib.pop("dir", "").lower()
    direction = stated if stated in ("ltr", "rtl") else around
    if direction != around or (direction == "rtl" and element.tag in BLOCK_TAGS):
        element.set("dir", direction)
    for child in element:
        _direct(child, direction)


def _normalise_note_marks(root: Element) -> None:
    """Write each mark in the one form that `NOTE_MARK` finds. No other link may point at a note."""
    for link in root.xpath(".//a[@role or contains(@href, '#note-')]"):
        href = link.attrib.pop("href", "")
        is_mark = link.attrib.pop("role", "") == "doc-noteref" and href[:1] == "#" and NOTE_KEY.fullmatch(href, 1)
        if is_mark:
            holder = link.getparent()
            is_raised = holder.tag == "sup" and words(holder) == words(link)
            replace(holder if is_raised else link, note_mark(href[1:], words(link)))
        elif not href.strip().startswith("#"):
            link.set("href", href)


def _take_notes(root: Element) -> list[Element]:
    notes: list[Element] = root.xpath(".//aside[@role='doc-footnote'][starts-with(@id, 'note-')]")
    notes = [note for note in notes if NOTE_KEY.fullmatch(note.get("id", ""))]
    for note in notes:
        note.set("data-origin", note.xpath("string(ancestor-or-self::*[@data-origin][1]/@data-origin)"))
        remove(note)
    return notes


def _note_blocks(note: Element) -> list[Block]:
    """One block with all the text of a footnote, and after it the note's pictures."""
    origin = note.get("data-origin", "")
    for heading in note.iter(*HEADINGS):
        heading.tag = "p"
    parts = list(_walk(note, teaching=False, origin=origin))
    html = "".join(part.html for part in parts if part.kind != "figure")
    block = Block("note", html, origin, teaching=False, key=note.get("id", ""), number=note.get("data-number", ""))
    return [block, *[part for part in parts if part.kind == "figure"]]


def _mark_controls(root: Element) -> None:
    for control in list(root.iter(*_CONTROLS)):
        is_content = control.tag == "button" and (is_within_sentence(control) or is_inside(control, *HEADINGS))
        if not is_content:  # A term that opens its definition, or a heading that unfolds its section.
            leave_out(control, "button or field of a form")


def _mark_small_pictures(root: Element) -> None:
    """A picture that is no taller than a line stands for a word, if it is within a sentence."""
    for image in list(root.iter("img")):
        if not _is_small(image.get("height", "")):
            continue
        is_icon = _is_small(image.get("width", ""))
        alt = image.get("alt", "").strip()
        is_marked = image.get("data-unread") is not None
        if is_icon and alt and (len(alt) == 1 or "emoji" in image.get("class", "")):
            image.tail = alt + (image.tail or "")
        elif is_within_sentence(image) and not is_marked:
            image.addprevious(unread_mark("picture"))
            image.set("data-aside", "")
        if is_icon:
            leave_out(image, "icon")


def _is_small(size: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,2}", size)) and int(size) <= ICON_PIXELS


def _translate_unread_marks(root: Element) -> None:
    marks = root.xpath(".//span[@class='unread'][. = '[formula]' or . = '[picture]']")
    if not marks:
        return
    language = root.xpath("string(ancestor-or-self::*[@lang][1]/@lang)")
    book_words = words_for(language, words(root)[:SAMPLE_LENGTH])
    for mark in marks:
        word = book_words.formula if mark.text == "[formula]" else book_words.picture
        mark.text = f"[{word}]"


def _unwrap_indents(root: Element) -> None:
    """Wikis indent a formula or a remark with a list of definitions that has no term."""
    for definitions in root.xpath(".//dl[not(.//dt)]"):
        definitions.tag = "div"
        for definition in definitions.iterchildren("dd"):
            definition.tag = "div"


def _walk(element: Element, teaching: bool, origin: str) -> Iterator[Block]:
    """The blocks of an element. `teaching` and `origin` are inherited from the elements around it."""
    teaching = teaching and element.get("data-aside") is None
    origin = element.get("data-origin", origin)
    tag = element.tag
    if tag == "figure" and contains(element, "img"):
        yield from _figures(element, teaching, origin)
    elif tag == "img":
        yield _figure(element, element, "", teaching, origin)
    elif tag == "figcaption":
        caption = sanitised_content(element)
        if caption:
            yield Block("caption", f"<p>{caption}</p>", origin, teaching)
    elif tag in HEADINGS or (tag in _KINDS and not contains(element, "h1", "h2", "h3")):
        yield from _leaf(element, teaching, origin)
    else:
        yield from _walk_children(element, teaching, origin)


def _walk_children(element: Element, teaching: bool, origin: str) -> Iterator[Block]:
    """Loose text and inline elements between the blocks are gathered into paragraphs."""
    direction = {"dir": element.get("dir", "")} if "dir" in element.attrib else {}
    paragraph = etree.Element("p", direction)
    paragraph.text = element.text
    for child in list(element):
        if _holds_blocks(child):
            yield from _leaf(paragraph, teaching, origin)
            paragraph = etree.Element("p", direction)
            paragraph.text = child.tail
            yield from _walk(child, teaching, origin)
        else:
            paragraph.append(child)
    yield from _leaf(paragraph, teaching, origin)


def _holds_blocks(element: Element) -> bool:
    if element.tag in BLOCK_TAGS:
        return True
    return len(element) > 0 and element.tag != "math" and contains(element, *BLOCK_TAGS)


def _leaf(element: Element, teaching: bool, origin: str) -> Iterator[Block]:
    """One block, and after it the pictures and captions that were inside."""
    if not len(element) and not (element.text or "").strip():
        return
    pictures_and_captions = _pictures_and_captions(element)
    for inner in pictures_and_captions:
        remove(inner)
    for inner in element.iterdescendants("div", *HEADINGS):
        inner.tag = "p"
    if "".join(element.itertext()).strip():
        if element.tag in HEADINGS:
            yield _heading(element, teaching, origin)
        else:
            yield _paragraph(element, teaching, origin)
    for inner in pictures_and_captions:
        yield from _walk(inner, teaching, origin)


def _pictures_and_captions(element: Element) -> list[Element]:
    if element.find(".//img") is None:
        return []
    found = []
    for inner in element.iterdescendants("figure", "img", "figcaption", "p"):
        if is_inside(inner, "figure") and inner.getparent() is not element:
            continue  # It goes with its figure.
        if inner.tag != "p" or reads_as_caption(words(inner)):
            found.append(inner)
    return found


def _heading(element: Element, teaching: bool, origin: str) -> Block:
    return Block(
        "heading",
        sanitised_content(element),
        origin,
        teaching,
        key=element.get("data-key", ""),
        number=element.get("data-number", ""),
        level=int(element.tag[1]),
    )


def _paragraph(element: Element, teaching: bool, origin: str) -> Block:
    html = valid_html(sanitised(element))
    html = html.replace("<p> ", "<p>").replace(" </p>", "</p>").replace("<p></p>", "")
    if " dir=" in html:
        html = re.sub(r'(<p dir="\w+">) ', r"\1", html)
    is_one_formula = _OPENS_WITH_FORMULA.match(html) and html.find("</math>") == len(html) - len("</math></p>")
    kind = "formula" if is_one_formula else _KINDS.get(element.tag, "text")
    return Block(kind, html, origin, teaching)


def _figures(figure: Element, teaching: bool, origin: str) -> Iterator[Block]:
    """A block for each picture, with the captions around it, and then any other content."""
    caption_of = {caption.getparent(): caption for caption in figure.iter("figcaption")}
    images = [image for image in figure.iter("img") if not is_inside(image, "figcaption")]
    for image in images:
        captions = [caption_of[holder] for holder in image.iterancestors() if holder in caption_of]
        outermost_first = " ".join(sanitised_content(caption) for caption in reversed(captions))
        is_teaching = teaching and image.get("data-unread") is None
        yield _figure(figure, image, outermost_first, is_teaching, origin)
    etree.strip_elements(figure, "img", "figcaption", with_tail=False)
    etree.strip_tags(figure, "figure")
    figure.tag = "div"
    yield from _walk(figure, teaching=False, origin=origin)


def _figure(holder: Element, image: Element, caption: str, teaching: bool, origin: str) -> Block:
    return Block(
        "figure",
        caption,
        origin,
        teaching,
        key=holder.get("data-key", ""),
        number=holder.get("data-number", ""),
        picture=image.get("src", ""),
        alt=" ".join(usable(image.get("alt", "")).split()),
        author=image.get("data-author", ""),
        licence=image.get("data-licence", ""),
        source=image.get("data-source", ""),
        incidental=image.get("data-aside") is not None,
    )
