"""Footnotes as publishing tools write them, put in the one form that `readers.blocks` takes.

Tools agree on little more than a link from the mark to the note, so notes are found by following those links.
"""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote

from lxml import etree

from retrieval.readers.leaving_out import is_left_out, leave_out
from retrieval.readers.markup import HEADINGS, Element, contains, kinds, note_mark, remove, replace, words
from retrieval.readers.structure import Block
from retrieval.text.plain import word_set

_MARK_KINDS = word_set("noteref footnote footnote-ref footnote-reference fnref fnanchor sdfootnoteanc sdendnoteanc")
_NOTE_KINDS = word_set("footnote endnote rearnote footnote-definition footnote-item")
_INLINE_NOTE_KINDS = word_set("footnote sidenote")
_BACKLINK_KINDS = word_set("backlink footnote-back footnote-backref mw-cite-backlink fn-backref backrefs")
_NOTE_NAME = re.compile(r"(?i)(?:^|[^a-z])(?:fn|ftn|edn)|note")
_NUMBER = re.compile(r"(?:\d{1,4}|[a-z]|[ivxlc]{1,7}|[*†‡§]+|[⁰¹²³⁴-⁹]+)")
_BACK_ARROW = re.compile(r"(?i)[\W\ufe0e\ufe0f]*(?:back|return|back to text)?\W*")
_HOLDERS = ("p", "li", "div", "aside", "dt", "dd", "td")
_STORED_MARK = re.compile(r'<sup><a role="doc-noteref" href="#([^"]*)">([^<]*)</a></sup>')


@dataclass
class _WantedNote:
    """What a mark says about the note that it links to."""

    key: str
    file: str
    number: str
    is_declared: bool  # The mark calls itself one. Otherwise it is only a raised number with a link.
    mark_ids: set[str]  # By which the note links back.
    is_found: bool = False


class FootnoteLinker:
    """Takes the files of one book in reading order, so that a note may be in a later file than its mark."""

    def __init__(self, text: str = "", locate: Callable[[str, str], str] | None = None) -> None:
        """`locate(href, from_file)` gives the file that a link means. Without it, there is only one file.

        Keys are made from `text`, so that they differ between files that are read one by one and then joined.
        """
        self._locate = locate
        self._key_prefix = f"note-{hashlib.sha256(text.encode()).hexdigest()[:6]}"
        self._key_count = 0
        self._wanted: dict[str, dict[str, _WantedNote]] = {}  # by file, and then by id

    def link(self, root: Element, file: str = "") -> None:
        """Rewrite the marks and notes of one file in place."""
        marks = [(link, self._want(link, file)) for link in _marks(root)]
        self._convert_notes(root, self._wanted.get(file, {}))
        for link, wanted in marks:
            _write_mark(link, wanted, is_linked=wanted.is_found or wanted.file != file)
        self._convert_inline_notes(root)
        if not marks and _is_mostly_notes(root):
            root.set("data-aside", "")  # Its heading, and what we could not tell apart, go with them.

    def unlink_missing(self, blocks: list[Block]) -> None:
        """A mark whose note was in no later file stays as a raised number."""
        keys = {block.key for block in blocks if block.kind == "note"}

        def checked(mark: re.Match[str]) -> str:
            return mark[0] if mark[1] in keys else f'<sup data-note="">{mark[2]}</sup>'

        for block in blocks:
            block.html = _STORED_MARK.sub(checked, block.html)

    def _new_key(self) -> str:
        self._key_count += 1
        return f"{self._key_prefix}-{self._key_count}"

    def _want(self, link: Element, file: str) -> _WantedNote:
        address, _, target_id = link.get("href", "").partition("#")
        target_file = self._locate(address, file) if address and self._locate else file
        in_file = self._wanted.setdefault(target_file, {})
        target_id = unquote(target_id)
        if target_id not in in_file:
            in_file[target_id] = _WantedNote(self._new_key(), target_file, _number(link), _is_declared(link), set())
        ids = link.xpath("(. | parent::sup | parent::span | preceding-sibling::*[1])/@*[name()='id' or name()='name']")
        in_file[target_id].mark_ids.update(ids)
        return in_file[target_id]

    def _convert_notes(self, root: Element, wanted_by_id: dict[str, _WantedNote]) -> None:
        if not wanted_by_id:
            return
        for target in root.xpath(".//*[@id or self::a[@name]]"):
            wanted = wanted_by_id.get(target.get("id", "")) or wanted_by_id.get(target.get("name", ""))
            if wanted is None or wanted.is_found:
                continue
            note = _note_around(target)
            if note is not None and _is_note(note, target, wanted):
                wanted.is_found = True
                _remove_column_of_number(note)
                _remove_backlinks(note, wanted)
                _remove_own_number(note, wanted.number)
                _write_note(note, wanted.key, wanted.number)

    def _convert_inline_notes(self, root: Element) -> None:
        """Pressbooks for print and Tufte's style put a note's words where its mark belongs."""
        number = 0
        for span in root.xpath(".//span[@*[contains(., 'note')]]"):
            if kinds(span) & _INLINE_NOTE_KINDS and _has_own_words(span) and not span.xpath("ancestor::aside"):
                number += 1
                key = self._new_key()
                span.addprevious(note_mark(key, str(number)))
                _write_note(span, key, str(number))


