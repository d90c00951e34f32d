"""What Enrich places in a teacher's lesson when left to itself, drawn as contact sheets for someone to judge.

python -m benchmarks.lessons DATA SHEETS [LESSON ...] [--collection SLUG ...]

DATA is a data folder that holds the collections; the lessons are imported into it, so use a copy. SHEETS gets, for each
lesson, a CSV and pages of PNG. A row is a part: its suggestions, then its weaker matches in grey. Without LESSON, those
in benchmarks/lessons are used. A model wrote them, and the labels beside them.
"""

import csv
import textwrap
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from benchmarks.tools import option_parser, start_django

LESSONS = Path(__file__).parent / "lessons"
COLLECTIONS = ["bank", "web-bank-described"]
COLUMNS = 4
ROWS_PER_PAGE = 5
CELL_WIDTH = 480
CELL_HEIGHT = 370
PICTURE_SIZE = (460, 250)
LINE_LENGTH = 62
FONT = "DejaVuSans.ttf"  # Pillow's own has no accents.


@dataclass
class Match:
    part: str
    kind: str  # "suggested" or "weaker"
    picture: str  # its hash
    chance: float
    paragraph: str  # the opening of the one that it follows
    covers: str
    caption: str


def placed(lesson, collections):
    """Import the lesson and find suggestions as the Curate tab does. Returns each part's heading and its matches."""
    from assignment.curation.book_pictures import BookPictures
    from assignment.curation.cards import card_for, solve_cards
    from assignment.curation.review import all_reviews
    from assignment.curation.revisions import curation_of
    from assignment.curation.suggest import suggest
    from assignment.curation.weaker import weaker_matches
    from retrieval.books.importing import import_books

    book = import_books(lesson, f"lesson-{lesson.stem}")[0].book
    suggest(book, collections=collections)
    parts = []
    for review in all_reviews(BookPictures(curation_of(book))):
        cards = solve_cards(review)
        weaker = [card_for(review, match.entry, match.subsection) for match in weaker_matches(review, cards)]
        for subsection in review.subsections:
            heading = subsection.title or review.section.title
            matches = [as_match(heading, "suggested", card) for card in cards if card.subsection == subsection]
            matches += [as_match(heading, "weaker", card) for card in weaker if card.subsection == subsection]
            parts.append((heading, matches))
    return parts


def as_match(heading, kind, card):
    paragraphs = list(card.subsection.paragraphs.all())
    opening = f"{card.place}/{len(paragraphs)} {paragraphs[card.place - 1].text[:50]}"
    covers = "; ".join(card.concepts)
    return Match(heading, kind, card.entry.image_id, round(card.chance, 2), opening, covers, card.entry.caption)


def write_table(parts, path):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(field.name for field in fields(Match))
        for _, matches in parts:
            writer.writerows(astuple(match) for match in matches)


def draw_sheets(parts, folder, name):
    """Parts without any match are left out; a part with many suggestions takes several rows."""
    rows = []
    for _, matches in parts:
        suggested = sum(match.kind == "suggested" for match in matches)
        shown = matches[: max(suggested, COLUMNS)]
        rows += [shown[start : start + COLUMNS] for start in range(0, len(shown), COLUMNS)]
    for page, start in enumerate(range(0, len(rows), ROWS_PER_PAGE), 1):
        page_rows = rows[start : start + ROWS_PER_PAGE]
        sheet = Image.new("RGB", (COLUMNS * CELL_WIDTH, len(page_rows) * CELL_HEIGHT), "white")
        for row, matches in enumerate(page_rows):
            for column, match in enumerate(matches):
                sheet.paste(cell(match), (column * CELL_WIDTH, row * CELL_HEIGHT))
        sheet.save(folder / f"{name}-{page}.png")


def cell(match):
    from django.core.files.storage import default_storage

    from retrieval.models.images import Image as StoredImage

    canvas = Image.new("RGB", (CELL_WIDTH, CELL_HEIGHT), "white" if match.kind == "suggested" else "lightgrey")
    with default_storage.open(StoredImage.objects.get(pk=match.picture).path("display")) as file:
        picture = Image.open(file).convert("RGB")
    picture.thumbnail(PICTURE_SIZE)
    canvas.paste(picture, (10, 5))
    lines = [match.part, f"{match.kind} {match.chance:.0%}, {match.picture[:8]}", f"after {match.paragraph}"]
    lines += textwrap.wrap(f"covers: {match.covers}", LINE_LENGTH)
    font = ImageFont.truetype(FONT, 14)
    ImageDraw.Draw(canvas).text((10, PICTURE_SIZE[1] + 10), "\n".join(lines), fill="black", font=font)
    return canvas


def main():
    parser = option_parser(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sheets", type=Path)
    parser.add_argument("lessons", type=Path, nargs="*", default=sorted(LESSONS.glob("*.md")))
    parser.add_argument("--collection", action="append", help=f"Default: {' and '.join(COLLECTIONS)}.")
    options = parser.parse_args()
    start_django(options.data)
    options.sheets.mkdir(parents=True, exist_ok=True)
    for lesson in options.lessons:
        parts = placed(lesson, options.collection or COLLECTIONS)
        write_table(parts, options.sheets / f"{lesson.stem}.csv")
        draw_sheets(parts, options.sheets, lesson.stem)
        print(lesson.name)
        for heading, matches in parts:
            suggested = sum(match.kind == "suggested" for match in matches)
            print(f"  {suggested} suggested, {len(matches) - suggested} weaker: {heading}", flush=True)


if __name__ == "__main__":
    main()
