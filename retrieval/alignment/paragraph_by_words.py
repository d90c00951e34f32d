"""A paragraph for a picture that no ranking has scored, such as one found by search. It loads no model."""

from retrieval.alignment.shared_words import SharedWords, terms
from retrieval.models.books import Subsection
from retrieval.models.images import Entry
from retrieval.picture_text.store import stored_texts


def paragraph_by_words(subsection: Subsection, entry: Entry, language: str) -> int | None:
    """The index of the paragraph that shares most with the picture's caption, alt text and labels, if any does."""
    labels = stored_texts([entry.image_id]).get(entry.image_id, "")
    description = terms(f"{entry.caption}\n{entry.alt}\n{labels}", language)
    paragraphs = [terms(paragraph.text, language) for paragraph in subsection.paragraphs.all()]
    words = SharedWords(paragraphs, [description])
    scores = words.coverage() + words.first_mentions()  # [paragraph, 1]
    if not scores.any():
        return None
    return int(scores.argmax())
