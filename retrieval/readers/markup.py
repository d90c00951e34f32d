"""Parsing untrusted XML and HTML, and sanitising what is kept of it."""

import io
import re
from html.entities import name2codepoint
from typing import TypeAlias

import nh3
from lxml import etree

from enrich_site.errors import InputError
from enrich_site.sources import ZipSource
from retrieval.text.plain import usable, word_set

Element: TypeAlias = etree._Element
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
EPUB_TYPE = "{http://www.idpf.org/2007/ops}type"
DEEPEST = 200
MAX_TEXT_BYTES = 64 * 2**20
MAX_TAGS_AND_LINES = 2_000_000

MATHML = word_set(
    "math mi mn mo ms mtext mspace mrow mfrac msqrt mroot mstyle mpadded mphantom menclose msub msup msubsup munder "
    "mover munderover mmultiscripts mprescripts none mtable mtr mtd semantics annotation"
)
_TAGS = MATHML | word_set(
    "p br ul ol li dl dt dd blockquote pre code table caption thead tbody tfoot tr th td strong em u s sub sup dfn "
    "span a ruby rt"
)
_DIRECTED = word_set("p ul ol li dl dt dd blockquote table th td span")
NOTE_KEY = re.compile(r"note-[\w.-]+")


def _link_to_note(relative_url: str) -> str | None:
    """The only relative link that is kept. Any other would lead nowhere, or somewhere in our own pages."""
    is_note = relative_url.startswith("#") and NOTE_KEY.fullmatch(relative_url, 1)
    return relative_url if is_note else None


def _allowed_values() -> dict[str, dict[str, set[str]]]:
    """{tag: {attribute: the values it may have}}"""
    values = {tag: {"dir": {"ltr", "rtl"}} for tag in _DIRECTED}
    values["span"]["class"] = {"unread"}
    values["a"] = {"role": {"doc-noteref"}}
    values["annotation"] = {"encoding": {"application/x-tex"}}
    return values


_CLEANER = nh3.Cleaner(
    tags=set(_TAGS),
    attributes={
        "*": set(),
        "a": {"href"},
        "ol": {"start", "type"},
        "li": {"value"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
        "span": {"data-figure"},
        "sup": {"data-note"},
        "math": {"display", "alttext"},
        "mi": {"mathvariant"},
        "mn": {"mathvariant"},
        "mtext": {"mathvariant"},
        "mstyle": {"mathvariant", "displaystyle", "scriptlevel"},
        "mo": {"stretchy", "fence", "form", "largeop", "movablelimits", "minsize", "maxsize", "lspace", "rspace"},
        "mtable": {"displaystyle", "columnalign", "columnlines", "rowlines"},
        "mtd": {"columnalign"},
        "munder": {"accentunder"},
        "mspace": {"width"},
        "menclose": {"notation"},
        "mfrac": {"linethickness"},
        "mover": {"accent"},
    },
    url_schemes={"http", "https", "mailto"},
    url_relative=_link_to_note,
    tag_attribute_values=_allowed_values(),
    link_rel=None,
)
_LINE_HOLDERS = {*HEADINGS} | word_set("p div li dt dd td th caption figcaption figure blockquote section aside body")
_LINE_ENDS = _LINE_HOLDERS | word_set("br ul ol dl table pre img")
_SPACES = re.compile(r"[ \t\r\n\f\v]{2,}|[\t\r\n\f\v]")
_DEAD_LINK = re.compile(r"<a>(.*?)</a>", re.DOTALL)
# A control character written by its number, such as &#1;. The HTML parser takes these, but lxml cannot move them.
_NUMBERED_CONTROL = re.compile(
    r"(?i)&#(?:0*(?:[1-8]|1[124-9]|2[0-9]|3[01]|6553[45])(?![0-9])|x0*(?:[1-8bcef]|1[0-9a-f]|fff[ef])(?![0-9a-f]));?"
)
_NAMED_CHARACTER = re.compile(rb"&(?!amp;|lt;|gt;|quot;)([A-Za-z][A-Za-z0-9]{1,7});")


def bounded(data: bytes, name: str) -> bytes:
    """Parsers take far more time and memory for a tag or a line than for a letter."""
    if data.count(b"<") + data.count(b"\n") > MAX_TAGS_AND_LINES:
        raise InputError(f"{name} has more than {MAX_TAGS_AND_LINES:,} tags and lines.")
    return data


def open_package(data: bytes, name: str) -> ZipSource:
    """The archive of an EPUB or a Word file."""
    source = ZipSource(io.BytesIO(data), name)
    markup_endings = ("ml", ".htm", ".rels")
    texts = [member for path, member in source.members.items() if path.lower().endswith(markup_endings)]
    if sum(member.file_size for member in texts) > MAX_TEXT_BYTES:
        raise InputError(f"{name} holds more than {MAX_TEXT_BYTES // 2**20} MiB of text and markup.")
    return source


def parse_xml(data: bytes, name: str) -> Element:
    """Loads no DTD and no external entity. HTML's named characters are known without one."""

    def numbered(match: re.Match[bytes]) -> bytes:
        code = name2codepoint.get(match[1].decode())
        return b"&#%d;" % code if code else match[0]

    parser = etree.XMLParser(resolve_entities="internal", no_network=True, load_dtd=False)
    data = _NAMED_CHARACTER.sub(numbered, bounded(data, name))
    try:
        root = etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name} is not well-formed XML: {error.msg}") from error
    return _shallow(root, name)


