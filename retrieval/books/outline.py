"""Cutting a manuscript's blocks into sections, subsections and paragraphs."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from django.utils.text import slugify

from enrich_site.progress import SILENT, Progress
from retrieval.readers.structure import CHAPTER, LONGEST_TITLE, Block, Levels, Manuscript
from retrieval.text.plain import FigureCitation, analyse, one_line
from retrieval.text.references import LABEL, NOTE_MARK, mark_written, series

# Below this many words under each second-level heading, three levels would cut too finely.
SECTION_WORDS = 400
# A book with no heading is cut by length.
PART_WORDS, PARTS_IN_SECTION = 600, 6


@dataclass(slots=True)
class OutlineParagraph:
    block: int
    kind: str
    html: str
    text: str
    sentences: list[tuple[int, int]]
    citations: list[FigureCitation]


@dataclass
class OutlineSubsection:
    key: str
    title: str
    given_concepts: list[str] | None = None
    concepts: list[str] = field(default_factory=list)
    paragraphs: list[OutlineParagraph] = field(default_factory=list)
    figures: list[tuple[int, Block]] = field(default_factory=list)  # With paragraphs before it.

    @property
    def text(self) -> str:
        return "\n".join(paragraph.text for paragraph in self.paragraphs)


@dataclass
class OutlineSection:
    key: str
    number: str
    chapter: str
    title: str
    key_terms: list[str]
    subsections: list[OutlineSubsection]


def guess_levels(blocks: list[Block]) -> Levels:
    headings = list(_headings_over_text(blocks))
    counts = Counter(block.level for block in headings)
    levels = sorted(counts)
    first = next((block for block in blocks if block.kind == "heading"), None)
    if len(levels) > 1 and counts[levels[0]] == 1 and headings[0].level == levels[0] and headings[0] is first:
        del levels[0]  # The book's title.
    if len(levels) > 2:
        words = sum(block.html.count(" ") for block in blocks if block.teaching)
        top = (one_line(block.html) for block in headings if block.level == levels[0])
        if any(map(CHAPTER.match, top)) or words / counts[levels[1]] >= SECTION_WORDS:
            return Levels(*levels[:3])
    return Levels(0, levels[0] if levels else 1, levels[1] if len(levels) > 1 else 0)


def _headings_over_text(blocks: list[Block]) -> Iterator[Block]:
    """A subtitle, or an author's name in large type, heads nothing."""
    waiting: list[Block] = []
    for block in blocks:
        if block.kind == "heading":
            waiting = [each for each in waiting if each.level < block.level] + [block] * block.teaching
        elif block.teaching:
            yield from waiting
            waiting = []


def cut(book: Manuscript, levels: Levels, progress: Progress = SILENT) -> list[OutlineSection]:
    """Text before a part's first heading is a part of its own. Parts without text are left out."""
    labelled = _key_figures(book.blocks)
    chapter, minor = "", ""
    sections = [_section(Block("heading"), book.title, chapter)]
    for index, block in enumerate(progress.track(book.blocks, "Finding sentences")):
        subsection = sections[-1].subsections[-1]
        if not block.teaching:
            minor = minor if block.kind == "figure" else ""
        elif block.kind == "figure":
            subsection.figures.append((len(subsection.paragraphs), block))
        elif block.kind != "heading":
            html = NOTE_MARK.sub("", minor + block.html)
            html = mark_written(html, partial(_nearest, labelled, index))
            text, sentences, citations = analyse(html, book.language or "en")
            if text:
                paragraph = OutlineParagraph(index, block.kind, html, text, sentences, citations)
                subsection.paragraphs.append(paragraph)
            minor = ""
        elif block.level > max(levels):
            # It joins the next paragraph, so that no picture is ever put between the two.
            minor += f"<h4>{block.html}</h4>"
        else:
            title, minor = one_line(block.html)[:LONGEST_TITLE], ""
            chapter = title if block.level <= levels.chapter else chapter
            if block.level <= levels.section:
                sections.append(_section(block, title, chapter))
            else:
                title = title or sections[-1].title
                sections[-1].subsections.append(OutlineSubsection(block.key, title, block.concepts))
    if not book.levels and not any(block.kind == "heading" for block in book.blocks):
        sections = list(_cut_by_length(sections[0]))
    sections = _with_text(sections)
    _give_keys(sections)
    return sections


