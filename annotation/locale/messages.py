"""Finds all that raters can read: the marked words in code and templates, and the standard wording of campaigns."""

import io
import tomllib
from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract
from django.conf import settings
from django.utils.translation import templatize

from annotation.rating.short_pages import ShortPage
from annotation.tasks.kind import SHARED_WORDING, all_kinds, default_consent
from annotation.tasks.questions import REPORT_QUESTION
from annotation.tasks.translation import CONTEXT, texts_of_question, texts_of_wording

APP = Path(__file__).resolve().parents[1]
KEYWORDS = {"gettext": None, "gettext_lazy": None, "_": None, "ngettext": (1, 2)}


def english_messages() -> Catalog:
    """A catalogue without translations."""
    catalogue = Catalog()
    for source in _sources():
        for _, message, _, _ in extract("python", io.BytesIO(source.encode()), KEYWORDS):
            catalogue.add(message)
    for text in _standard_wording():
        if text:
            catalogue.add(text.strip(), context=CONTEXT)
    return catalogue


def _sources() -> Iterator[str]:
    """As Python code, which is how Django's own `makemessages` reads a template."""
    for path in sorted(APP.rglob("*.py")):
        code = path.read_text("utf-8")
        if "gettext" in code:
            yield code
    for path in sorted((settings.ASSET_DIR / "templates").rglob("*.html")):
        template = path.read_text("utf-8")
        if "i18n" in template:
            lines = templatize(template).splitlines()
            yield "\n".join(line.strip() for line in lines)


def _standard_wording() -> Iterator[str]:
    yield default_consent()
    yield ShortPage.noun.capitalize()
    yield from texts_of_question(REPORT_QUESTION)
    for kind in all_kinds().values():
        yield kind.welcome_title
        yield kind.welcome_text
        yield kind.page_noun.capitalize()
    for path in sorted([*SHARED_WORDING.glob("*.toml"), *APP.glob("kinds/*/*wording.toml")]):
        yield from texts_of_wording(tomllib.loads(path.read_text("utf-8")))
