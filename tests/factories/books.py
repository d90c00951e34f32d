import io
import json
import zipfile

from assignment.curation.board import Board
from assignment.curation.decide import Change, decide
from assignment.curation.revisions import curation_of
from enrich_site.errors import InputError
from retrieval.books.store import store_book
from retrieval.readers.book_json import read_book_json
from retrieval.readers.markdown import read_markdown
from tests.factories.bank import photo

TOPICS = ["cell wall", "volcano", "river delta", "magnet", "glacier", "honey bee", "prism", "lever", "comet"]


def any_picture(name):
    """A different picture for each name, and none for a name that says "missing"."""
    if "missing" in name:
        raise InputError("no such file")
    return photo(sum(name.encode()) * 31 + len(name))


def book_from_json(data, slug=""):
    return store_book(read_book_json(json.dumps(data).encode(), "book.json", any_picture), slug).book


def book_from_markdown(text, slug=""):
    return store_book(read_markdown(text.encode(), "book.md", any_picture), slug).book


def make_book(slug="cells", sections=2, subsections=2, paragraphs=2, figures=1, subject="science"):
    """Sections are keyed "1.1", "1.2", … and subsections "1.1/1", …; `figures` is per subsection."""

    def subsection(s, u):
        topic, other = (TOPICS[(s * subsections + u + step) % len(TOPICS)] for step in (0, 1))
        return {
            "id": f"1.{s + 1}/{u + 1}",
            "title": f"The {topic}",
            "concepts": [topic, other],
            "paragraphs": [
                f"A {topic} is the subject of passage {s + 1}-{u + 1}-{p + 1}. It differs from a {other} in many ways."
                for p in range(paragraphs)
            ],
            "images": [f"{slug}/{s + 1}-{u + 1}-{f + 1}.jpg" for f in range(figures)],
        }

    return book_from_json(
        {
            "title": slug.replace("-", " ").capitalize(),
            "subject": subject,
            "sections": [
                {
                    "id": f"1.{s + 1}",
                    "chapter": "Nature",
                    "title": f"Lesson {s + 1}",
                    "subsections": [subsection(s, u) for u in range(subsections)],
                }
                for s in range(sections)
            ],
        },
        slug,
    )


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def approve(book, entry, subsection, place, user, caption="A caption", alt="Some alt text"):
    """Accept a picture after `place` paragraphs of a subsection, as an editor would."""
    worksheet = curation_of(book).worksheets.get(section=subsection.section)
    change = Change("accept", entry, subsection.key, place, caption=caption, alt=alt, licence_note="Cleared")
    decide(Board(worksheet), worksheet.version, change, user)