def _marks(root: Element) -> list[Element]:
    """The links that may be marks, except those whose notes another reader has written in our form."""
    for exported in root.xpath(".//aside[@data-number][p[1]/a[@role='doc-backlink'] or p[1]/sup[1] = @data-number]"):
        del exported.attrib["data-number"]  # Our own exports print the number in the note.
    ready = set(root.xpath(".//aside[@role='doc-footnote'][@data-number]/@id"))
    marks = []
    passed: set[str | None] = set()
    for element in root.xpath(".//*[@id or self::a]"):
        passed.update((element.get("id"), element.get("name")))
        address, _, target_id = element.get("href", "").partition("#")
        if element.tag != "a" or not target_id or target_id in ready or not _is_mark(element):
            continue
        leads_back = target_id in passed and not _is_declared(element) and not address.endswith("html")
        if not leads_back and not is_left_out(element):
            marks.append(element)
    return marks


def _is_mostly_notes(root: Element) -> bool:
    notes = root.xpath(".//aside[@role='doc-footnote'][@data-number]")
    if not notes or root.xpath(".//a[@role='doc-noteref']"):
        return False
    return 2 * sum(len(words(note)) for note in notes) > len(words(root))


def _number(link: Element) -> str:
    return words(link).strip("[]() ")[:40] or "*"


def _is_declared(link: Element) -> bool:
    holder = link.getparent()
    if holder is not None and holder.tag in ("sup", "span") and kinds(holder) & (_MARK_KINDS | {"reference"}):
        return words(holder).strip("[]() ") == words(link).strip("[]() ")
    return bool(kinds(link) & _MARK_KINDS)


def _is_mark(link: Element) -> bool:
    if kinds(link) & _BACKLINK_KINDS or len(words(link)) > 40:
        return False
    if _is_declared(link):
        return True
    if not words(link) or not _NUMBER.fullmatch(_number(link)):
        return False
    is_raised_or_named = link.xpath("parent::sup | .//sup") or _NOTE_NAME.search(link.get("href", "").split("#")[1])
    return bool(is_raised_or_named) and not _opens_its_block(link)


def _opens_its_block(link: Element) -> bool:
    """As a note's own number does, which links back to the mark."""
    element = link
    while element.tag not in (*_HOLDERS, *HEADINGS):
        parent = element.getparent()
        if parent is None:
            break
        if (parent.text or "").strip("[( \n\t"):
            return False
        for before in element.itersiblings(preceding=True):
            if f"{words(before)}{before.tail or ''}".strip("[( \n\t"):
                return False
        element = parent
    return True


def _note_around(target: Element) -> Element | None:
    """The whole note, of which the link's target may be only the number or the first paragraph."""
    if kinds(target) & _NOTE_KINDS and target.tag not in ("a", "sup") and " " in words(target):
        return target
    note = target if target.tag in _HOLDERS else next(target.iterancestors(*_HOLDERS), None)
    if note is None or contains(note, "h1", "h2", "h3") or note.get("data-number") is not None:
        return None
    following = note.getnext()
    if note.tag in ("dt", "td") and following is not None and _NUMBER.fullmatch(_number(note)):
        return following  # The number has a column of its own.
    parent = note.getparent()
    if note.tag == "p" and parent is not None and note.getprevious() is None and _holds_one_note(parent):
        return parent
    return note


def _holds_one_note(element: Element) -> bool:
    is_named = re.fullmatch(r"(?:sd(?:foot|end)note|ftn|edn)\d+", element.get("id", ""))
    if element.tag == "li" or is_named:
        return True
    return bool(kinds(element) & _NOTE_KINDS) and len(element.xpath("p[@id or a[@id or @name]]")) == 1


