"""Queueing runs, and deleting them. Imports nothing heavy."""

from dataclasses import asdict

from django.core.exceptions import PermissionDenied

from assignment.models.runs import Run
from assignment.models.systems import Method
from assignment.runs.plan import Plan
from enrich_site.errors import InputError
from enrich_site.jobs.queue import enqueue
from enrich_site.models import Job, User
from enrich_site.ownership import may_delete
from retrieval.encoders.registry import check_encoder
from retrieval.models.books import Book
from retrieval.models.images import Entry
from retrieval.ranking.choosing import chosen_collections


def check_bank(plan: Plan) -> None:
    """Refuse at once what the job would refuse only when its turn comes."""
    chosen_collections(plan.collections)
    if set(plan.systems) != {Method.GOLD} and not Entry.objects.exists():
        raise InputError("There are no pictures to choose from. Import some first.")
    if plan.encoder:
        check_encoder(plan.encoder)


def start_runs(book: Book, plan: Plan, user: User) -> Job:
    check_bank(plan)
    return enqueue(
        "assignment.runs.assign.assign_job",
        f"Assigning pictures to {book}",
        user=user,
        lane=Job.Lane.GPU,
        book_id=book.pk,
        user_id=user.pk,
        plan=asdict(plan),
    )


def delete_run(run: Run, user: User) -> None:
    """Campaigns keep their own copy of what they show, so none is affected."""
    if not may_delete(user, run.created_by_id):
        raise PermissionDenied("Only the person who made this run, or the site’s owner, can delete it.")
    run.delete()
