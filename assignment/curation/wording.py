"""The caption and alt text that a bank's entry brings to a book."""

from django.conf.locale import LANG_INFO

from retrieval.models.books import Book
from retrieval.models.images import Entry
from retrieval.text.picture_words import PictureWords, words_to_print


def offered_words(entry: Entry, book: Book) -> PictureWords:
    return words_to_print(entry.caption, entry.alt, book.language, entry.caption_language, entry.name)


def untranslated_from(entry: Entry, book: Book, caption: str, alt: str) -> str:
    """The name of the entry's language, if that is not the book's and this caption or alt text is still the entry's."""
    offered = offered_words(entry, book)
    entrys_texts = {offered.caption, offered.alt, entry.caption, entry.alt} - {""}
    if not offered.foreign_language or entrys_texts.isdisjoint([caption, alt]):
        return ""
    if offered.foreign_language not in LANG_INFO:
        return "another language"
    return str(LANG_INFO[offered.foreign_language]["name"])
