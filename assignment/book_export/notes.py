"""What an editor should know about an export, as sentences."""

from assignment.book_export.credits import licence_warnings
from assignment.book_export.edition import Edition
from assignment.curation.approved import ApprovedPicture, held_back
from assignment.curation.wording import untranslated_from
from retrieval.models.books import Book

NOT_ARRIVED = "Did not arrive whole"  # opens each note on something that the written file lacks


def warnings(edition: Edition) -> list[str]:
    """On accepted pictures that are left out, repeated, too small or not cropped, on their words, and on licences."""
    on_pictures = held_back(edition.book) + _repeated(edition) + _too_small(edition) + _not_cropped(edition)
    return on_pictures + _on_words(edition) + licence_warnings(edition.attribution)


def losses(edition: Edition) -> list[str]:
    """What a change of format leaves behind."""
    notes = []
    for at, block in enumerate(edition.blocks):
        if block.kind == "figure" and at not in edition.own:
            notes.append(f"Not kept: the picture {block.picture[:200]}, which could not be imported.")
    notes += [note for note in edition.book.report if note.startswith("Not kept")]
    if any("<sup data-note" in block.html for block in edition.blocks):
        notes.append("Footnotes have become numbered notes after the text.")
    if edition.book.format not in ("json", "text"):
        notes.append("Not kept: the original's styles, page layout and links within the book.")
    return notes


def _repeated(edition: Edition) -> list[str]:
    first_labels = {picture.image.group: picture.label or "one of the book's own" for picture in edition.own.values()}
    notes = []
    for picture in edition.insertions:
        first = first_labels.get(picture.image.group)
        if first:
            notes.append(f"{picture.label} ({picture.approved.entry.name}) is the same picture as {first}.")
        else:
            first_labels[picture.image.group] = picture.label
    return notes


def _too_small(edition: Edition) -> list[str]:
    notes = []
    for picture in edition.insertions:
        layout = picture.layout
        if layout.is_too_small and layout.growth == 1:
            size = f"{layout.box.width} × {layout.box.height} pixels are {layout.dpi} dpi at {layout.width_cm:.0f} cm"
            notes.append(f"{picture.label} ({picture.approved.entry.name}) is too small for print: {size}.")
    return notes


def _not_cropped(edition: Edition) -> list[str]:
    notes = []
    for picture in edition.insertions:
        if picture.approved.crop and picture.layout.crop_objection:
            name = picture.approved.entry.name
            notes.append(f"{picture.label} ({name}) is printed whole. {picture.layout.crop_objection}")
    return notes


def _on_words(edition: Edition) -> list[str]:
    """One note for each thing that is wrong with captions or alt texts, which names the pictures."""
    labels_by_fault: dict[str, list[str]] = {}
    for picture in edition.insertions:
        for fault in _faults_in_words(picture.approved, edition.book):
            labels_by_fault.setdefault(fault, []).append(picture.label)
    return [f"{fault}: {', '.join(labels)}." for fault, labels in labels_by_fault.items()]


def _faults_in_words(picture: ApprovedPicture, book: Book) -> list[str]:
    faults = []
    if not picture.caption:
        faults.append("No caption")
    elif picture.caption == picture.subsection.title:
        faults.append("The caption only repeats the heading")
    if not picture.alt:
        faults.append("No alt text for readers who cannot see the picture")
    if picture.alt_generated and not picture.alt_read:
        faults.append("A model drafted the alt text, and nobody has checked it")
    language = untranslated_from(picture.entry, book, picture.caption, picture.alt)
    if language:
        faults.append(f"The caption or alt text is in {language}")
    return faults
