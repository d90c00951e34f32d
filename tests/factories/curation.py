from assignment.curation.board import Board, Candidate, Scores
from assignment.curation.decide import Change, decide
from assignment.curation.overview import board_or_404
from assignment.curation.revisions import curation_of
from retrieval.books.concepts import distinct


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


def approve(book, entry, subsection, place, user, caption="A caption", alt="Some alt text"):
    """Accept a picture after `place` paragraphs of a subsection, as an editor would."""
    worksheet = curation_of(book).worksheets.get(section=subsection.section)
    change = Change("accept", entry, subsection.key, place, caption=caption, alt=alt, licence_note="Cleared")
    decide(Board(worksheet), worksheet.version, change, user)


def cards_of(book, section=0):
    return board_of(book, section).cards
