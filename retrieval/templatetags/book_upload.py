"""For the home page, whose app cannot import this one."""

from django import template
from django.db.models import QuerySet
from django.forms import BoundField

from retrieval.books.forms import UploadForm
from retrieval.books.queries import current_books
from retrieval.models.books import Book

register = template.Library()

NEWEST_BOOKS = 5


@register.simple_tag
def book_file_field() -> BoundField:
    return UploadForm(label_suffix="")["file"]


@register.simple_tag
def newest_books() -> QuerySet[Book]:
    return current_books().order_by("-created")[:NEWEST_BOOKS]
