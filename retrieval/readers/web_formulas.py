"""Formulas as web pages and EPUBs carry them: pictures with TeX as alt text, MathJax, KaTeX, or TeX in the text."""

import re
from urllib.parse import parse_qs, unquote

from lxml import etree

from retrieval.formulas import Macros, UnreadableFormulaError, tex_to_mathml
from retrieval.readers.leaving_out import leave_out, note_loss
from retrieval.readers.markup import Element, classes, remove, replace, unread_mark, words

_DELIMITED = (
    r"\\\((?P<inline>(?:(?!\\\().)+?)\\\)"
    r"|(?<!\\)\\\[(?P<display>(?:(?!(?<!\\)\\\[).)+?)\\\]"
    r"|\$\$(?P<display_in_dollars>.+?)\$\$"
    r"|\[latex[^\]\[]*\](?P<shortcode>(?:(?!\[latex).)+?)\[/latex\]"
    r"|\$latex (?P<wordpress>[^$]+?)(?:&\w+=\w+)*\$"
    r"|(?P<display_environment>\\begin\{(?P<name>(?:equation|align|alignat|gather|multline|eqnarray)\*?)\}"
    r"(?:(?!\\begin\{(?P=name)\}).)*?\\end\{(?P=name)\})"
)
_TEX = re.compile(_DELIMITED, re.DOTALL)
_TEX_OR_DOLLARS = re.compile(rf"{_DELIMITED}|(?<!\\)\$(?P<in_dollars>[^$\s](?:[^$]*[^$\s\\])?)\$(?!\d)", re.DOTALL)
_MAY_HOLD_TEX = etree.XPath(
    r".//text()[contains(., '\') or contains(., '$') or contains(., '[latex')]"
    "[not(ancestor::*[self::pre or self::code or self::kbd or self::samp or self::tt or self::math or self::script"
    " or self::style or self::head or self::textarea or self::svg or @data-left-out])]"
)
_ASKS_FOR_DOLLARS = re.compile(r"""\[\s*['"]\$['"]\s*,\s*['"]\$['"]\s*\]|left:\s*['"]\$['"]""")
_TYPESET = re.compile(r"katex|katex-display|MathJax(?:_(?:SVG|CHTML|SVG_Display|Display|Preview))?|MJXc-display")
_FORMULA_CLASS = re.compile(
    r"(?i)(?:la)?tex|math(?:jax)?|(?:inline-?)?(?:formula|equation)(?:_image)?|texrender|mwe-math-fallback-image-\w+"
    r"|ql-img-(?:inline-formula|displayed-equation)"
)
_FORMULA_SERVER = re.compile(r"(?i)codecogs\.com/|/latex\.php\?|/math/render/|/(?:latex|mathtex\.cgi|mimetex\.cgi)\?")
_FILE_NAME = re.compile(r"(?i)^[a-z]:\\|\.(?:png|jpe?g|gif|svg|bmp|tiff?|[ew]mf|webp)$")
_COMMAND_OR_TEXT = re.compile(r"\\(?:text\w*|mbox|mathrm|operatorname|begin|end)\s*\{[^{}]*\}|\\[A-Za-z]+")
_PROSE = re.compile(r"[^\W\d_]{3,}\s+[^\W\d_]{2,}")
_PLACEHOLDER = re.compile(r"(?i)(?:image|equation|formula|math|latex|picture)[\s\d.]*|rendered by.*")


