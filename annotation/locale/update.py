"""Brings the catalogues up to date with the code, and compiles them. It needs none of gettext's programs.

    python -m annotation.locale.update

It prints the messages that lack a translation. Write these into the .po files, and run it again.
"""

import io
import os
from pathlib import Path

import django
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.conf import settings
from django.utils.translation import to_locale


def translated_languages() -> list[str]:
    return [code for code, _ in settings.LANGUAGES if code != settings.LANGUAGE_CODE]


def catalogue_path(language: str) -> Path:
    return Path(__file__).with_name(to_locale(language)) / "LC_MESSAGES" / "django.po"


def updated_catalogue(language: str, english: Catalog) -> Catalog:
    """The stored catalogue with just the `english` messages. A language without one starts empty."""
    path = catalogue_path(language)
    catalogue = Catalog(to_locale(language), project="Enrich", header_comment="", fuzzy=False)
    if path.exists():
        catalogue = read_po(io.BytesIO(path.read_bytes()))
    catalogue.update(english, no_fuzzy_matching=True, update_creation_date=False)
    return catalogue


def as_po(catalogue: Catalog) -> bytes:
    file = io.BytesIO()
    write_po(file, catalogue, width=120, ignore_obsolete=True)
    return file.getvalue()


def as_mo(catalogue: Catalog) -> bytes:
    file = io.BytesIO()
    write_mo(file, catalogue)
    return file.getvalue()


def untranslated(catalogue: Catalog) -> list[str]:
    """The messages that would be shown in English."""
    missing = []
    for message in catalogue:
        forms = message.string if isinstance(message.string, list | tuple) else [message.string]
        if message.id and (message.fuzzy or not all(forms)):
            missing.append(str(message.id))
    return missing


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "enrich_site.settings")
    django.setup()
    from annotation.locale.messages import english_messages  # It imports models, so Django has to be set up.

    english = english_messages()
    for language in translated_languages():
        catalogue = updated_catalogue(language, english)
        path = catalogue_path(language)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_po(catalogue))
        path.with_suffix(".mo").write_bytes(as_mo(catalogue))
        for message in untranslated(catalogue):
            print(f"{language}: {message!r}")


if __name__ == "__main__":
    main()
