from dataclasses import asdict, dataclass
from typing import Any

from django.urls import reverse

from assignment.runs.plan import Plan, check_bank
from enrich_site.errors import InputError
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job, User
from enrich_site.progress import Progress
from retrieval.books.parts import book_and_part
from retrieval.models.books import Book


@dataclass(frozen=True, kw_only=True)
class RunsMade(Result):
    runs: list[int]


@job("runs.assign", lane=Job.Lane.GPU)
def make_runs(progress: Progress, *, book_id: int, user_id: int, plan: dict[str, Any]) -> RunsMade:
    from assignment.runs.assign import assign, shortfalls  # loads NumPy

    book = Book.objects.filter(pk=book_id).first()
    if book is None:
        raise InputError("The book was deleted.")
    user = User.objects.filter(pk=user_id).first()
    runs = assign(book, Plan(**plan), progress, user)

    labels = "; ".join(run.label for run in runs)
    run_ids = [run.pk for run in runs]
    return RunsMade(
        message=" ".join([f"Made {labels}.", *shortfalls(runs)]),
        url=reverse("runs:compare", args=[book.slug], query={"run": run_ids}),
        runs=run_ids,
    )


def queue_runs(book: Book, plan: Plan, user: User) -> Job:
    check_bank(plan)
    title = f"Assigning pictures to {book_and_part(book, book.sections.filter(key__in=plan.sections))}"
    return make_runs.enqueue(title, user, book_id=book.pk, user_id=user.pk, plan=asdict(plan))
