"""The pieces of a rater's page that are too many, or too slow, for a template loop."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from annotation.rating.sheets import Slot, Values
from annotation.tasks.questions import MAX_TEXT, SEPARATOR
from annotation.tasks.spans import words


def fields(slots: Sequence[Slot], values: Values) -> SafeString:
    return mark_safe("".join(_field(s, values[s.name]) if s.name in values else _blank_field(s) for s in slots))


def _field(slot: Slot, value: str = "") -> str:
    context = {"name": slot.name, "question": slot.question, "value": value, "chosen": value.split(SEPARATOR)}
    return render_to_string("annotation/rating/_question.html", context | {"longest": MAX_TEXT})


_blank_field = lru_cache(maxsize=2048)(_field)


def markable(text: str) -> SafeString:
    """Each word carries its own offsets, so the browser, which counts UTF-16 units, never computes one."""
    parts, done = [], 0
    for start, end in words(text):
        parts.append(
            f'<span aria-hidden="true">{escape(text[done:start])}</span>'
            f'<span role="option" id="w{start}" data-end="{end}">{escape(text[start:end])}</span>'
        )
        done = end
    return mark_safe("".join(parts) + f'<span aria-hidden="true">{escape(text[done:])}</span>')


def marked(text: str, spans: Sequence[Sequence[int]]) -> SafeString:
    """Read-only highlights. The spans are in order and apart, as `snap` leaves them."""
    parts, done = [], 0
    for start, end in spans:
        parts.append(f"{escape(text[done:start])}<mark>{escape(text[start:end])}</mark>")
        done = end
    return mark_safe("".join(parts) + escape(text[done:]))


@lru_cache(maxsize=64)
def markdown(text: str) -> SafeString:
    """A researcher's wording. HTML in it stays text, and it loads no picture from elsewhere."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default").disable("image")
    tokens = parser.parse(text)
    # The page has its own title, so the text's headings start one level below it.
    top = min((int(token.tag[1]) for token in tokens if token.type == "heading_open"), default=2)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) - top + 2, 6)}"
    return mark_safe(parser.renderer.render(tokens, parser.options, {}))
