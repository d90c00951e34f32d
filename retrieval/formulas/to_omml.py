"""MathML as Word's formulas (OMML)."""

from html import escape
from itertools import groupby

from retrieval.formulas.alphabets import unstyled
from retrieval.formulas.elements import (
    BAR,
    BRACES,
    CLOSING_BRACKETS,
    FUNCTION_APPLICATION,
    LARGE_OPERATORS,
    OPENING_BRACKETS,
    RELATIONS,
    TOKENS,
    UNSHOWN,
    Element,
    cells_of,
    column_alignment,
    combining_accent,
    has_no_line,
    is_upright_name,
    is_whole,
    scripts_around,
    sign,
    unwrapped,
    visible,
)
from retrieval.formulas.from_omml import ALPHABETS, HIDDEN_SIDES, OMML, STRIKES

_SCRIPT_AND_STYLE = {variant: settings for settings, variant in ALPHABETS.items()} | {
    "italic": ("roman", "i"),
    "sans-serif-italic": ("sans-serif", "i"),
}
# MathML's element: Word's names for the limits that follow the operator
_LIMITS = {
    "msub": ["sub"],
    "munder": ["sub"],
    "msup": ["sup"],
    "mover": ["sup"],
    "msubsup": ["sub", "sup"],
    "munderover": ["sub", "sup"],
}
_SCRIPTS = {"msub": "sSub", "msup": "sSup", "msubsup": "sSubSup"}
_OPERAND_ENDS = RELATIONS | set("+-−±,;")
_BLANK = "<m:r><m:t>\u200b</m:t></m:r>"  # Word draws a dotted box for a part that is empty.
_TALL = ("mtable", "mfrac", "munderover")
# Word's formulas are nested where MathML's are flat, and Word opens no file that is nested too deep.
_DEEPEST = 12
_MOST_COLUMNS = 64
_LONGEST_BRACKETED = 200  # elements


def mathml_to_omml(math: Element) -> str:
    """The XML of an <m:oMath> element, which declares its own namespace."""
    return f'<m:oMath xmlns:m="{OMML[1:-1]}">{_convert(math)}</m:oMath>'


def _convert(element: Element) -> str:
    tag = element.tag
    if tag in TOKENS:
        return _token(element)
    if tag in UNSHOWN:
        return ""
    if tag == "mspace":
        return _run(" ")
    if is_whole(element):
        return _two_or_three_parts(element)
    if tag == "mmultiscripts" and len(element):
        return _multiscripts(element)
    if tag == "mtable" and len(element):
        return _matrix(element)
    inside = _row(list(element)) if len(element) else _run((element.text or "").strip())
    if tag == "msqrt":
        return _structure("rad", {"degHide": "1"}, deg="", e=inside)
    if tag == "mphantom":
        return _structure("phant", {"show": "0"}, e=inside)
    if tag == "menclose":
        return _enclosed(inside, element.get("notation", "").split())
    return inside


def _row(children: list[Element], depth: int = 0) -> str:
    """Word holds what stands between brackets, or after a sum's sign, inside that bracket or sign."""
    xml = ""
    index = 0
    while index < len(children):
        child = children[index]
        end = index + 1
        if depth > _DEEPEST:
            xml += _convert(child)
        elif _is_large_operator(child):
            end = _operand_end(children, index + 1)
            xml += _large_operator(unwrapped(child), _row(children[index + 1 : end], depth + 1))
        elif sign(child) in OPENING_BRACKETS:
            end, bracketed = _brackets(children, index, depth)
            xml += bracketed
        elif child.text == FUNCTION_APPLICATION:
            xml += _space_before_argument(children[end : end + 1])
        else:
            xml += _convert(child)
        index = end
    return xml


def _space_before_argument(following: list[Element]) -> str:
    if not following or following[0].tag == "mspace" or "".join(following[0].itertext()).startswith("("):
        return ""
    return _run("\u2009")


def _brackets(children: list[Element], start: int, depth: int) -> tuple[int, str]:
    """Where the brackets that open at `start` end, and their XML. Only those around something tall need to grow."""
    opening = sign(children[start])
    end = _closing_index(children, start)
    if end is not None:
        inside = children[start + 1 : end]
        closing = sign(children[end])
    else:  # The lone brace before a list of cases.
        end = start + 1
        inside = [child for child in children[end : end + 1] if unwrapped(child).tag == "mtable"]
        closing = ""
    if not any(next(child.iter(*_TALL), None) is not None for child in inside):
        return start + 1, _convert(children[start])
    return end + 1, _structure("d", {"begChr": opening, "endChr": closing}, e=_row(inside, depth + 1))


def _closing_index(children: list[Element], start: int) -> int | None:
    opening = sign(children[start])
    still_open = 0
    for index in range(start + 1, min(len(children), start + _LONGEST_BRACKETED)):
        mark = sign(children[index])
        if mark in ("|", "‖"):
            if mark == opening and not still_open:
                return index
        elif mark in OPENING_BRACKETS:
            still_open += 1
        elif mark in CLOSING_BRACKETS:
            if not still_open:
                return None if opening in "|‖" else index
            still_open -= 1
    return None


def _is_large_operator(element: Element) -> bool:
    element = unwrapped(element)
    if element.tag in _LIMITS and is_whole(element):
        element = element[0]
    return sign(element) in LARGE_OPERATORS


def _operand_end(children: list[Element], start: int) -> int:
    still_open = 0
    for index in range(start, len(children)):
        mark = sign(children[index])
        if mark in ("(", "[", "{"):
            still_open += 1
        elif mark in (")", "]", "}"):
            still_open -= 1
        if still_open < 0 or (index > start and not still_open and mark in _OPERAND_ENDS):
            return index
    return len(children)


