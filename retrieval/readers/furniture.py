"""What a site or a publishing tool puts around the author's text: navigation, coordinates, buttons to share."""

import re

from retrieval.readers.leaving_out import is_visible, leave_out
from retrieval.readers.markup import HEADINGS, Element, classes, contains, is_inside, words
from retrieval.readers.omissions import Omissions

SITE = "part of the site around the text"
MOST_WORDS_BESIDE_LINKS = 12
LONGEST_LINE = 200  # characters

_LANDMARKS = (
    ".//*[self::nav or self::footer[parent::body] or @role='navigation' or @role='banner' or @role='contentinfo'"
    " or @role='dialog' or @role='search' or @role='doc-pageheader' or @role='doc-pagefooter'"
    " or self::div[@title='header' or @title='footer']]"  # The last are LibreOffice's running heads.
)
_NAVIGATION_NAME = re.compile(
    r"(?i)(?:(?:page|post|chapter|book|site|top|bottom|footer|header)[-_]?)?"
    r"(?:nav|navigation|pagination|pager|bread-?crumbs?)(?:[-_]?(?:bar|links?|header|footer|top|bottom|wrapper|panel))?"
    r"|(?:next|prev|previous|parent|family|related)[-_]?links?|prev-?next(?:-\w+)?|(?:back|go)-?to-?top"
    r"|(?:social-)?share(?:-(?:buttons|links))|sharedaddy|edit-(?:this-)?page"
)
_WHERE_TO = (
    r"(?:(?:go |go back |back |return |skip )to (?:the )?(?:top|contents|table of contents|index|main content|content)"
    r"|next|prev|previous|up|parent|home|top|back|contents|index"
    r"|table of contents|weiter|zurück|nächstes?|vorheriges?|nach oben|suivante?|précédente?|siguiente|anterior"
    r"|próxim[oa]|avanti|indietro|successivo|precedente|volgende|vorige|далее|назад|上一[页章节]|下一[页章节]|前へ|次へ)"
    r"(?: (?:topic|page|chapter|section|lesson|post|article|seite|kapitel|thema))?"
)
_ONLY_DIRECTIONS = re.compile(rf"(?i)(?:\W*+{_WHERE_TO}\b)++\W*+")
_LEADS_ON = re.compile(rf"(?i)\W*+{_WHERE_TO}\s*[:：].*|[←«‹].*|.*[→»›]")
_COORDINATES = re.compile(r"(?:[^:：]{3,30}[:：])?\W*\d[\d.,]*°(?:[^\W\d]{0,2}(?:[\W\d]|$))*")


def mark_site(root: Element) -> None:
    """Leave out the parts that a web page itself calls navigation, a banner or a footer."""
    for element in root.xpath(_LANDMARKS):
        leave_out(element, SITE)


def report_surroundings(content: Element, lost: Omissions) -> None:
    """Note all that the page shows outside the element that holds its text."""
    for holder in [content, *content.iterancestors()]:
        for side, is_before in (("above the text", True), ("below the text", False)):
            for element in holder.itersiblings("*", preceding=is_before):
                if element.tag not in ("head", "script", "style") and is_visible(element):
                    lost.add(SITE, side, element)
    for text in content.xpath("ancestor::*/text()[normalize-space()]"):
        lost.add(SITE, "beside the text", str(text))


def mark_furniture(root: Element) -> None:
    """Leave out lines of navigation and of coordinates. Neither a name nor a word alone makes one."""
    for element in root.xpath(".//*[@id='coordinates' or contains(@class, 'coordinates')]"):
        line = next(element.iterancestors("p", "li", "td"), element)
        is_whole_line = words(line) == words(element)
        if is_whole_line and len(words(line)) < LONGEST_LINE and _COORDINATES.fullmatch(words(line)):
            leave_out(element, "line of coordinates")
    for element in root.xpath(".//*[self::p or self::div or self::ul or self::ol or self::table][.//a[@href]]"):
        if _is_named_as_navigation(element) or _reads_as_navigation(element):
            leave_out(element, "line of navigation")
    for element in root.iter("nav"):
        element.set("data-aside", "")


def _is_named_as_navigation(element: Element) -> bool:
    names = [*classes(element), element.get("id", "")]
    if not any(_NAVIGATION_NAME.fullmatch(name) for name in names) or contains(element, "h1", "h2"):
        return False
    link_count = len(element.findall(".//a"))
    return len(_beside_links(element).split()) <= MOST_WORDS_BESIDE_LINKS + 2 * link_count


def _reads_as_navigation(element: Element) -> bool:
    """As "Previous | Up | Next" and "Next topic: Rivers" do, where all but the directions is a link."""
    opening = element.text or ""
    if len(opening) > 40 or (re.search(r"\w", opening) and not _ONLY_DIRECTIONS.fullmatch(opening)):
        return False
    if is_inside(element, "li", "figure", "aside") or contains(element, *HEADINGS):
        return False
    line = words(element)
    if not line or len(line) > LONGEST_LINE or element.xpath(".//a[@role='doc-noteref']"):
        return False
    beside = _beside_links(element)
    if re.search(r"\w", beside):
        return bool(_ONLY_DIRECTIONS.fullmatch(beside)) and bool(re.search("[:：]", beside))
    if element.xpath(".//a[@rel='next' or @rel='prev']"):
        return True
    labels = [words(link) for link in element.iter("a")]
    return any(_ONLY_DIRECTIONS.fullmatch(label) or _LEADS_ON.fullmatch(label) for label in [line, *labels])


def _beside_links(element: Element) -> str:
    return " ".join(" ".join(element.xpath(".//text()[not(ancestor::a[@href])]")).split())
