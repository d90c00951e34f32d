"""OpenStax books: a collection file that orders CNXML modules into chapters."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape
from urllib.parse import quote

from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.licences import parse_licence
from retrieval.readers import cnxml_module
from retrieval.readers.blocks import BACK_MATTER, read_blocks
from retrieval.readers.cnxml_labels import LinkTarget, word_for
from retrieval.readers.markup import Element, classes, drop_namespaces, parse_xml, remove, words
from retrieval.readers.omissions import Omissions
from retrieval.readers.structure import Block, Levels, Manuscript
from retrieval.text.plain import one_line, split_credit
from retrieval.text.words import BookWords, words_for

_NUMBERED = ("figure", "table", "example")

LinkTargets = dict[tuple[str, str], LinkTarget]  # by a module's key, and an element's id or ""


@dataclass
class _Module:
    key: str
    root: Element
    chapter: str
    chapter_number: int  # 0 outside any chapter
    number: str = ""

    @property
    def title(self) -> str:
        return words(self.root.find("title"))


def is_collection(name: str) -> bool:
    return name.lower().endswith(".collection.xml") or posixpath.basename(name) == "collection.xml"


def read_cnxml(name: str, read: Callable[[str], bytes], progress: Progress) -> Manuscript:
    """The book of the collection file `name`. `read` gives any file of the folder or zip that it is in."""
    collection = drop_namespaces(parse_xml(read(name), name))
    # A repository has collections/ beside modules/; an older export has everything in one folder.
    folder = posixpath.dirname(name)
    in_repository = posixpath.basename(folder) == "collections"
    root = posixpath.dirname(folder) if in_repository else folder
    modules_folder = "modules/" if in_repository else ""

    def read_within(path: str) -> bytes:
        return read(posixpath.join(root, path))

    listed = list(_listed_modules(collection))
    if not listed:
        raise InputError(f"{name} lists no modules.")
    modules = []
    for key, chapter, chapter_number in progress.track(listed, "Reading modules"):
        path = f"{modules_folder}{key}/index.cnxml"
        tree = drop_namespaces(parse_xml(read_within(path), path))
        if tree.find("content") is None:
            raise InputError(f"{path} is not a CNXML module: it has no <content>.")
        modules.append(_Module(key, tree, chapter, chapter_number))

    lost = Omissions()
    for title in collection.xpath(".//subcollection[.//subcollection]/title"):
        lost.add("title of a unit of chapters", words(title), title)
    language = words(collection.find("metadata/language"))
    book_words = words_for(language, words(modules[len(modules) // 2].root))
    blocks = _book_blocks(modules, modules_folder, book_words, lost, progress)
    slug = words(collection.find("metadata/slug"))
    licence = collection.find("metadata/license")
    book = Manuscript(
        title=words(collection.find("metadata/title")),
        blocks=blocks,
        format="cnxml",
        read_picture=read_within,
        levels=Levels(1, 2, 3),
        slug=slug,
        subject=words(collection.find("metadata/subjectlist/subject")),
        authors=re.sub(r"\s*,\s*", ", ", collection.get("authors", "")),
        licence="" if licence is None else licence.get("url") or words(licence),
        language=language,
        source_url=_source_url(slug, modules[0]),
        lost=lost,
    )
    for block in blocks:
        if block.kind == "figure":
            _credit_figure(block, book)
    return book


def _source_url(slug: str, preface: _Module) -> str:
    """Others write CNXML too, so only a book whose preface names OpenStax is taken to be on its site."""
    if slug and "OpenStax" in words(preface.root):
        return f"https://openstax.org/details/books/{quote(slug)}"
    return ""


def _book_blocks(
    modules: list[_Module], modules_folder: str, book_words: BookWords, lost: Omissions, progress: Progress
) -> list[Block]:
    for module in modules:
        _remove_teachers_notes(module, lost)
    targets = _number(modules, book_words)
    blocks = []
    chapter_number = 0
    for module in progress.track(modules, "Reading text"):
        if module.chapter_number != chapter_number:
            chapter_number = module.chapter_number
            printed = str(chapter_number or "")
            blocks.append(Block("heading", escape(module.chapter, False), level=1, number=printed))
        blocks += _module_blocks(module, f"{modules_folder}{module.key}", targets, book_words, lost)
    return blocks


def _credit_figure(figure: Block, book: Manuscript) -> None:
    """A picture with a credit of its own is not under the book's licence."""
    _, credit = split_credit(one_line(figure.html))
    figure.source = book.title
    if credit:
        stated = parse_licence(credit)
        figure.author = credit
        figure.licence = stated.label if stated.known else ""
    else:
        figure.author = book.authors
        figure.licence = book.licence


