"""The table of approved pictures, for a typesetter."""

from pathlib import Path

from assignment.book_export.edition import Edition, Insertion
from enrich_site.tables import csv_lines

COLUMNS = (
    "label",
    "section",
    "subsection",
    "subsection_title",
    "after_paragraph",
    "image",
    "file",
    "width",
    "height",
    "dpi",
    "caption",
    "alt",
    "alt_generated",
    "author",
    "licence",
    "source",
    "licence_decision",
    "approved_by",
    "size",
    "width_cm",
    "crop",
)


def rows(edition: Edition) -> list[list[object]]:
    return [_row(picture) for picture in edition.insertions]


def write_csv(edition: Edition, path: Path) -> None:
    text = "".join(csv_lines(COLUMNS, rows(edition)))
    path.write_bytes(text.encode("utf-8-sig"))


def _row(picture: Insertion) -> list[object]:
    approved = picture.approved
    entry = approved.entry
    layout = picture.layout
    subsection = approved.subsection
    cells: dict[str, object] = {
        "label": picture.label,
        "section": subsection.section.key,
        "subsection": subsection.key,
        "subsection_title": subsection.title,
        "after_paragraph": approved.place,
        "image": entry.name,
        "file": picture.file,
        "width": layout.box.width,
        "height": layout.box.height,
        "dpi": layout.dpi,
        "caption": picture.caption,
        "alt": picture.alt,
        "alt_generated": "yes" if approved.alt_generated else "no",
        "author": entry.author_name,
        "licence": entry.terms.label,
        "source": entry.source,
        "licence_decision": approved.licence_note,
        "approved_by": approved.approved_by,
        "size": str(layout.size),
        "width_cm": round(layout.width_cm, 1),
        "crop": " ".join(f"{edge:g}" for edge in layout.crop) if layout.is_cropped else "",
    }
    return [cells[column] for column in COLUMNS]
