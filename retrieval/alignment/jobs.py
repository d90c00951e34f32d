from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.files import File

from enrich_site.errors import InputError
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job, User
from enrich_site.progress import Progress
from enrich_site.uploads import local_copy, stash
from retrieval.alignment.match_files import matches_of, read_rows
from retrieval.alignment.methods import CAPTION_METHODS, aligner_entry
from retrieval.alignment.refits import aligner_choices
from retrieval.alignment.sources import Source, article_titles, scorable_articles
from retrieval.alignment.truth import save_truth
from retrieval.models.alignment import Analysis, GroundTruth
from retrieval.models.books import Book

MOST_UPLOAD_BYTES = 50 * 2**20


@dataclass(frozen=True, kw_only=True)
class AnalysisMade(Result):
    analysis: int


@dataclass(frozen=True, kw_only=True)
class TruthImported(Result):
    truth: int


@job("alignment.analyse", lane=Job.Lane.GPU)
def analyse(progress: Progress, *, kind: str, owner: dict[str, int], parameters: dict[str, Any]) -> AnalysisMade:
    """`owner` holds a `book_id` or a `truth_id`."""
    from retrieval.alignment.analysing import make_analysis  # loads NumPy

    source: Source | None
    if "book_id" in owner:
        source = Book.objects.filter(pk=owner["book_id"]).first()
    else:
        source = GroundTruth.objects.filter(pk=owner["truth_id"]).first()
    if source is None:
        raise InputError("The book or ground truth was deleted.")
    analysis = make_analysis(source, kind, parameters, progress)
    return AnalysisMade(url=analysis.get_absolute_url(), analysis=analysis.pk)


@job("alignment.import_truth")
def import_truth(progress: Progress, *, upload: str, user_id: int, encoding: str = "") -> TruthImported:
    progress.start("Reading matches")
    with local_copy(upload) as path:
        rows = read_rows(path.read_bytes(), path.name, encoding)
    matches = matches_of(rows, path.name)
    upload_id = upload.split("/")[1]  # With this key, a repeated job replaces its own ground truth.
    truth = save_truth(f"csv:{upload_id}", path.stem, User.objects.filter(pk=user_id), matches)
    matched = sum(match.matched for match in matches)
    return TruthImported(
        message=f"Rows imported: {len(matches):,}. Matches among them: {matched:,}.",
        notes=rows.notes,
        url=truth.get_absolute_url(),
        truth=truth.pk,
    )


def queue_truth_import(file: "File[bytes]", user: User, encoding: str = "") -> Job:
    if (file.size or 0) > MOST_UPLOAD_BYTES:
        raise InputError(f"{file.name} is larger than {MOST_UPLOAD_BYTES // 2**20} MB.")
    return import_truth.enqueue(f"Import {file.name}", user, upload=stash(file), user_id=user.pk, encoding=encoding)


def queue_guesses(source: Source, user: User, method: str, article: int | None = None) -> Job:
    """Align one article, or all."""
    if article is not None and article not in article_titles(source):
        raise InputError(f"{source} has no article {article} with pictures.")
    parameters = {"method": method, "article": article}
    title = f"Align {source} with {aligner_entry(method).label}"
    return _queue_analysis(Analysis.Kind.GUESSES, title, source, user, parameters)


def queue_evaluation(
    source: Source, user: User, methods: Sequence[str], caption_sets: Sequence[str], sample: int | None = None
) -> Job:
    _require_true_pairs(source)
    if not caption_sets and set(methods) & set(CAPTION_METHODS):
        raise InputError("SBERT and MCSE read captions. Choose a caption set.")
    parameters = {
        "methods": [name for name in aligner_choices() if name in methods],
        "caption_sets": list(dict.fromkeys(caption_sets)),
        "sample": sample,
    }
    return _queue_analysis(Analysis.Kind.EVALUATION, f"Evaluate aligners on {source}", source, user, parameters)


def queue_language(source: Source, user: User, caption_sets: Sequence[str], sample: int | None = None) -> Job:
    _require_true_pairs(source)
    parameters = {"caption_sets": list(dict.fromkeys(caption_sets)), "sample": sample}
    return _queue_analysis(Analysis.Kind.LANGUAGE, f"Compare the language of {source}", source, user, parameters)


def _require_true_pairs(source: Source) -> None:
    if not scorable_articles(source):
        lacks = "cites no figure in brackets" if isinstance(source, Book) else "has no matched sentence yet"
        raise InputError(f"{source} {lacks}, so there is nothing to compare with.")


def _queue_analysis(kind: str, title: str, source: Source, user: User, parameters: dict[str, Any]) -> Job:
    owner = {"book_id": source.pk} if isinstance(source, Book) else {"truth_id": source.pk}
    return analyse.enqueue(title, user, kind=kind, owner=owner, parameters=parameters)
