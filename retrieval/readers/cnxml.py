"""OpenStax books: a collection file that orders CNXML modules into chapters."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from html import escape

from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.licences import parse_licence
from retrieval.readers import cnxml_module
from retrieval.readers.blocks import BACK_MATTER, describe_lost, read_blocks
from retrieval.readers.markup import Element, classes, drop_namespaces, parse_xml, remove, words
from retrieval.readers.structure import Block, Levels, Manuscript
from retrieval.text.plain import one_line, split_credit

_NUMBERED = ("figure", "table", "example")


@dataclass
class _Module:
    key: str
    root: Element
    chapter: str
    chapter_number: int
    number: str = ""


def is_collection(name: str) -> bool:
    return name.lower().endswith(".collection.xml") or posixpath.basename(name) == "collection.xml"


def read_cnxml(name: str, read: Callable[[str], bytes], progress: Progress) -> Manuscript:
    collection = drop_namespaces(parse_xml(read(name), name))
    # A repository has collections/ beside modules/; an older export has everything in one folder.
    folder = posixpath.dirname(name)
    in_repository = posixpath.basename(folder) == "collections"
    root = posixpath.dirname(folder) if in_repository else folder
    home = "modules/" if in_repository else ""

    def read_within(path: str) -> bytes:
        return read(posixpath.join(root, path))

    listed = list(_listed_modules(collection))
    if not listed:
        raise InputError(f"{name} lists no modules.")
    modules = []
    for key, chapter, number in progress.track(listed, "Reading modules"):
        path = f"{home}{key}/index.cnxml"
        tree = drop_namespaces(parse_xml(read_within(path), path))
        if tree.find("content") is None:
            raise InputError(f"{path} is not a CNXML module: it has no <content>.")
        modules.append(_Module(key, tree, chapter, number))

    licence = collection.find("metadata/license")
    book = Manuscript(
        title=words(collection.find("metadata/title")),
        blocks=[],
        format="cnxml",
        read_picture=read_within,
        levels=Levels(1, 2, 3),
        slug=words(collection.find("metadata/slug")),
        subject=words(collection.find("metadata/subjectlist/subject")),
        authors=re.sub(r"\s*,\s*", ", ", collection.get("authors", "")),
        licence="" if licence is None else licence.get("url") or words(licence),
        language=words(collection.find("metadata/language")),
    )
    lost: Counter[str] = Counter()
    names = _number(modules, lost)
    chapter_number = 0
    for module in progress.track(modules, "Reading text"):
        if module.chapter_number != chapter_number:
            chapter_number = module.chapter_number
            printed = str(chapter_number or "")
            book.blocks.append(Block("heading", escape(module.chapter, False), level=1, number=printed))
        book.blocks += _blocks(module, f"{home}{module.key}", names, lost)
    for block in book.blocks:
        if block.kind == "figure":
            # A picture with a credit of its own is not under the book's licence.
            credit = split_credit(one_line(block.html))[1]
            stated = parse_licence(credit)
            block.licence = (stated.label if stated.known else "") if credit else book.licence
            block.author, block.source = credit or book.authors, book.title
    book.notes = describe_lost(lost)
    return book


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


def _number(modules: list[_Module], lost: Counter[str]) -> dict[tuple[str, str], tuple[str, str]]:
    """Number things as the printed book does. Gives what an empty link to each should say."""
    names = {}
    counts: Counter[tuple[int, str]] = Counter()

    def count(chapter: int, kind: str) -> str:
        counts[chapter, kind] += 1
        return f"{chapter or 'A'}{'.' if chapter else ''}{counts[chapter, kind]}"

    for module in modules:
        for note in cnxml_module.teachers_notes(module.root):
            lost.update(["note for teachers", *("picture in a note for teachers" for _ in note.iter("image"))])
            remove(note)
        opens_chapter = count(module.chapter_number, "place").endswith(".1")
        if module.chapter_number and not (opens_chapter and "intro" in module.root.get("class", "")):
            module.number = count(module.chapter_number, "module")
        names[module.key, ""] = words(module.root.find("title")), ""
        for element in module.root.iter(*_NUMBERED, "subfigure", "section", "note", "equation"):
            kind, at = element.tag, element.get("id", "?")
            if kind == "subfigure":
                names[module.key, at] = names.get((module.key, element.xpath("string(../@id)")), ("", ""))
                continue
            if kind in _NUMBERED and "unnumbered" not in classes(element):
                element.set("data-number", f"{kind.title()} {count(module.chapter_number, kind)}")
            name = element.get("data-number") or words(element.find("title")) or f"the {kind}"
            names[module.key, at] = name, f"{module.key}/{at}" if kind == "figure" else ""
    return names


def _describe(names: dict[tuple[str, str], tuple[str, str]], here: str, module: str, target: str) -> tuple[str, str]:
    return names.get((module or here, target), ("this", ""))


def _blocks(
    module: _Module, folder: str, names: dict[tuple[str, str], tuple[str, str]], lost: Counter[str]
) -> list[Block]:
    heading = Block("heading", escape(names[module.key, ""][0], False), key=module.key, level=2)
    heading.number, heading.key_terms = module.number, cnxml_module.key_terms(module.root)
    body = cnxml_module.to_html(module.root, module.key, folder, partial(_describe, names, module.key))
    blocks = [heading, *read_blocks(body, lost)]
    if "preface" in classes(module.root) or BACK_MATTER.fullmatch(names[module.key, ""][0]):
        for block in blocks:
            block.teaching = False
    return blocks
