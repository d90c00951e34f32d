from itertools import cycle

from assignment.curation.board import Candidate, Scores
from assignment.curation.decide import Change, decide
from assignment.curation.overview import board_or_404
from assignment.curation.revisions import curation_of
from assignment.models.runs import Placement, System
from assignment.runs.store import store_run
from retrieval.books.concepts import distinct
from retrieval.books.queries import sections_with_text


def make_run(book, system, images, per_subsection=1, label=None):
    """A run that deals `images` (entries or images) out over all subsections, with no model."""
    sections, pictures = list(sections_with_text(book)), cycle(images)
    placements = [
        Placement(
            subsection=subsection,
            paragraph=subsection.paragraphs.last(),
            image=getattr(picture, "image", picture),
            name=str(picture),
            score=0.5,
        )
        for section in sections
        for subsection in section.subsections.all()
        for picture in [next(pictures) for _ in range(per_subsection)]
    ]
    return store_run(book, system, label or System(system).label, sections, placements)


def give_scores(book, entries, chances=None, covers=None):
    """Store scores for curation with no model. `chances` maps a subsection's key to {index in entries: chance}.

    By default each subsection likes the entries in their order. Each passage is the start of the first paragraph.
    """
    for worksheet in curation_of(book).worksheets.all():
        subsections = list(worksheet.section.subsections.all())
        liked = {at: 0.9 - 0.02 * at for at in range(len(entries))}
        candidates = [
            [Candidate(entries[at].pk, entries[at].image_id, chance, 0, 0, 16) for at, chance in own.items()]
            for own in (liked if chances is None else chances.get(one.key, {}) for one in subsections)
        ]
        worksheet.scores = Scores(
            concepts=distinct(concept for one in subsections for concept in one.concepts),
            covers={entries[at].image_id: concepts for at, concepts in (covers or {}).items()},
            budgets=[1] * len(subsections),
            candidates=candidates,
            beta=0.1,
            fits=0.2,
        )
        worksheet.save()


def board_of(book, section=0):
    return board_or_404(book, book.sections.all()[section].pk)


def act(book, user, action, entry, section=0, **details):
    """One decision on the section as it stands now."""
    board = board_of(book, section)
    return decide(board, board.worksheet.version, Change(action, entry, **details), user)


def make_confident(monkeypatch):
    """A model with random weights is sure of nothing, and would suggest nothing. This keeps its order."""
    monkeypatch.setattr("retrieval.ranking.scorers.confidence", lambda _, gaps: 0.5 + 0.4 / (1 - gaps))
