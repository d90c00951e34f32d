"""HTML files. Wikipedia articles lose the site around them, in its old markup and its new."""

from collections import Counter
from collections.abc import Callable
from html import escape

from enrich_site.tables import decode
from retrieval.readers.blocks import read_blocks
from retrieval.readers.conventions import apply_conventions, bold_classes
from retrieval.readers.manuscript import manuscript, opening_heading
from retrieval.readers.markup import Element, classes, parse_html, remove, words
from retrieval.readers.pictures import PictureFiles
from retrieval.readers.structure import Block, BookFile, Manuscript
from retrieval.text.plain import word_set

_WIKI_FURNITURE = word_set(
    "mw-editsection toc navbox vertical-navbox navbox-styles sidebar hatnote dablink ambox metadata noprint magnify "
    "sistersitebox side-box mbox-small mw-empty-elt shortdescription catlinks printfooter mw-cite-backlink portal "
    "flagicon mwe-math-fallback-image-inline mwe-math-fallback-image-display mw-jump-link authority-control"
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
_SITE_FURNITURE = (
    ".//nav | .//body/footer | .//div[@title='header' or @title='footer']"  # The last are LibreOffice's running heads.
    " | .//*[@role='navigation' or @role='banner' or @role='contentinfo' or @role='dialog' or @role='search']"
)


def read(file: BookFile) -> Manuscript:
    root = parse_html(decode(file.data, file.name, file.encoding), file.name)
    for lazy in root.xpath("//img[@data-src][not(@src) or starts-with(@src, 'data:')]"):
        lazy.set("src", lazy.get("data-src"))
    pictures = PictureFiles(file.read_beside)
    pictures.name_images(root)
    language = root.get("lang", "")
    title = words(root.find(".//title"))
    articles = root.xpath("//*[@id='mw-content-text']") or root.xpath("//*[contains(@class, 'mw-parser-output')]")
    if articles:
        title = words(root.find(".//*[@id='firstHeading']")) or title
        return _read_article(articles[0], title, language, pictures.read)

    authors = root.xpath("string(//meta[@name='author']/@content)")
    body = _content(root)
    for furniture in body.xpath(_SITE_FURNITURE):
        remove(furniture)
    css = "}".join(root.xpath("//style/text()"))
    apply_conventions(body, bold_classes(css))
    lost: Counter[str] = Counter()
    blocks = read_blocks(body, lost)
    title = opening_heading(blocks) or title
    return manuscript(blocks, file.name, "html", pictures.read, lost, title=title, authors=authors, language=language)


def _content(root: Element) -> Element:
    """The page without the site around it."""
    mains = root.xpath("//main | //*[@role='main']")
    main: Element = mains[0] if mains else root
    articles: list[Element] = main.xpath(".//article[.//h1][not(ancestor::article)]")
    if len(articles) == 1 and _prose_length(articles[0]) * 2 > _prose_length(main):
        return articles[0]
    return main


def _prose_length(element: Element) -> int:
    return sum(len(words(paragraph)) for paragraph in element.iter("p"))


def _read_article(body: Element, title: str, language: str, read_picture: Callable[[str], bytes]) -> Manuscript:
    for element in body.xpath(".//*[@class or @id='toc']"):
        _apply_wiki_classes(element)
    for box in body.xpath(".//table[contains(@class, 'infobox')]"):
        _lift_first_picture(box)
    lost: Counter[str] = Counter()
    blocks = [Block("heading", escape(title, False), level=1), *read_blocks(body, lost)]
    return manuscript(
        blocks,
        title,
        "wikipedia",
        read_picture,
        lost,
        title=title,
        authors="Wikipedia's authors",
        licence="CC BY-SA",
        language=language,
    )


def _apply_wiki_classes(element: Element) -> None:
    names = set(classes(element))
    tags = [tag for name, tag in _WIKI_TAGS.items() if name in names]
    if names & _WIKI_FURNITURE or element.get("id") == "toc":
        remove(element)
    elif names & _WIKI_ASIDE:
        element.set("data-aside", "")
    elif element.tag == "sup" and "reference" in names:
        element.set("data-note", "")
    elif tags and not _is_thumbnail_in_gallery(element):
        element.tag = tags[0]


def _is_thumbnail_in_gallery(element: Element) -> bool:
    """There the box around it is the figure, because that holds the caption too."""
    return bool(element.xpath("self::*[contains(@class, 'thumb')]/parent::*[contains(@class, 'gallerybox')]"))


def _lift_first_picture(box: Element) -> None:
    """An infobox is not teaching text, but its picture is the article's first figure."""
    for cell in box.xpath("(.//td[.//img[@width > 100]])[1]"):
        row = cell.getparent()
        below = row.xpath("following-sibling::tr[1][not(.//img)][count(*) = 1]/td")
        remove(cell)
        cell.tag = "figure"
        if below and cell.find(".//figcaption") is None:
            below[0].tag = "figcaption"
            cell.append(below[0])
        box.addprevious(cell)