class FormulaReader:
    """Turns the formulas of one book into MathML, file by file. It remembers the commands that they define."""

    def __init__(self) -> None:
        self._macros = Macros()

    def read(self, root: Element) -> None:
        scripts = " ".join(root.xpath("//script/text()"))
        self._read_scripts(root)
        self._read_typeset(root)
        self._read_text(root, _TEX_OR_DOLLARS if _ASKS_FOR_DOLLARS.search(scripts) else _TEX)
        for image in list(root.iter("img")):
            self._read_picture(image)

    def _convert(self, tex: str, display: bool) -> Element | None:
        try:
            math = tex_to_mathml(tex, display, self._macros)
        except UnreadableFormulaError:
            return None
        return math if len(math) else etree.Element("font")  # It only defined commands.

    def _convert_or_mark(self, tex: str, display: bool) -> Element:
        math = self._convert(tex, display)
        if math is not None:
            return math
        holder = etree.Element("font")  # The sanitiser keeps only a font's content.
        holder.append(unread_mark("formula"))
        unread = etree.SubElement(holder, "code")
        unread.text = tex
        leave_out(unread, "formula that could not be read")
        return holder

    def _read_scripts(self, root: Element) -> None:
        """MathJax 2 keeps the TeX in a script, after what it drew."""
        for script in root.xpath(".//script[starts-with(@type, 'math/tex')]"):
            for drawn in list(script.itersiblings(preceding=True)):
                if not _is_typeset(drawn) or (drawn.tail or "").strip():
                    break
                leave_out(drawn, "second form of the same content")
            tex = re.sub(r"%?\s*(?:<!\[CDATA\[|\]\]>)", "", script.text or "")
            replace(script, self._convert_or_mark(tex, "display" in script.get("type")))

    def _read_typeset(self, root: Element) -> None:
        """What KaTeX, MathJax or Wikipedia drew has its MathML hidden inside, or its TeX in an attribute."""
        drawings = root.xpath(
            ".//*[self::mjx-container or self::svg[starts-with(@aria-labelledby, 'MathJax')]"
            " or contains(@class, 'katex') or contains(@class, 'MathJax') or contains(@class, 'mwe-math-element')]"
        )
        for drawing in drawings:
            is_gone = root not in drawing.iterancestors() or drawing.xpath("ancestor-or-self::*[@data-left-out]")
            if not is_gone and _is_typeset(drawing):
                self._read_drawing(drawing)

    def _read_drawing(self, drawing: Element) -> None:
        if drawing.xpath(".//p or count(.//math) > 1"):
            return  # A whole passage has this class.
        math = drawing.find(".//math")
        is_display = drawing.get("display") == "true" or "display" in drawing.get("class", "").lower()
        if math is not None:
            if is_display:
                math.set("display", "block")
            remove(math)
            replace(drawing, math)
            return
        if drawing.find(".//img") is not None or _TEX.search(words(drawing)):
            return  # Read as a picture, or as text.
        tex = drawing.xpath("string((descendant-or-self::*/@data-latex | descendant-or-self::svg/title)[1])")
        if tex and not _is_prose(tex):
            drawing.addprevious(self._convert_or_mark(tex, is_display))
            leave_out(drawing, "second form of the same content")
        elif len(drawing):
            drawing.addprevious(unread_mark("formula"))
            leave_out(drawing, "formula that could not be read", even_if_empty=True)

    def _read_text(self, root: Element, pattern: re.Pattern[str]) -> None:
        _join_broken_lines(root)
        for text in _MAY_HOLD_TEX(root):
            holder = text.getparent()
            is_declared = not text.is_tail and _has_formula_class(holder)
            formulas = list((_TEX_OR_DOLLARS if is_declared else pattern).finditer(text))
            if formulas:
                self._replace_in_text(text, formulas)

    def _replace_in_text(self, text: etree._ElementUnicodeResult, formulas: list[re.Match[str]]) -> None:
        ends = [formula.start() for formula in formulas[1:]] + [len(text)]
        converted = etree.Element("font")
        for formula, end in zip(formulas, ends, strict=True):
            math = self._convert_or_mark(*_tex_and_display(formula))
            math.tail = text[formula.end() : end]
            converted.append(math)
        holder = text.getparent()
        if holder is not None and text.is_tail:
            holder.tail = None
            holder.addnext(converted)
            holder.tail = text[: formulas[0].start()]
        elif holder is not None:
            holder.text = text[: formulas[0].start()]
            holder.insert(0, converted)

    def _read_picture(self, image: Element) -> None:
        """A picture of a formula is never Gold. If its TeX is unknown, it follows the paragraph."""
        tex = _tex_of(image)
        delimited = _TEX_OR_DOLLARS.fullmatch(tex)
        is_declared = _is_declared_formula(image)
        is_plainly_tex = delimited or (re.search(r"\\[A-Za-z]{2}|[_^]\{", tex) and not _is_prose(tex))
        is_captioned = image.xpath("ancestor::figure[figcaption] and not(ancestor::figcaption)")
        if not is_declared and (is_captioned or not is_plainly_tex):
            return
        is_display = "display" in image.get("class", "") or bool(image.xpath("ancestor::div[1][@class='math']"))
        if delimited:
            tex, is_delimited_display = _tex_and_display(delimited)
            is_display = is_display or is_delimited_display
        math = self._convert(tex, is_display) if tex and (delimited or not _is_prose(tex)) else None
        if math is not None:
            replace(image, math)
        elif is_declared or not re.search("tikz|includegraphics", tex):
            image.addprevious(unread_mark("formula"))
            note_loss(image, "formula that is only a picture")
            image.set("data-aside", "")
            image.set("data-unread", "")