def _section(heading: Block, title: str, chapter: str) -> OutlineSection:
    lead = OutlineSubsection(heading.key, title)
    return OutlineSection(heading.key, heading.number, chapter, title, heading.key_terms or [], [lead])


def _key_figures(blocks: list[Block]) -> dict[str, list[tuple[int, str]]]:
    """The places and keys of the figures by their printed number, which may start again in each chapter."""
    labelled: dict[str, list[tuple[int, str]]] = {}
    for index, block in enumerate(blocks):
        if block.kind == "figure" and (label := LABEL.match(block.number)):
            same = labelled.setdefault(series(label[0]) + label[1], [])
            is_panel = same and same[-1][0] == index - 1
            block.key = block.key or (same[-1][1] if is_panel else f"figure-{index}")
            same.append((index, block.key))
    return labelled


def _nearest(labelled: dict[str, list[tuple[int, str]]], index: int, number: str) -> str:
    after = bisect(same := labelled.get(number, []), (index, ""))
    return min(same[max(0, after - 1) : after + 1], key=lambda each: abs(each[0] - index), default=(0, ""))[1]


def _cut_by_length(whole: OutlineSection) -> Iterator[OutlineSection]:
    lead = whole.subsections[0]
    if len(lead.text.split()) < 2 * PART_WORDS:
        yield whole
        return
    parts: list[OutlineSubsection] = []
    figures, words = lead.figures[::-1], PART_WORDS
    for seen, paragraph in enumerate(lead.paragraphs, 1):
        if words >= PART_WORDS:
            parts.append(OutlineSubsection("", f"Part {len(parts) + 1}"))
            words = 0
        words += len(paragraph.text.split())
        parts[-1].paragraphs.append(paragraph)
        while figures and figures[-1][0] <= seen:
            place, block = figures.pop()
            parts[-1].figures.append((len(parts[-1].paragraphs) - seen + place, block))
    for number, start in enumerate(range(0, len(parts), PARTS_IN_SECTION), 1):
        yield OutlineSection("", "", "", f"Section {number}", [], parts[start : start + PARTS_IN_SECTION])


def _with_text(sections: list[OutlineSection]) -> list[OutlineSection]:
    """Drop empty parts. Their figures go to the next text, or to the last."""
    waiting: list[Block] = []
    last = None
    for section in sections:
        for subsection in section.subsections:
            if subsection.paragraphs or subsection.given_concepts is not None:
                subsection.figures[:0] = [(0, block) for block in waiting]
                waiting, last = [], subsection
            else:
                waiting += [block for _, block in subsection.figures]
        section.subsections = [
            each for each in section.subsections if each.paragraphs or each.given_concepts is not None
        ]
        if section.subsections and last:
            last.figures += [(len(last.paragraphs), block) for block in waiting]
            waiting = []
    if last:
        last.figures += [(len(last.paragraphs), block) for block in waiting]
    return [section for section in sections if section.subsections]


def _give_keys(sections: list[OutlineSection]) -> None:
    """Where the source has no ids, titles stand in: unlike positions, they survive a revision."""

    def unique(key: str, used: Counter[str]) -> str:
        used[key] += 1
        return key if used[key] == 1 else unique(f"{key}-{used[key]}", used)

    def slug(title: str) -> str:
        return slugify(title, allow_unicode=True)[:60] or "untitled"

    section_keys: Counter[str] = Counter()
    subsection_keys: Counter[str] = Counter()
    repeated = Counter(section.title for section in sections)
    for section in sections:
        named = section.title if repeated[section.title] == 1 else f"{section.chapter} {section.title}"
        section.key = unique(section.key or slug(named), section_keys)
        for each in section.subsections:
            own = section.key if each.title == section.title else f"{section.key}/{slug(each.title)}"
            each.key = unique(each.key or own, subsection_keys)
