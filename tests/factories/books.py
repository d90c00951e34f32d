import io
import json
import zipfile

from PIL import ExifTags, Image

from enrich_site.errors import InputError
from retrieval.books.store import store_book
from retrieval.readers import book_json, markdown
from retrieval.readers.formats import open_books
from retrieval.readers.structure import BookFile
from retrieval.text.plain import plain
from tests.factories.bank import photo

TOPICS = ["cell wall", "volcano", "river delta", "magnet", "glacier", "honey bee", "prism", "lever", "comet"]


def any_picture(name):
    """A different picture for each name, and none for a name that says "missing"."""
    if "missing" in name:
        raise InputError("no such file")
    return photo(sum(name.encode()) * 31 + len(name))


def located_photo(format="JPEG", **options):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "Ann"
    exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (51.0, 30.0, 7.0)}
    file = io.BytesIO()
    Image.open(io.BytesIO(photo(3))).save(file, format, exif=exif.tobytes(), **options)
    return file.getvalue()


def book_from_json(data, slug=""):
    return store_book(book_json.read(BookFile(json.dumps(data).encode(), "book.json", any_picture)), slug).book


def book_from_markdown(text, slug=""):
    return store_book(markdown.read(BookFile(text.encode(), "book.md", any_picture)), slug).book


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


def epub(*chapters, version="3.0", extra=None):
    """Each chapter is the content of a <body>. The table of contents calls them "Entry 1", "Entry 2", …"""
    numbers = range(1, len(chapters) + 1)
    doctype = ' PUBLIC "-//W3C//DTD XHTML 1.1//EN" "http://www.w3.org/TR/xhtml11/DTD/xhtml11.dtd"' * (version < "3")

    def page(body):
        return (
            f"<?xml version='1.0' encoding='utf-8'?>\n<!DOCTYPE html{doctype}>\n<html xmlns='http://www.w3.org/1999/xhtml'"
            f" xmlns:epub='http://www.idpf.org/2007/ops'><head><title>T</title></head>\r\n<body>{body}</body></html>"
        )

    items = "".join(f'<item id="c{n}" href="text/c{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers)
    items += '<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
    points = "".join(
        f'<navPoint id="p{n}" playOrder="{n}"><navLabel><text>Entry {n}</text></navLabel>'
        f'<content src="text/c{n}.xhtml"/></navPoint>'
        for n in numbers
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container version="1.0" '
            'xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
            '<rootfiles><rootfile full-path="OPS/book.opf" media-type="application/oebps-package+xml"/></rootfiles>'
            "</container>",
            "OPS/book.opf": f'<package xmlns="http://www.idpf.org/2007/opf" version="{version}" unique-identifier="i">'
            '<metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Earth</dc:title>'
            '<dc:identifier id="i">earth</dc:identifier><dc:language>en</dc:language></metadata>'
            f'<manifest>{items}</manifest><spine toc="ncx">{spine}</spine></package>',
            "OPS/toc.ncx": '<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/" version="2005-1"><head>'
            '<meta name="dtb:uid" content="earth"/></head><docTitle><text>Earth</text></docTitle>'
            f"<navMap>{points}</navMap></ncx>",
            **{f"OPS/text/c{n}.xhtml": page(body) for n, body in zip(numbers, chapters, strict=True)},
            **(extra or {}),
        }
    )


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def read_file(folder, name, data, encoding=""):
    """The manuscript in a file, and its blocks as (kind, plain text)."""
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    with open_books(folder / name, encoding=encoding) as [book]:
        return book, [(block.kind, plain(block.html)) for block in book.blocks]
