"""HTML files, without the site around their text."""

from enrich_site.tables import decode
from retrieval.readers.blocks import read_blocks
from retrieval.readers.conventions import apply_conventions, bold_classes
from retrieval.readers.embedded import choose_alternatives
from retrieval.readers.furniture import mark_site, report_surroundings
from retrieval.readers.manuscript import manuscript, opening_heading
from retrieval.readers.markup import Element, parse_html, words
from retrieval.readers.omissions import Omissions
from retrieval.readers.page_credits import licence_of, source_of
from retrieval.readers.pictures import PictureFiles
from retrieval.readers.structure import BookFile, Manuscript
from retrieval.readers.web_formulas import FormulaReader
from retrieval.readers.wiki_article import article_in, read_article


def read(file: BookFile) -> Manuscript:
    root = parse_html(decode(file.data, file.name, file.encoding), file.name)
    for lazy in root.xpath("//img[@data-src][not(@src) or starts-with(@src, 'data:')]"):
        lazy.set("src", lazy.get("data-src"))
    choose_alternatives(root)
    FormulaReader().read(root)
    pictures = PictureFiles(file.read_beside)
    pictures.name_images(root)
    article = article_in(root)
    if article is not None:
        return read_article(root, article, pictures.read)

    title = words(root.find(".//title"))
    about = {
        "authors": root.xpath("string(//meta[@name='author']/@content)"),
        "language": root.get("lang", ""),
        "licence": licence_of(root),
        "source_url": source_of(root),
    }
    body = _content(root)
    mark_site(body)
    css = "}".join(root.xpath("//style/text()"))
    apply_conventions(body, bold_classes(css))
    lost = Omissions()
    report_surroundings(body, lost)
    blocks = read_blocks(body, lost)
    title = opening_heading(blocks) or title
    return manuscript(blocks, file.name, "html", pictures.read, lost, title=title, **about)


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
