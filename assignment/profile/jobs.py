from django.urls import reverse

from enrich_site.jobs.define import Result, job
from enrich_site.models import Job, User
from enrich_site.progress import Progress
from retrieval.books.queries import get_book
from retrieval.models.books import Book


@job("profile.pictures", lane=Job.Lane.GPU)
def measure_pictures(progress: Progress, *, slug: str) -> Result:
    from assignment.profile.pictures import profile_pictures  # loads NumPy

    profile_pictures(get_book(slug), progress)
    return Result(message="The profile is complete.", url=reverse("profile:book", args=[slug], fragment="q3"))


def queue_picture_profile(book: Book, user: User) -> Job:
    return measure_pictures.enqueue(f"Profile the pictures of {book.title}", user, slug=book.slug)
