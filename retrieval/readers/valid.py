"""Mending sanitised HTML that browsers show but the standard forbids, such as Wikipedia's <dd> without <dt>."""

import re

from lxml import etree

from retrieval.readers.markup import Element, parse_html, sanitised
from retrieval.text.plain import word_set

_BLOCKS = word_set("p ul ol dl table blockquote pre")
_HOLDS_ONLY_TEXT = word_set("p pre strong em u s sub sup dfn span code ruby rt")
_ITEMS = {"ul": ("li",), "ol": ("li",), "dl": ("dt", "dd")}
_VALUES = {"colspan": r"[1-9]\d{0,2}", "rowspan": r"\d{1,4}", "start": r"-?\d+", "value": r"-?\d+", "type": "[1aAiI]"}
_MAY_BE_INVALID = re.compile(
    r"<(?:(?:[uod]l|li|d[td]|table|ruby|rt|blockquote|pre)\b|dfn>[^<]*+<(?!/dfn)|(?<!</p><)(?<!^<)p\b)"
)
# Most lists are this plain, and parsing them all again would slow every import.
_LINE = r"(?:[^<]++|<(?!/?(?:[uod]l|li|d[td]|p|table|ruby|rt|dfn|blockquote|pre)\b))*+"
_PLAIN_LIST = re.compile(
    rf'<(?:ul|ol(?: type="[1aAiI]")?)>(?:\s*<li>(?:(?:\s*<p>{_LINE}</p>)++\s*|{_LINE})</li>)++\s*</[uo]l>'
)


def valid_html(html: str) -> str:
    """A block's HTML, unchanged if it is valid. All its words stay, in their order."""
    if not _MAY_BE_INVALID.search(html) or _PLAIN_LIST.fullmatch(html):
        return html
    body = next(parse_html(f"<body>{html}</body>", "The book").iter("body"))
    before = etree.tostring(body)
    _mend(body)
    return html if etree.tostring(body) == before else sanitised(body)


def _mend(body: Element) -> None:
    for element in list(body.iter("li", "dt", "dd")):
        if element.tag not in _ITEMS.get(element.xpath("name(..)"), ()):
            element.tag = "blockquote" if any(child.tag in _BLOCKS for child in element) else "p"
    for element in list(body.iter(*_ITEMS)):
        _mend_list(element)
    for block in body.iter(*_BLOCKS):
        for holder in block.iterancestors(*_HOLDS_ONLY_TEXT):
            holder.tag = "font"  # The sanitiser keeps only a font's content.
    for element in body.xpath(".//dfn//dfn | .//ruby[not(rt)] | .//rt[not(parent::ruby)]"):
        element.tag = "font"
    for ruby in body.iter("ruby"):
        _mend_ruby(ruby)
    for table in body.iter("table"):
        _mend_table(table)
    _mend_numbers(body)


def _mend_ruby(ruby: Element) -> None:
    """Every run of words in a ruby needs a reading after it, if only an empty one."""
    last = ruby[-1]
    if last.tag != "rt" or (last.tail or "").strip():
        ruby.append(etree.Element("rt"))


def _mend_list(element: Element) -> None:
    if element.tag == "dl" and element.find("dt") is None:
        _as_indented(element)
        return
    _wrap_strays(element, _ITEMS[element.tag])
    if element.tag == "dl" and element[0].tag == "dd":
        element.insert(0, etree.Element("dt"))
    if element.tag == "dl" and element[-1].tag == "dt":
        element.append(etree.Element("dd"))


def _as_indented(definitions: Element) -> None:
    """Definitions without a term are how wikis indent."""
    definitions.tag = "blockquote"
    for definition in definitions.iterchildren("dd"):
        has_blocks = next(definition.iterdescendants(*_BLOCKS, "dd"), None) is not None
        definition.tag = "font" if has_blocks else "p"


def _wrap_strays(element: Element, item_tags: tuple[str, ...]) -> None:
    """What stands between the items of a list joins the item before it, so that the numbering stays."""
    has_stray_start = (element.text or "").strip() or (len(element) and element[0].tag not in item_tags)
    if has_stray_start:
        first = etree.Element(item_tags[-1])
        first.text = element.text
        element.text = None
        element.insert(0, first)
    item = None
    for child in list(element):
        if child.tag in item_tags:
            item = child
            if (child.tail or "").strip():
                etree.SubElement(item, "br").tail = child.tail
                child.tail = None
        elif item is not None:
            item.append(child)


def _mend_table(table: Element) -> None:
    for caption in table.findall("caption")[1:]:
        caption.tag = "td"
        row = etree.Element("tr")
        body = etree.Element("tbody")
        caption.addprevious(body)
        body.append(row)
        row.append(caption)
    caption = table.find("caption")
    if caption is not None and caption.getprevious() is not None:
        table.insert(0, caption)
    misplaced = "thead[preceding-sibling::*[not(self::caption)]] | tfoot[following-sibling::*]"
    for group in table.xpath(misplaced):
        group.tag = "tbody"


def _mend_numbers(body: Element) -> None:
    for element in body.iter("td", "th", "ol", "li"):
        for name, value in element.items():
            is_misplaced = name == "value" and element.xpath("name(..)") != "ol"
            if is_misplaced or not re.fullmatch(_VALUES.get(name, ".*"), value):
                del element.attrib[name]