def _listed_modules(collection: Element) -> Iterator[tuple[str, str, int]]:
    """Each module with its chapter's title and number. A unit of chapters is not a chapter."""
    chapters: dict[Element, int] = {}
    for module in collection.iter("module"):
        key = module.get("document", "")
        holder = next(module.iterancestors("subcollection"), None)
        if holder is None or holder.find(".//subcollection") is not None:
            yield key, "", 0
        else:
            yield key, words(holder.find("title")), chapters.setdefault(holder, len(chapters) + 1)


def _remove_teachers_notes(module: _Module, lost: Omissions) -> None:
    for note in cnxml_module.teachers_notes(module.root):
        lost.add("note for teachers", module.key, note)
        for _ in note.iter("image"):
            lost.add("picture in a note for teachers", module.key)
        remove(note)


def _number(modules: list[_Module], book_words: BookWords) -> LinkTargets:
    """Number modules, figures, tables and examples as the printed book does."""
    targets = {}
    counts: Counter[tuple[int, str]] = Counter()

    def next_number(chapter: int, kind: str) -> str:
        counts[chapter, kind] += 1
        prefix = f"{chapter}." if chapter else "A"
        return f"{prefix}{counts[chapter, kind]}"

    chapters_begun = set()
    for module in modules:
        chapter = module.chapter_number
        is_introduction = chapter not in chapters_begun and "intro" in module.root.get("class", "")
        chapters_begun.add(chapter)
        if chapter and not is_introduction:
            module.number = next_number(chapter, "module")
        targets[module.key, ""] = LinkTarget("section", title=module.title)
        for element in module.root.iter(*_NUMBERED, "subfigure", "section", "note", "equation", "exercise"):
            kind = element.tag
            element_id = element.get("id", "?")
            if kind == "subfigure":
                figure_id = element.xpath("string(../@id)")
                targets[module.key, element_id] = targets.get((module.key, figure_id), LinkTarget())
                continue
            number = ""
            if kind in _NUMBERED and "unnumbered" not in classes(element):
                number = next_number(chapter, kind)
                element.set("data-number", f"{word_for(kind, book_words)} {number}")
            figure_key = f"{module.key}/{element_id}" if kind == "figure" else ""
            targets[module.key, element_id] = LinkTarget(kind, number, words(element.find("title")), figure_key)
    return targets


def _module_blocks(
    module: _Module, folder: str, targets: LinkTargets, book_words: BookWords, lost: Omissions
) -> list[Block]:
    def find_target(module_key: str, element_id: str) -> LinkTarget:
        return targets.get((module_key or module.key, element_id), LinkTarget())

    heading = Block(
        "heading",
        escape(module.title, False),
        key=module.key,
        number=module.number,
        level=2,
        key_terms=cnxml_module.key_terms(module.root),
    )
    body = cnxml_module.to_html(module.root, module.key, folder, find_target, book_words, lost)
    body.set("lang", book_words.language)
    body.set("data-place", module.key)
    blocks = [heading, *read_blocks(body, lost)]
    if "preface" in classes(module.root) or BACK_MATTER.fullmatch(module.title):
        for block in blocks:
            block.teaching = False
    return blocks