def _is_note(note: Element, target: Element, wanted: _WantedNote) -> bool:
    """A raised link may also lead to an equation or an entry of the bibliography, which must stay where they are."""
    if any(mark_id in wanted.mark_ids for mark_id in note.xpath(".//@id")) or is_left_out(note):
        return False
    if target.xpath("self::sup/a[@href] | self::a[@href]") and not _opens_its_block(target):
        return False  # It is a mark, and the link was a note's way back to it.
    if wanted.is_declared or kinds(note) & _NOTE_KINDS or _NOTE_NAME.search(target.get("id") or target.get("name", "")):
        return True
    return any(_leads_to_mark(link, wanted) for link in note.iter("a"))


def _leads_to_mark(link: Element, wanted: _WantedNote) -> bool:
    return unquote(link.get("href", "").partition("#")[2]) in wanted.mark_ids


def _remove_column_of_number(note: Element) -> None:
    before = note.getprevious()
    if note.tag in ("dd", "td") and before is not None and _NUMBER.fullmatch(_number(before)):
        remove(before)


def _remove_backlinks(note: Element, wanted: _WantedNote) -> None:
    for element in list(note.iterdescendants("a", "span")):
        is_sign = _BACK_ARROW.fullmatch(words(element)) and "#" in element.get("href", "")
        is_short_link_back = _leads_to_mark(element, wanted) and len(words(element)) <= 20
        is_parsoid_link_back = element.get("rel") == "mw:referencedBy"
        if kinds(element) & _BACKLINK_KINDS or is_short_link_back or is_parsoid_link_back or is_sign:
            if words(element).strip("[](). ") == wanted.number and _opens_its_block(element):
                element.tag = "span"  # It is the note's number too, and goes with the punctuation after it.
            elif re.search(r"\w", words(element)):
                leave_out(element, "link back from a note")
            else:
                remove(element)


def _remove_own_number(note: Element, number: str) -> None:
    """Unless it is the first word of the note, as in "1 kg is…" or "a kind of…"."""
    texts = note.xpath(".//text()[normalize-space()][not(ancestor::*[@data-left-out])]")[:4]
    if not texts:
        return
    escaped = re.escape(number)
    stands_alone = texts[0].strip() == number and not texts[0].getparent().xpath("ancestor-or-self::math")
    ending = "[.:)]?" if stands_alone else r"(?:[.:)](?!\w)|(?=\s+[A-Z]))"
    found = re.match(rf"\s*(?:[\[(]{escaped}[\])][.:]?|{escaped}{ending})\s*", "".join(texts))
    remaining = found.end() if found else 0
    for text in texts:
        if remaining <= 0:
            break
        if text.is_tail:
            text.getparent().tail = text[remaining:]
        else:
            text.getparent().text = text[remaining:]
        remaining -= len(text)
    for empty in note.xpath(".//sup[not(normalize-space())][not(.//img)]"):
        remove(empty)


def _write_note(note: Element, key: str, number: str) -> None:
    note.tag = "aside"
    note.set("role", "doc-footnote")
    note.set("id", key)
    note.set("data-number", number)
    for hiding in ("hidden", "style", "class"):  # Notes that pop up are hidden until then.
        note.attrib.pop(hiding, None)


def _write_mark(link: Element, wanted: _WantedNote, is_linked: bool) -> None:
    if link.tag != "a" or link.getparent() is None or is_left_out(link):
        return  # It was a note's link back.
    holder = next(link.iterancestors("sup"), link)
    is_alone = words(holder).strip("[]() ") == words(link).strip("[]() ")
    if is_linked:
        mark = note_mark(wanted.key, wanted.number)
    else:
        mark = etree.Element("sup", {"data-note": ""})
        mark.text = words(link)
    if not is_alone and not re.search(r"[^\W\d]{2}", words(holder)):
        holder.tag = "font"  # Several marks share one <sup>, and the commas between them must not read as text.
        _drop_separators(holder)
    replace(holder if is_alone else link, mark)


def _drop_separators(holder: Element) -> None:
    for child in holder:
        child.tail = (child.tail or "").strip(", ;")


def _has_own_words(span: Element) -> bool:
    """Unlike a span that only holds a mark."""
    return bool(re.search(r"[^\W\d]{2}", words(span))) and not span.xpath(".//a[@role='doc-noteref']")
