"""HTML files. Wikipedia articles lose the site around them, in its old markup and its new."""

from collections import Counter
from collections.abc import Callable
from html import escape

from enrich_site.tables import decode
from retrieval.readers.blocks import read_blocks
from retrieval.readers.conventions import apply_conventions, bold_classes
from retrieval.readers.manuscript import manuscript, opening_heading
from retrieval.readers.markup import Element, classes, parse_html, remove, words
from retrieval.readers.pictures import Pictures
from retrieval.readers.structure import Block, Manuscript
from retrieval.text.plain import word_set

_WIKI_FURNITURE = word_set(
    "mw-editsection toc navbox vertical-navbox navbox-styles sidebar hatnote dablink ambox metadata noprint magnify "
    "sistersitebox side-box mbox-small mw-empty-elt shortdescription catlinks printfooter mw-cite-backlink portal "
    "flagicon mwe-math-fallback-image-inline mwe-math-fallback-image-display mw-jump-link authority-control"
)
_WIKI_ASIDE = {"reflist", "references", "refbegin", "infobox"}
_WIKI_TAGS = {"thumb": "figure", "tsingle": "figure", "gallerybox": "figure", "gallery": "div"}
_WIKI_TAGS |= {"thumbcaption": "figcaption", "gallerytext": "figcaption", "infobox-caption": "figcaption"}
_SITE_FURNITURE = (
    ".//nav | .//body/footer | .//div[@title='header' or @title='footer']"  # The last are LibreOffice's running heads.
    " | .//*[@role='navigation' or @role='banner' or @role='contentinfo' or @role='dialog' or @role='search']"
)


def read_html(data: bytes, name: str, read_file: Callable[[str], bytes], encoding: str = "") -> Manuscript:
    root = parse_html(decode(data, name, encoding), name)
    for lazy in root.xpath("//img[@data-src][not(@src) or starts-with(@src, 'data:')]"):
        lazy.set("src", lazy.get("data-src"))
    pictures = Pictures(read_file)
    pictures.name_images(root)
    language = root.get("lang", "")
    title = words(root.find(".//title"))
    if article := root.xpath("//*[@id='mw-content-text']") or root.xpath("//*[contains(@class, 'mw-parser-output')]"):
        title = words(next(iter(root.xpath("//*[@id='firstHeading']")), None)) or title
        return _read_article(article[0], title, language, pictures.read)
    authors = root.xpath("string(//meta[@name='author']/@content)")
    body = _content(root)
    for furniture in body.xpath(_SITE_FURNITURE):
        remove(furniture)
    apply_conventions(body, bold_classes("}".join(root.xpath("//style/text()"))))
    lost = Counter[str]()
    blocks = read_blocks(body, lost)
    title = opening_heading(blocks) or title
    return manuscript(blocks, name, "html", pictures.read, lost, title=title, authors=authors, language=language)


def _content(root: Element) -> Element:
    """The page without the site around it."""
    main = next(iter(root.xpath("//main | //*[@role='main']")), root)
    articles = main.xpath(".//article[.//h1][not(ancestor::article)]")
    prose = [sum(len(words(p)) for p in each.iter("p")) for each in (main, *articles)]
    return articles[0] if len(articles) == 1 and prose[1] * 2 > prose[0] else main


def _read_article(body: Element, title: str, language: str, read_picture: Callable[[str], bytes]) -> Manuscript:
    for element in body.xpath(".//*[@class or @id='toc']"):
        kinds = set(classes(element))
        if kinds & _WIKI_FURNITURE or element.get("id") == "toc":
            remove(element)
        elif kinds & _WIKI_ASIDE:
            element.set("data-aside", "")
        elif element.tag == "sup" and "reference" in kinds:
            element.set("data-note", "")
        elif (kind := next(iter(kinds & _WIKI_TAGS.keys()), None)) and not element.xpath(
            "self::*[contains(@class, 'thumb')]/parent::*[contains(@class, 'gallerybox')]"
        ):
            element.tag = _WIKI_TAGS[kind]
    for box in body.xpath(".//table[contains(@class, 'infobox')]"):
        _lift_first_picture(box)
    lost = Counter[str]()
    blocks = [Block("heading", escape(title, False), level=1), *read_blocks(body, lost)]
    about = {"title": title, "language": language, "authors": "Wikipedia's authors", "licence": "CC BY-SA"}
    return manuscript(blocks, title, "wikipedia", read_picture, lost, **about)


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
