from itertools import cycle

from assignment.models.runs import Placement, System
from assignment.runs.store import store_run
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
