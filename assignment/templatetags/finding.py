"""*Find pictures* for the pages of a book and its curation, which know nothing of it."""

from django import template

from assignment.finding.status import FindingStatus
from enrich_site.models import User
from retrieval.models.books import Book

register = template.Library()


@register.simple_tag
def finding_status(book: Book, user: User) -> FindingStatus:
    return FindingStatus(book, user)
