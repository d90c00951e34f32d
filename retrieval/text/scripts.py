"""Powers and indices in plain text: 10⁻³, H₂O, x^(n+1), v_max."""

import re
from html import escape, unescape

_RAISED = str.maketrans("0123456789+-−–‒‑", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁻⁻")
_LOWERED = str.maketrans("0123456789+-−–‒‑", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₋₋")
_WHOLE_NUMBER_OR_CHARGE = re.compile(r"[-+−–‒‑]? ?[0-9]*|[0-9]+ ?[-+−–‒‑]")
_RAISED_BY_ITSELF = re.compile(r"[′″‴'’*∗†‡°º®™℠©]+")
_ONE_SIGN_OR_BRACKETED = re.compile(r".|\([^()]*\)")

_DEEPEST = 5
_CONTEXT = 40  # characters of HTML
_INNERMOST_SCRIPT = re.compile(r"<(?P<tag>su[pb])\b[^>]*>(?P<content>(?:[^<]|<(?!/?su[pb]\b))*+)</(?P=tag)>")
_TAG = re.compile(r"<[^>]*>")
_TAG_OR_PART = re.compile(r"<[^>]*>?|^[^<>]*>")
_LINE_END = re.compile(r"<(?:br|/?(?:p|li|t[dh]|d[td]))>")
_THREE_WORDS = re.compile(r"[^\W\d]{2} [^\W\d]{2,20} [^\W\d]{2}")
_BRACKETED_MARKS = re.compile(r"(?:\[[\w ,.:;?–-]+\][ ,–-]*)+")
_NUMBERS = re.compile(r"\d{1,3}(?: ?[,–-] ?\d{1,3})*")
_END_OF_CLAUSE = re.compile(r"[.,;:!?”»。，][\"'’)]?$")
_SHORT_UNIT = re.compile(r"\b(?:in|ft|yd|mi|[kcdm]?m|sec|s)\.$")
_LONG_WORD = re.compile(r"[^\W\d]{4}$")
_ORDINAL_NUMBER = re.compile(r"(?:\d\.?|\b[IVXL]{2,}|\b[IV])$")
_ORDINAL_ENDINGS = {"st", "nd", "rd", "th", "er", "re", "ère", "ème", "eme", "es", "os", "as", "ro", "do", "de", "ste"}
_ONE_LETTER_ENDINGS = {"o": "º", "a": "ª", "e": "ᵉ"}
_ABBREVIATION = re.compile(r"\b(?:M\^(?:mes?|lles?|gr|rs?)|Dr?\^r|St?\^te?|[Nn]\.?\^os?)$")


def raised(text: str) -> str:
    """A power, to be written straight after its base."""
    text = text.strip()
    if _WHOLE_NUMBER_OR_CHARGE.fullmatch(text):
        return text.replace(" ", "").translate(_RAISED)
    if text == "∘":
        return "°"
    if _RAISED_BY_ITSELF.fullmatch(text):
        return text
    if _ONE_SIGN_OR_BRACKETED.fullmatch(text):
        return f"^{text}"
    return f"^({text})"


def lowered(text: str) -> str:
    """An index, to be written straight after its base."""
    text = text.strip()
    if _WHOLE_NUMBER_OR_CHARGE.fullmatch(text):
        return text.replace(" ", "").translate(_LOWERED)
    if text.isalnum() or _ONE_SIGN_OR_BRACKETED.fullmatch(text):
        return f"_{text}"
    return f"_({text})"


def write_scripts(html: str) -> str:
    """The HTML with each <sup> and <sub> as text. The marks of citations are left out."""
    for _ in range(_DEEPEST):
        if "<su" not in html:
            break
        html = _INNERMOST_SCRIPT.sub(_script, html)
    return html


def _script(found: re.Match[str]) -> str:
    markup = found["content"]
    content = unescape(_TAG.sub("", markup))
    text = content.replace("\u200b", "").strip()
    is_small_print = _THREE_WORDS.search(text) and not text.startswith("[")
    if not text or is_small_print:
        return markup
    before = _text_of(found.string[max(0, found.start() - _CONTEXT) : found.start()])
    after = _text_of(found.string[found.end() : found.end() + _CONTEXT])[:1]
    if found["tag"] == "sub":
        written = lowered(text)
    elif _is_citation(text, before, after, is_link="<a " in markup):
        written = ""
    else:
        is_variable = "<em>" in markup
        ending = "" if is_variable else _word_ending(text, before)
        written = ending or raised(text)
    runs_on = written.startswith(("^", "_")) and written[-1].isalnum() and after.isalnum()
    if runs_on or content[-1].isspace():
        written += " "
    return escape(written, quote=False)


def _text_of(stretch: str) -> str:
    """The text of a stretch of HTML, which may start or end inside a tag."""
    stretch = _LINE_END.sub("\n", stretch)
    return unescape(_TAG_OR_PART.sub("", stretch))


def _is_citation(text: str, before: str, after: str, is_link: bool) -> bool:
    """Whether raised text points to a source or a note. A lone number after a word may be a power, and stays."""
    if _BRACKETED_MARKS.fullmatch(text):
        return True
    if not _NUMBERS.fullmatch(text):
        return False
    if is_link:
        return True
    if after.isalnum() or after in ("/", "⁄"):  # An isotope, or a fraction.
        return False
    if text in ("2", "3") and _SHORT_UNIT.search(before):
        return False
    if _END_OF_CLAUSE.search(before):
        return True
    return not text.isdecimal() and _LONG_WORD.search(before) is not None


def _word_ending(text: str, before: str) -> str:
    """The raised end of an ordinal or an abbreviation, as in 19th, 1º and Mme. "" for anything else."""
    if text == "TM":
        return "™"
    if text in _ONE_LETTER_ENDINGS and _ORDINAL_NUMBER.search(before):
        return _ONE_LETTER_ENDINGS[text]
    if text.lower() in _ORDINAL_ENDINGS and (text == "th" or _ORDINAL_NUMBER.search(before)):
        return text
    if _ABBREVIATION.search(f"{before}^{text}"):
        return text
    return ""
