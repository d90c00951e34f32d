"""How many pages a lesson takes with 20 pictures, in PDF and in Word, and what a whole book's PDF costs.

python -m benchmarks.handout [FOLDER]

The files are written to FOLDER. LibreOffice counts the Word file's pages.
"""

from benchmarks.scratch import SCRATCH
from benchmarks.tools import OPENSTAX

# isort: split
import os
import resource
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pypdfium2 as pdfium

from assignment.book_export.edition import Edition
from assignment.book_export.exporting import export_book
from enrich_site.models import User
from enrich_site.upgrade import upgrade_database
from retrieval.bank.store import NewPicture
from retrieval.books.importing import import_books
from retrieval.models.books import Book, Paragraph
from tests.factories.bank import store
from tests.factories.curation import approve

LESSON = OPENSTAX.parents[1] / "cases/lessons/waves.docx"
PHYSICS = "openstax/physics/media/CNX_HSPhysics_"
# The opening of a paragraph, its picture and the caption. A model chose them and wrote the captions.
PICTURES = [
    ("Drop a pebble", f"{PHYSICS}13_03_Superposit", "Ripples spread across a lake."),
    ("The material that", f"{PHYSICS}13_01_Surfers", "Water is the medium of the wave that this surfer rides."),
    ("Tie one end", f"{PHYSICS}13_01_TransverseWave", "Shaking a spring up and down makes a transverse wave."),
    ("Now stretch a", f"{PHYSICS}13_01_Longitudin", "Pushing and pulling it makes a longitudinal wave."),
    ("Noise-cancelling", f"{PHYSICS}14_04_Cancel", "These headphones cancel noise by interference."),
    ("When rocks deep", "openstax/physics/media/CNX_HsPhysics_13_02_Earthquake", "A town after an earthquake."),
    ("Put your fingers", f"{PHYSICS}14_01_TuningFork", "A tuning fork makes the air around it vibrate."),
    ("Your outer ear", f"{PHYSICS}14_02_Ear", "The outer, middle and inner ear."),
    ("Loudness is", "web-bench/pictures/1b6e9e767256", "Loud sounds damage the hair cells inside the cochlea."),
    ("Sound that is too", f"{PHYSICS}14_01_Bat", "A bat finds a fly by its echo."),
    ("Every instrument", f"{PHYSICS}14_02_Guitar", "A guitar's strings vibrate, and its body makes them louder."),
    ("When a ray of", f"{PHYSICS}16_01_FlatMirror", "The image in a flat mirror seems to be behind it."),
    ("Curved mirrors", f"{PHYSICS}16_01_Convex", "A convex mirror shows a wide view."),
    ("An optical fibre", f"{PHYSICS}16_02_Fiber", "Light stays inside a fibre by total internal reflection."),
    ("In 1666", f"{PHYSICS}16_02_Prism", "A prism splits white light into its colours."),
    ("Your eyes collect", f"{PHYSICS}16_01_Maze", "A maze of mirrors fools the brain."),
    ("The light that we", f"{PHYSICS}15_01_EMSpectrum-a267", "Visible light is a small part of the spectrum."),
    ("Radio waves carry", f"{PHYSICS}15_01_X-ray", "An X-ray picture of a chest."),
    ("In 1895", "web-bench/pictures/691018062f48", "Marie Curie at the first Solvay Conference, in 1911."),
    ("Stars and galaxies", f"{PHYSICS}17_02_Spectroscp", "A spectroscope spreads light out by its wavelength."),
]
# The data names no authors, so these stand for a credit of the usual length.
CREDIT = {
    "author": "A. N. Author",
    "licence": "CC BY-SA 4.0",
    "source": "https://commons.wikimedia.org/wiki/File:A_picture_with_a_name_of_usual_length.jpg",
}


def illustrated_lesson() -> Book:
    book = import_books(LESSON)[0].book
    editor = User.objects.create(username="editor")
    paragraphs = Paragraph.objects.filter(subsection__section__book=book)
    for opening, name, caption in PICTURES:
        path = OPENSTAX.parent / f"{name}.jpg"
        [entry] = store(NewPicture(path.name, path.read_bytes(), **CREDIT))
        paragraph = paragraphs.get(text__startswith=opening)
        approve(book, entry, paragraph.subsection, paragraph.position + 1, editor, caption)
    return book


def pages(path: Path) -> int:
    if path.suffix == ".docx":
        folder = SCRATCH / "converted"
        profile = f"-env:UserInstallation={(SCRATCH / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder, path]
        subprocess.run(command, check=True, capture_output=True)
        path = folder / f"{path.stem}.pdf"
    return len(pdfium.PdfDocument(path))


def count_pages(book: Book, folder: Path) -> None:
    sizes = Counter(str(picture.layout.size) for picture in Edition(book).insertions)
    print(f"sizes: {dict(sizes)}")
    for name, paper in [("a4.pdf", "a4"), ("letter.pdf", "letter"), ("lesson.docx", "")]:
        export_book(book, folder / name, paper=paper)
        print(f"{name}: {pages(folder / name)} pages")


def whole_book(folder: Path) -> None:
    book = import_books(OPENSTAX / "physics")[0].book
    path = folder / "physics.pdf"
    before = sum(os.times()[:4])  # with the typesetter's process
    export_book(book, path)
    seconds = sum(os.times()[:4]) - before
    memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    size = path.stat().st_size / 2**20
    print(f"physics: {pages(path)} pages, {size:.0f} MB, {seconds:.0f} s, {memory:.1f} GB of memory")


if __name__ == "__main__":
    output = Path(sys.argv[1]) if sys.argv[1:] else SCRATCH
    upgrade_database()
    print(f"without pictures: {pages(LESSON)} pages")
    count_pages(illustrated_lesson(), output)
    whole_book(output)