def parse_html(text: str, name: str) -> Element:
    # Embedded pictures are long.
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    text = _NUMBERED_CONTROL.sub(" ", usable(text))
    root = etree.fromstring(text.encode() or b" ", parser)
    return etree.Element("html") if root is None else _shallow(root, name)


def _shallow(root: Element, name: str) -> Element:
    if root.xpath("/*" * (DEEPEST + 1)):
        raise InputError(f"{name} nests elements more than {DEEPEST} deep.")
    return root


def drop_namespaces(root: Element) -> Element:
    etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
    for element in root.iter("{*}*"):
        element.tag = element.tag.rpartition("}")[2]
    etree.cleanup_namespaces(root)
    return root


def remove(element: Element) -> None:
    """Take an element out of its tree, and leave the text that follows it."""
    parent = element.getparent()
    if parent is None:
        return
    before = element.getprevious()
    if before is not None:
        before.tail = (before.tail or "") + (element.tail or "")
    else:
        parent.text = (parent.text or "") + (element.tail or "")
    element.tail = None
    parent.remove(element)


def replace(element: Element, replacement: Element) -> None:
    """Put another element in the place of one, and leave the text that follows it."""
    replacement.tail = None
    element.addprevious(replacement)
    remove(element)


def is_inside(element: Element, *tags: str) -> bool:
    return next(element.iterancestors(*tags), None) is not None


def contains(element: Element, *tags: str) -> bool:
    """Whether the element has one of these tags, or holds an element that has."""
    return next(element.iter(*tags), None) is not None


def is_within_sentence(element: Element) -> bool:
    """Whether words come before an inline element on its line, and words or punctuation after it."""
    before = ""
    after = ""
    while element.tag not in _LINE_HOLDERS:
        parent = element.getparent()
        if parent is None:
            break
        before = before or _nearest_text_before(element)
        after = after or _nearest_text_after(element)
        element = parent
    return bool(before.strip() and after.strip()) and before[-1] not in ".!?。"


def _nearest_text_before(element: Element) -> str:
    """Among its siblings. A line's end counts as one space."""
    for sibling in element.itersiblings(preceding=True):
        text = (sibling.tail or "").strip() or (" " if sibling.tag in _LINE_ENDS else words(sibling))
        if text:
            return text
    return str(element.xpath("normalize-space(../node()[1][self::text()])"))


def _nearest_text_after(element: Element) -> str:
    text = (element.tail or "").strip()
    for sibling in element.itersiblings():
        if text:
            break
        text = " " if sibling.tag in _LINE_ENDS else words(sibling) or (sibling.tail or "").strip()
    return text


def words(element: Element | None) -> str:
    """All the text in an element, on one line."""
    return "" if element is None else " ".join("".join(element.itertext()).split())


def classes(element: Element) -> list[str]:
    return element.get("class", "").split()


def roles(element: Element) -> set[str]:
    """What an element is, by `epub:type` or by its ARIA role without "doc-"."""
    stated = f"{element.get(EPUB_TYPE, '')} {element.get('epub:type', '')} {element.get('role', '')}"
    return set(stated.replace("doc-", "").split())


def kinds(element: Element) -> set[str]:
    """Its roles, and its classes in lower case."""
    return roles(element).union(element.get("class", "").lower().split())


def note_mark(key: str, number: str) -> Element:
    """The raised number that links to the footnote with this key."""
    mark = etree.Element("sup")
    link = etree.SubElement(mark, "a")
    link.set("role", "doc-noteref")
    link.set("href", f"#{key}")
    link.text = number
    return mark


def unread_mark(word: str) -> Element:
    """What stands in a sentence for a formula or a picture that could not be read."""
    mark = etree.Element("span", {"class": "unread"})
    mark.text = f"[{word}]"
    return mark


def sanitised(element: Element) -> str:
    html = usable(etree.tostring(element, method="html", encoding="unicode", with_tail=False))
    html = _DEAD_LINK.sub(r"\1", _CLEANER.clean(html))
    return html if "<pre>" in html else _SPACES.sub(" ", html).strip()


def sanitised_content(element: Element) -> str:
    """The words of a heading or a caption, with their inline markup only."""
    html = re.sub(r"</?(?:p|br|[uod]l|li|d[td])\b[^>]*>", " ", sanitised(element))
    return _SPACES.sub(" ", html).strip()