def _tex_and_display(formula: re.Match[str]) -> tuple[str, bool]:
    name, tex = next((name, tex) for name, tex in formula.groupdict().items() if tex is not None)
    return tex.replace("\xa0", " "), name.startswith("display")


def _join_broken_lines(root: Element) -> None:
    """WordPress makes a <br> of each line's end, also in the middle of a formula."""
    for holder in root.xpath(r".//*[br][text()[contains(., '\') or contains(., '$$') or contains(., '[latex')]]"):
        lines = [holder.text or ""]
        for child in holder:
            lines.append(("\n" if child.tag == "br" else "\0") + (child.tail or ""))
        spans = [formula.span() for formula in _TEX.finditer("".join(lines)) if "\0" not in formula[0]]
        position = 0
        for child, line_before in zip(list(holder), lines, strict=False):
            position += len(line_before)
            if any(start < position < end for start, end in spans) and not holder.xpath("ancestor-or-self::pre"):
                child.tail = f"\n{child.tail or ''}"
                remove(child)


def _is_typeset(element: Element) -> bool:
    if element.tag in ("mjx-container", "svg"):
        return True
    return any(name == "mwe-math-element" or _TYPESET.fullmatch(name) for name in classes(element))


def _has_formula_class(element: Element) -> bool:
    return any(_FORMULA_CLASS.fullmatch(name) for name in classes(element))


def _is_declared_formula(image: Element) -> bool:
    if "ql-img-picture" in classes(image) or "tikz" in image.get("alt", ""):
        return False  # A drawing made with TeX.
    holders = image.xpath("parent::span | parent::p/parent::div[@class='math']")
    is_named = any(_has_formula_class(element) for element in (image, *holders))
    return is_named or bool(_FORMULA_SERVER.search(image.get("src", "")[:200]))


def _tex_of(image: Element) -> str:
    """What a picture says of itself that may be TeX."""
    statements = [image.get(name, "") for name in ("data-equation-content", "data-latex", "alt", "title")]
    src = image.get("src", "")
    if _FORMULA_SERVER.search(src[:200]):
        query = src.partition("?")[2]
        statements += parse_qs(query).get("latex", [unquote(query).replace("&space;", " ")])
    for statement in statements:
        tex = statement.removeprefix("LaTeX:").strip()
        if tex and not _FILE_NAME.search(tex) and not _PLACEHOLDER.fullmatch(tex):
            return tex
    return ""


def _is_prose(text: str) -> bool:
    """As a description is, such as "the angle \\theta of a ramp"."""
    return bool(_PROSE.search(_COMMAND_OR_TEXT.sub("#", text)))
