from assignment.curation.cards import solve_cards
from assignment.curation.decide import Change, decide
from assignment.curation.reservations import store_suggestions
from assignment.curation.review import review_or_404
from assignment.curation.revisions import curation_of
from assignment.curation.scores import Candidate, StoredScores
from retrieval.books.concepts import distinct


def give_scores(book, entries, chances=None, covers=None, most=1):
    """Store scores and suggestions with no model. `chances` maps a subsection's key to {index in entries: chance}.

    By default each subsection likes the entries in their order. Each passage is the start of the first paragraph.
    `covers` maps an index in entries to concepts.
    """
    curation = curation_of(book)
    in_order = {at: 0.9 - 0.02 * at for at in range(len(entries))}
    for curated in curation.sections.all():
        concepts = []
        shortlists = []
        for subsection in curated.section.subsections.all():
            concepts += subsection.concepts
            liked = in_order if chances is None else chances.get(subsection.key, {})
            shortlist = [Candidate(entries[at].pk, entries[at].image_id, liked[at], 0, 0, 16) for at in liked]
            shortlists.append(shortlist)
        curated.scores = StoredScores(
            concepts=distinct(concepts),
            covers={entries[at].image_id: covered for at, covered in (covers or {}).items()},
            budgets=[most] * len(shortlists),
            candidates=shortlists,
            beta=0.1,
            fits=0.2,
            weak=0.05,
        )
        curated.suggested = []
        curated.solved_with = None
        curated.save()
    store_suggestions(curation)


def review_of(book, section=0):
    return review_or_404(book, book.sections.all()[section].pk)


def cards_of(book, section=0):
    return solve_cards(review_of(book, section))


def act(book, user, action, entry, section=0, **details):
    """One decision on the section as it stands now."""
    review = review_of(book, section)
    return decide(review, review.version, Change(action, entry, **details), user)


def approve(book, entry, subsection, place, user, caption="A caption", alt="Some alt text"):
    """Accept a picture after `place` paragraphs of a subsection, as an editor would."""
    review = review_or_404(book, subsection.section_id)
    change = Change("accept", entry, subsection.key, place, caption=caption, alt=alt, licence_note="Cleared")
    decide(review, review.version, change, user)
