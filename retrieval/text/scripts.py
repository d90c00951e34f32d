"""Powers and indices in plain text: 10⁻³, H₂O, x^(n+1), v_max."""

import re

_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_LOWERED = str.maketrans("0123456789+-−–", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋")
_WHOLE_NUMBER_OR_CHARGE = re.compile(r"[-+−–]? ?[0-9]*|[0-9]+ ?[-+−–]")
_RAISED_BY_ITSELF = re.compile(r"[′″‴'’*∗†‡°º®™℠©]+")
_ONE_SIGN_OR_BRACKETED = re.compile(r".|\([^()]*\)")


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
