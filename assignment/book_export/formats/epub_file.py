"""Adding to an author's EPUB. Importing this module imports lxml."""

import posixpath
from html import escape
from pathlib import Path

from django.utils.encoding import iri_to_uri

from assignment.book_export.archives import Content, added_to, unused_name, write_zip
from assignment.book_export.credits import Credit
from assignment.book_export.edition import Edition, Insertion
from assignment.book_export.formats.epub_places import insert_at, is_free_paragraph
from assignment.book_export.sequence import Anchor, Wrap, origin_in_file
from assignment.book_export.splice import Splice
from assignment.book_export.xhtml import CLEARING, credits_html, figure_html, render_file
from enrich_site.progress import Progress
from retrieval.bank.files import MEDIA_TYPES
from retrieval.readers.epub import XHTML, EpubPackage, elements
from retrieval.readers.markup import Element


class EpubFile:
    """An EPUB that is being added to."""

    def __init__(self, data: bytes, name: str, direction: str) -> None:
        self._direction = direction
        self._package = EpubPackage(data, name)
        self._home = posixpath.dirname(self._package.path)
        self._picture_folder = posixpath.join(self._home, "enrich-pictures")
        self._is_epub_2 = self._package.root.get("version", "").startswith("2")
        self._new_files: dict[str, Content] = {}
        self._splices = {self._package.path: Splice(self._package.read(self._package.path), self._package.root)}

    def is_paragraph(self, origin: str) -> bool:
        """Whether a figure may stand before the element at this origin, and its text flow around that."""
        return is_free_paragraph(self._element(origin))

    def insert(self, anchors: list[Anchor], wraps: list[Wrap]) -> None:
        """Where several additions meet, they stand in the order in which they were made."""
        for wrap in wraps:
            last = origin_in_file(wrap.paragraphs[-1])
            self._splice(_page_of(last)).after(self._element(last), CLEARING)
        for anchor in anchors:
            name = _page_of(anchor.origin or anchor.next_origin)
            insert_at(self._splice(name), anchor, self._figures(anchor.pictures, name))
        for wrap in wraps:
            first = origin_in_file(wrap.paragraphs[0])
            name = _page_of(first)
            self._splice(name).before(self._element(first), self._figures([wrap.picture], name))

    def add_pictures(self, pictures: list[Insertion]) -> None:
        """Add the files that the figures show."""
        for picture in pictures:
            name = f"{self._picture_folder}/{picture.file}"
            if name not in self._new_files and not self._package.source.find(name):
                self._add_file(name, picture.read, MEDIA_TYPES[picture.image.extension])

    def add_credits(self, edition: Edition, lines: list[Credit]) -> None:
        """Add a last page, and list it in the tables of contents."""
        credits = unused_name(posixpath.join(self._home, "enrich-credits.xhtml"), self._package.source)
        body = credits_html(edition.credits_title, lines)
        page = render_file("page.xhtml", edition, body=body, direction=self._direction, old=self._is_epub_2)
        self._add_file(credits, page, XHTML)
        self._add_to_package("spine", "itemref", f'idref="{posixpath.basename(credits)}"')
        for name in self._package.tables_of_contents():
            href = escape(iri_to_uri(_link(credits, from_file=name)))
            _list_credits(self._splice(name), href, escape(edition.credits_title))

    def save(self, edition: Edition, path: Path, progress: Progress) -> None:
        files = dict(self._new_files)
        for name, splice in self._splices.items():
            files[name] = splice.result()
        write_zip(path, added_to(self._package.source, files, edition.cleaned), progress)

    def _figures(self, pictures: list[Insertion], page: str) -> str:
        tags = ("div", "p") if self._is_epub_2 else ("figure", "figcaption")
        folder = _link(self._picture_folder, from_file=page)
        return "".join(figure_html(picture, folder, self._direction, tags) for picture in pictures)

    def _element(self, origin: str) -> Element:
        page, _, number = origin.rpartition("#")
        return list(elements(self._splice(page).root))[int(number)]

    def _splice(self, name: str) -> Splice:
        if name not in self._splices:
            self._splices[name] = Splice(self._package.read(name), self._package.parse(name))
        return self._splices[name]

    def _add_file(self, name: str, content: Content, media_type: str) -> None:
        self._new_files[name] = content
        href = _link(name, from_file=self._package.path)
        self._add_to_package(
            "manifest", "item", f'id="{posixpath.basename(name)}" href="{href}" media-type="{media_type}"'
        )

    def _add_to_package(self, parent_tag: str, tag: str, attributes: str) -> None:
        parent = next(self._package.root.iter(f"{{*}}{parent_tag}"))
        prefix = f"{parent.prefix}:" if parent.prefix else ""
        self._splice(self._package.path).append(parent, f"<{prefix}{tag} {attributes}/>")


def _page_of(origin: str) -> str:
    return origin.rpartition("#")[0]


def _link(target: str, from_file: str) -> str:
    return posixpath.relpath(f"/{target}", posixpath.dirname(f"/{from_file}"))


def _list_credits(contents: Splice, href: str, title: str) -> None:
    """Add the credits to a table of contents, in the form of EPUB 3 or of EPUB 2."""
    lists = contents.root.xpath("//*[local-name()='nav'][@*[local-name()='type'] = 'toc']/*[local-name()='ol']")
    maps = contents.root.xpath("//*[name()='navMap']")
    if lists:
        contents.append(lists[0], f'<li><a href="{href}">{title}</a></li>')
    elif maps:
        orders = [int(order) for order in contents.root.xpath("//@playOrder") if order.isdecimal()]
        order = f' playOrder="{max(orders) + 1}"' if orders else ""
        label = f'<navLabel><text>{title}</text></navLabel><content src="{href}"/>'
        contents.append(maps[0], f'<navPoint id="{posixpath.basename(href)}"{order}>{label}</navPoint>')
