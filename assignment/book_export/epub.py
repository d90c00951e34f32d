"""EPUB, written from scratch or as the author's own file with pictures added."""

import posixpath
import uuid
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any

from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.encoding import iri_to_uri

from assignment.book_export.archives import Content, Splice, added_to, unused, write_zip
from assignment.book_export.edition import CREDITS_TITLE, Edition, Illustration
from assignment.book_export.xhtml import credits_html, figure_html, part_html
from enrich_site.progress import Progress
from retrieval.bank.files import MEDIA_TYPES
from retrieval.books.structure import Block
from retrieval.books.text import one_line
from retrieval.readers.blocks import HEADINGS
from retrieval.readers.epub import XHTML, Package, elements
from retrieval.readers.markup import Element

PARTS_IN_FILE = 500  # E-readers are slow to open longer files.
_CLOSED = {*HEADINGS, "p", "ul", "ol", "dl", "table", "pre", "blockquote", "figure", "hgroup", "header", "address"}


def write_epub(edition: Edition, path: Path, progress: Progress) -> None:
    book, parts = edition.book, list(edition.parts())
    levels = sorted({part.level for part in parts if isinstance(part, Block) and part.kind == "heading"})
    pages: list[list[str]] = [[]]
    contents: list[dict[str, Any]] = []
    above: list[tuple[int, list[dict[str, Any]]]] = [(0, contents)]
    has_text = False
    for at, part in enumerate(parts):
        level = part.level if isinstance(part, Block) else 0
        if (level in levels[:2] and has_text) or len(pages[-1]) >= PARTS_IN_FILE:
            pages.append([])
            has_text = False
        has_text = has_text or not level
        pages[-1].append(part_html(part, "pictures", f"part-{at}"))
        if isinstance(part, Block) and level in levels[:3] and (title := one_line(part.html)):
            above = [each for each in above if each[0] < level]
            below: list[dict[str, Any]] = []
            above[-1][1].append({"title": title, "href": f"text-{len(pages)}.xhtml#part-{at}", "below": below})
            above.append((level, below))
    if credited := edition.credited():
        pages.append([credits_html(credited)])
        contents.append({"title": CREDITS_TITLE, "href": f"text-{len(pages)}.xhtml"})
    bodies = {f"text-{number}.xhtml": "\n".join(page) for number, page in enumerate(pages, 1)}
    pictures = {part.file: part for part in parts if isinstance(part, Illustration)}
    package = {
        "identifier": uuid.uuid5(uuid.NAMESPACE_OID, f"{book.slug} {book.digest}"),
        "modified": timezone.now().strftime("%Y-%m-%dT%H:%M:%SZ"),
        "pages": [(name, "<math" in body) for name, body in bodies.items()],
        "pictures": [(name, MEDIA_TYPES[each.image.extension]) for name, each in pictures.items()],
    }
    files: dict[str, Content] = {
        "mimetype": b"application/epub+zip",
        "META-INF/container.xml": _render("container.xml", edition),
        "EPUB/package.opf": _render("package.opf", edition, **package),
        "EPUB/style.css": _render("style.css", edition),
        "EPUB/nav.xhtml": _render("page.xhtml", edition, contents=contents, styled=True),
    }
    files |= {f"EPUB/{name}": _render("page.xhtml", edition, body=body, styled=True) for name, body in bodies.items()}
    files |= {f"EPUB/pictures/{name}": each.read for name, each in pictures.items()}
    write_zip(path, files, progress)


def insert_into_epub(edition: Edition, original: bytes, path: Path, progress: Progress) -> None:
    package = Package(original, path.name)
    home = posixpath.dirname(package.path)
    folder = posixpath.join(home, "enrich-pictures")
    old = package.root.get("version", "").startswith("2")  # EPUB 2 has no <figure>.
    splices = {package.path: Splice(package.read(package.path), package.root)}

    def splice(name: str) -> Splice:
        if name not in splices:
            splices[name] = Splice(package.read(name), package.parse(name))
        return splices[name]

    def link(target: str, from_file: str) -> str:
        return posixpath.relpath(f"/{target}", posixpath.dirname(f"/{from_file}"))

    for origin, pictures in edition.by_origin().items():
        name, _, number = origin.rpartition("#")
        element = next(islice(elements(splice(name).root), int(number), None))
        element = [element, *element.iterancestors("{*}figure", "{*}hgroup", "{*}header")][-1]
        tags = ("div", "p") if old else ("figure", "figcaption")
        figures = "".join(figure_html(picture, link(folder, name), tags) for picture in pictures)
        (splice(name).after if element.tag.rpartition("}")[2] in _CLOSED else splice(name).append)(element, figures)

    files: dict[str, Content] = {f"{folder}/{each.file}": each.read for each in edition.insertions}
    files = {name: content for name, content in files.items() if not package.source.find(name)}
    if edition.insertions:
        credits = unused(posixpath.join(home, "enrich-credits.xhtml"), package.source)
        files[credits] = _render("page.xhtml", edition, body=credits_html(edition.insertions), old=old)
        manifest, spine = (next(package.root.iter(f"{{*}}{tag}")) for tag in ("manifest", "spine"))
        prefix = f"{manifest.prefix}:" if manifest.prefix else ""
        for name in files:
            kind = XHTML if name == credits else MEDIA_TYPES[name.rpartition(".")[2]]
            item = f'id="{posixpath.basename(name)}" href="{link(name, package.path)}" media-type="{kind}"'
            splice(package.path).append(manifest, f"<{prefix}item {item}/>")
        splice(package.path).append(spine, f'<{prefix}itemref idref="{posixpath.basename(credits)}"/>')
        for name in package.tables_of_contents():
            _list_credits(splice(name), escape(iri_to_uri(link(credits, name))))
    files |= {name: each.result() for name, each in splices.items()}
    write_zip(path, added_to(package.source, files, edition.cleaned), progress)


def _list_credits(contents: Splice, href: str) -> None:
    def first(path: str) -> Element | None:
        return next(iter(contents.root.xpath(path)), None)

    if (listed := first("//*[local-name()='nav'][@*[local-name()='type'] = 'toc']/*[local-name()='ol']")) is not None:
        contents.append(listed, f'<li><a href="{href}">{CREDITS_TITLE}</a></li>')
    elif (points := first("//*[name()='navMap']")) is not None:
        orders = [int(order) for order in contents.root.xpath("//@playOrder") if order.isdecimal()]
        order = f' playOrder="{max(orders) + 1}"' if orders else ""
        label = f'<navLabel><text>{CREDITS_TITLE}</text></navLabel><content src="{href}"/>'
        contents.append(points, f'<navPoint id="{posixpath.basename(href)}"{order}>{label}</navPoint>')


def _render(template: str, edition: Edition, **context: Any) -> bytes:
    return render_to_string(f"assignment/book_export/{template}", {"book": edition.book, **context}).encode()
