"""Wikipedia articles lose the site around them, in its old markup and its new."""

from collections.abc import Callable
from html import escape

from retrieval.readers.blocks import read_blocks
from retrieval.readers.footnotes import FootnoteLinker
from retrieval.readers.furniture import mark_furniture, report_surroundings
from retrieval.readers.leaving_out import leave_out
from retrieval.readers.manuscript import manuscript
from retrieval.readers.markup import Element, classes, remove, words
from retrieval.readers.omissions import Omissions
from retrieval.readers.page_credits import licence_of, source_of
from retrieval.readers.structure import Block, Manuscript
from retrieval.text.plain import word_set

_WIKI_FURNITURE = word_set(
    "mw-editsection toc navbox vertical-navbox navbox-styles sidebar hatnote dablink ambox metadata noprint magnify "
    "sistersitebox side-box mbox-small mw-empty-elt shortdescription catlinks printfooter portal "
    "flagicon mw-jump-link authority-control"
)
_WIKI_ASIDE = {"reflist", "references", "refbegin", "infobox"}
_WIKI_TAGS = {
    "thumb": "figure",
    "tsingle": "figure",
    "gallerybox": "figure",
    "gallery": "div",
    "thumbcaption": "figcaption",
    "gallerytext": "figcaption",
    "infobox-caption": "figcaption",
}


def article_in(page: Element) -> Element | None:
    """The article's own element, if this is a page of a wiki."""
    articles = page.xpath("//*[@id='mw-content-text']") or page.xpath("//*[contains(@class, 'mw-parser-output')]")
    return articles[0] if articles else None


def read_article(page: Element, body: Element, read_picture: Callable[[str], bytes]) -> Manuscript:
    title = words(page.find(".//*[@id='firstHeading']")) or words(page.find(".//title"))
    source_url = source_of(page)
    site = source_url.split("/")[2] if source_url else "wikipedia.org"
    is_wikipedia = f".{site}".endswith(".wikipedia.org")
    licence = licence_of(page) or ("CC BY-SA 4.0" if is_wikipedia else "")
    language = page.get("lang") or body.get("lang", "")

    for element in body.xpath(".//*[@class or @id='toc']"):
        _apply_wiki_classes(element)
    mark_furniture(body)
    FootnoteLinker(title).link(body)
    _mark_other_notes(body)
    for box in body.xpath(".//table[contains(@class, 'infobox')]"):
        _lift_first_picture(box)
    lost = Omissions()
    report_surroundings(body, lost)
    blocks = [Block("heading", escape(title, False), level=1), *read_blocks(body, lost)]
    return manuscript(
        blocks,
        title,
        "wikipedia",
        read_picture,
        lost,
        title=title,
        authors="Wikipedia's authors" if is_wikipedia else f"The authors of {site}",
        licence=licence,
        language=language,
        source_url=source_url,
    )


def _mark_other_notes(body: Element) -> None:
    """Marks without a link that we could follow, such as the page numbers after a citation."""
    for mark in body.xpath(".//sup[contains(@class, 'reference')]"):
        mark.set("data-note", "")
    for link_back in body.xpath(".//*[@class='mw-cite-backlink']"):
        leave_out(link_back, "link back from a note")


def _apply_wiki_classes(element: Element) -> None:
    names = set(classes(element))
    tags = [tag for name, tag in _WIKI_TAGS.items() if name in names]
    if names & _WIKI_FURNITURE or element.get("id") == "toc":
        leave_out(element, "box or notice of the wiki")
    elif names & _WIKI_ASIDE:
        element.set("data-aside", "")
    elif tags and not _is_thumbnail_in_gallery(element):
        element.tag = tags[0]


def _is_thumbnail_in_gallery(element: Element) -> bool:
    """There the box around it is the figure, because that holds the caption too."""
    return bool(element.xpath("self::*[contains(@class, 'thumb')]/parent::*[contains(@class, 'gallerybox')]"))


def _lift_first_picture(box: Element) -> None:
    """An infobox is not teaching text, but its picture is the article's first figure."""
    for cell in box.xpath("(.//td[.//img[@width > 100][not(ancestor::*[@data-left-out])]])[1]"):
        row = cell.getparent()
        below = row.xpath("following-sibling::tr[1][not(.//img)][count(*) = 1]/td")
        remove(cell)
        cell.tag = "figure"
        if below and cell.find(".//figcaption") is None:
            below[0].tag = "figcaption"
            cell.append(below[0])
        box.addprevious(cell)
