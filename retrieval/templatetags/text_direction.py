from django import template

from retrieval.text import words
from retrieval.text.plain import plain

register = template.Library()


@register.filter
def direction(html: str, language: str = "") -> str:
    """The value of `dir` for this HTML or text. With "auto", its first letter alone would decide."""
    return words.direction(plain(html), language)