def _large_operator(element: Element, operand: str) -> str:
    limits = {"sub": "", "sup": ""}
    symbol = element
    if element.tag in _LIMITS:
        symbol = element[0]
        for name, limit in zip(_LIMITS[element.tag], element[1:], strict=True):
            limits[name] = _convert(limit)
    settings = {"chr": sign(symbol), "limLoc": "subSup" if element.tag in _SCRIPTS else "undOvr"}
    for name, xml in limits.items():
        if not xml:
            settings[f"{name}Hide"] = "1"
    return _structure("nary", settings, sub=limits["sub"], sup=limits["sup"], e=operand or _BLANK)


def _two_or_three_parts(element: Element) -> str:
    tag = element.tag
    base, *others = [_convert(child) for child in element]
    if tag == "mfrac":
        return _structure("f", {"type": "noBar"} if has_no_line(element) else {}, num=base, den=others[0])
    if tag == "mroot":
        return _structure("rad", {}, deg=others[0], e=base)
    if tag in _SCRIPTS:
        scripts = dict(zip(_LIMITS[tag], others, strict=True))
        return _structure(_SCRIPTS[tag], {}, e=base or _BLANK, **scripts)
    if tag == "munderover":
        return _structure("limUpp", {}, e=_structure("limLow", {}, e=base, lim=others[0]), lim=others[1])
    mark = sign(element[1])
    accent = combining_accent(mark)
    position = "top" if tag == "mover" else "bot"
    if mark in BRACES:
        settings = {"chr": mark, "pos": position, "vertJc": "bot" if tag == "mover" else "top"}
        return _structure("groupChr", settings, e=base)
    if accent == BAR:
        return _structure("bar", {"pos": position}, e=base)
    if accent and tag == "mover":
        return _structure("acc", {"chr": accent}, e=base)
    return _structure("limUpp" if tag == "mover" else "limLow", {}, e=base, lim=others[0])


def _multiscripts(element: Element) -> str:
    before, after = scripts_around(element)
    xml = _convert(element[0])
    if after:
        below = "".join(_convert(scripts.below) for scripts in after)
        above = "".join(_convert(scripts.above) for scripts in after)
        xml = _structure("sSubSup", {}, e=xml, sub=below or _BLANK, sup=above or _BLANK)
    if before:
        below = "".join(_convert(scripts.below) for scripts in before)
        above = "".join(_convert(scripts.above) for scripts in before)
        xml = _structure("sPre", {}, sub=below or _BLANK, sup=above or _BLANK, e=xml or _BLANK)
    return xml


def _matrix(table: Element) -> str:
    """Word needs the same number of cells in every row."""
    widest = max(len(cells_of(table_row)) for table_row in table)
    columns = min(max(widest, 1), _MOST_COLUMNS)
    rows = ""
    for table_row in table:
        cells = [_convert(cell) for cell in cells_of(table_row)]
        cells += [""] * (columns - len(cells))
        rows += "<m:mr>" + "".join(f"<m:e>{cell}</m:e>" for cell in cells) + "</m:mr>"
    formats = "".join(_column_format(table, column) for column in range(columns))
    return f'<m:m><m:mPr><m:plcHide m:val="1"/><m:mcs>{formats}</m:mcs></m:mPr>{rows}</m:m>'


def _column_format(table: Element, column: int) -> str:
    settings = _settings({"count": "1", "mcJc": column_alignment(table, column)})
    return f"<m:mc><m:mcPr>{settings}</m:mcPr></m:mc>"


def _enclosed(inside: str, notations: list[str]) -> str:
    if notations == ["top"]:
        return _structure("bar", {"pos": "top"}, e=inside)
    settings = {}
    if not {"box", "roundedbox", "circle"}.intersection(notations):
        settings = {name: "1" for name, side in HIDDEN_SIDES.items() if side not in notations}
    for name, notation in STRIKES.items():
        if notation in notations:
            settings[name] = "1"
    return _structure("borderBox", settings, e=inside)


def _token(element: Element) -> str:
    text = visible("".join(element.itertext()))
    if element.tag in ("mtext", "ms"):
        return _run(text, "<m:nor/>")
    text = text.strip()
    is_upright = is_upright_name(element)
    xml = ""
    for variant, letters in groupby(map(unstyled, text), key=lambda letter: letter[0]):
        settings = {"sty": "p"} if is_upright else {}
        if variant:
            script, style = _SCRIPT_AND_STYLE.get(variant, (variant, "p"))
            settings = {"scr": script, "sty": style}
        xml += _run("".join(letter for _, letter in letters), _settings(settings))
    if is_upright and element.get("rspace", "0") != "0":
        xml += _run("\u2009")
    return xml


def _run(text: str, settings: str = "") -> str:
    if not text:
        return ""
    properties = f"<m:rPr>{settings}</m:rPr>" if settings else ""
    return f'<m:r>{properties}<m:t xml:space="preserve">{escape(text, quote=False)}</m:t></m:r>'


def _structure(name: str, settings: dict[str, str], **parts: str) -> str:
    """Settings and parts must be given in the order of Word's schema."""
    xml = f"<m:{name}Pr>{_settings(settings)}</m:{name}Pr>" if settings else ""
    for part, content in parts.items():
        xml += f"<m:{part}>{content}</m:{part}>"
    return f"<m:{name}>{xml}</m:{name}>"


def _settings(settings: dict[str, str]) -> str:
    return "".join(f'<m:{name} m:val="{escape(value)}"/>' for name, value in settings.items())
