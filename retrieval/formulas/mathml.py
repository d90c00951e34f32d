"""MathML as authors write it, rewritten as MathML that browsers draw."""

from lxml import etree

from retrieval.formulas.alphabets import styled
from retrieval.formulas.elements import TEX_ENCODING, TOKENS, Element, node, row, token
from retrieval.formulas.to_text import mathml_to_text

_TEX_ENCODINGS = (TEX_ENCODING, "application/x-latex", "TeX", "LaTeX")
# Content MathML, which says what a formula means. No browser draws it.
_CONTENT_TOKENS = {"ci": "mi", "cn": "mn", "csymbol": "mi"}
_CONTENT_SIGNS = {
    "eq": "=",
    "neq": "≠",
    "lt": "<",
    "gt": ">",
    "leq": "≤",
    "geq": "≥",
    "approx": "≈",
    "plus": "+",
    "minus": "−",
    "times": "×",
}
_CONTENT_SHAPES = {"divide": "mfrac", "power": "msup"}


def prepare_mathml(math: Element) -> None:
    """Rewrite a <math> element in place as it is stored, with its plain text in `alttext`."""
    tex = _take_annotations(math)
    for element in list(math.iter()):
        _rewrite(element)
    # Angle brackets inside an attribute would hide the end of the tag from simple patterns.
    math.set("alttext", mathml_to_text(math).replace("<", "＜").replace(">", "＞"))
    if tex:
        annotate(math, tex)


def annotate(math: Element, tex: str) -> None:
    """Keep a formula's TeX beside its MathML."""
    annotation = token("annotation", tex, encoding=TEX_ENCODING)
    math.append(node("semantics", [row(list(math)), annotation]))


def _take_annotations(math: Element) -> str:
    """Remove the annotations, and return the TeX of the whole formula if it was among them."""
    if next(math.iter("semantics", "annotation", "annotation-xml"), None) is None:
        return ""
    tex = ""
    for annotation in math.iterfind("semantics/annotation"):
        if annotation.get("encoding") in _TEX_ENCODINGS and len(math) == 1:
            tex = annotation.text or ""
    etree.strip_elements(math, "annotation", "annotation-xml", with_tail=False)
    for semantics in math.iter("semantics"):
        if len(semantics) > 1:
            semantics.tag = "mrow"
    etree.strip_tags(math, "semantics")
    return tex.strip()


def _rewrite(element: Element) -> None:
    tag = element.tag
    variant = element.get("mathvariant")
    if variant:
        _write_letters(element, variant)
    if tag == "mfenced":
        _write_fences(element)
    elif tag == "mlabeledtr":
        element.tag = "mtr"
        element.extend(element[:1])  # The label is written first and shown last.
    elif tag == "menclose" and element.get("notation") == "top":  # Chromium draws no <menclose>.
        element.extend([row(list(element)), token("mo", "¯")])
        element.tag = "mover"
        element.attrib.clear()
        element.set("accent", "true")
    elif tag == "maction":
        element.tag = "mrow"
        del element[1:]
    elif tag in _CONTENT_TOKENS:
        element.tag = _CONTENT_TOKENS[tag]
    elif tag in ("apply", "reln") and len(element):
        _write_operation(element)


def _write_letters(element: Element, variant: str) -> None:
    """Apply an alphabet to the tokens inside, except those that name their own."""
    if element.tag not in TOKENS:
        for child in element.iterchildren("*"):
            if child.get("mathvariant") is None:
                child.set("mathvariant", variant)
        del element.attrib["mathvariant"]
    elif variant not in ("normal", "italic"):
        element.text = styled(element.text or "", variant)
        del element.attrib["mathvariant"]


def _write_fences(fenced: Element) -> None:
    """Browsers dropped <mfenced>, and draw no brackets for it."""
    separators = "".join(fenced.get("separators", ",").split())
    if separators:
        for index, child in enumerate(fenced[1:]):
            child.addprevious(token("mo", separators[min(index, len(separators) - 1)]))
    fenced.insert(0, token("mo", fenced.get("open", "(")))
    fenced.append(token("mo", fenced.get("close", ")")))
    fenced.tag = "mrow"


def _write_operation(operation: Element) -> None:
    """An operator of Content MathML goes between its operands, and any other function before them."""
    operator, *operands = operation
    name = operator.tag
    for operand in operands:
        is_operation = operand.tag == "apply" and name in ("minus", "times", "power")
        if is_operation:
            brackets = node("mrow", [token("mo", "(")])
            operand.addprevious(brackets)
            brackets.extend([operand, token("mo", ")")])
    operands = operation[1:]
    operation.tag = "mrow"
    if name in _CONTENT_SHAPES and len(operands) == 2:
        operation.tag = _CONTENT_SHAPES[name]
        operation.remove(operator)
    elif name in _CONTENT_SIGNS:
        operation.remove(operator)
        for operand in operands[1:] or operands:
            operand.addprevious(token("mo", _CONTENT_SIGNS[name]))
    else:
        if not operator.text and not len(operator):
            operator.tag = "mi"
            operator.text = name
        arguments = node("mfenced", operands)
        _write_fences(arguments)
        operation.append(arguments)
