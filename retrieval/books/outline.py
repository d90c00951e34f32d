"""Cutting a manuscript's blocks into sections, subsections and paragraphs."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from django.utils.text import slugify

from enrich_site.batches import batches
from enrich_site.progress import SILENT, Progress
from retrieval.readers.structure import CHAPTER, LONGEST_TITLE, Block, Levels, Manuscript
from retrieval.text.plain import FigureCitation, analyse, one_line
from retrieval.text.references import LABEL, NOTE_MARK, mark_written, series

# Below this many words under each second-level heading, three levels would cut too finely.
SECTION_WORDS = 400
# A book with no heading is cut by length.
PART_WORDS = 600
PARTS_IN_SECTION = 6

# {printed number: [(index of a figure's block, its key)]}. Numbers may start again in each chapter.
FiguresByNumber = dict[str, list[tuple[int, str]]]


@dataclass(slots=True)
class OutlineParagraph:
    block: int  # its index in the manuscript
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

    @property
    def is_empty(self) -> bool:
        return not self.paragraphs and self.given_concepts is None

    def add_figures(self, blocks: list[Block]) -> None:
        """Put figures after the paragraphs that it has so far."""
        self.figures += [(len(self.paragraphs), block) for block in blocks]


@dataclass
class OutlineSection:
    key: str
    number: str
    chapter: str
    title: str
    key_terms: list[str]
    subsections: list[OutlineSubsection]


def guess_levels(blocks: list[Block]) -> Levels:
    """Which heading levels most likely open chapters, sections and subsections."""
    headings = list(_headings_over_text(blocks))
    counts = Counter(heading.level for heading in headings)
    levels = sorted(counts)
    if len(levels) > 1 and counts[levels[0]] == 1:
        first_heading = next(block for block in blocks if block.kind == "heading")
        if first_heading is headings[0] and first_heading.level == levels[0]:
            del levels[0]  # The book's title.
    if len(levels) > 2:
        top_titles = [one_line(heading.html) for heading in headings if heading.level == levels[0]]
        names_chapters = any(CHAPTER.match(title) for title in top_titles)
        words = sum(block.html.count(" ") for block in blocks if block.teaching)
        if names_chapters or words / counts[levels[1]] >= SECTION_WORDS:
            return Levels(*levels[:3])
    section_level = levels[0] if levels else 1
    subsection_level = levels[1] if len(levels) > 1 else 0
    return Levels(0, section_level, subsection_level)


def _headings_over_text(blocks: list[Block]) -> Iterator[Block]:
    """The headings that have teaching text under them, unlike a subtitle or an author's name in large type."""
    waiting: list[Block] = []
    for block in blocks:
        if block.kind == "heading":
            waiting = [heading for heading in waiting if heading.level < block.level]
            if block.teaching:
                waiting.append(block)
        elif block.teaching:
            yield from waiting
            waiting = []


def cut(book: Manuscript, levels: Levels, progress: Progress = SILENT) -> list[OutlineSection]:
    """The book's sections. Text before a part's first heading is a part of its own. Parts without text are left out."""
    sections = _cut_at_headings(book, levels, progress)
    if not book.levels and not any(block.kind == "heading" for block in book.blocks):
        sections = _cut_by_length(sections[0])
    sections = _without_empty_parts(sections)
    _give_keys(sections)
    return sections


def _cut_at_headings(book: Manuscript, levels: Levels, progress: Progress) -> list[OutlineSection]:
    figures_by_number = _key_figures(book.blocks)
    chapter = ""
    minor_headings = ""  # They join the next paragraph, so that no picture is ever put between the two.
    sections = [_new_section(Block("heading"), book.title, chapter)]
    for index, block in enumerate(progress.track(book.blocks, "Finding sentences")):
        section = sections[-1]
        subsection = section.subsections[-1]
        if block.kind == "figure":
            if block.teaching:
                subsection.add_figures([block])
            continue
        if block.teaching and block.kind == "heading" and block.level > max(levels):
            minor_headings += f"<h4>{block.html}</h4>"
            continue
        if block.teaching and block.kind == "heading":
            title = one_line(block.html)[:LONGEST_TITLE]
            if block.level <= levels.chapter:
                chapter = title
            if block.level <= levels.section:
                sections.append(_new_section(block, title, chapter))
            else:
                section.subsections.append(OutlineSubsection(block.key, title or section.title, block.concepts))
        elif block.teaching:
            html = NOTE_MARK.sub("", minor_headings + block.html)
            html = mark_written(html, partial(_nearest_figure, figures_by_number, index))
            text, sentences, citations = analyse(html, book.language or "en")
            if text:
                subsection.paragraphs.append(OutlineParagraph(index, block.kind, html, text, sentences, citations))
        minor_headings = ""
    return sections


def _new_section(heading: Block, title: str, chapter: str) -> OutlineSection:
    lead = OutlineSubsection(heading.key, title)
    return OutlineSection(heading.key, heading.number, chapter, title, heading.key_terms or [], [lead])


def _key_figures(blocks: list[Block]) -> FiguresByNumber:
    """Give each numbered figure a key, if it has none. The panels of one figure share theirs."""
    figures_by_number: FiguresByNumber = {}
    for index, block in enumerate(blocks):
        label = LABEL.match(block.number) if block.kind == "figure" else None
        if not label:
            continue
        same_number = figures_by_number.setdefault(series(label[0]) + label[1], [])
        if not block.key:
            is_next_panel = same_number and same_number[-1][0] == index - 1
            block.key = same_number[-1][1] if is_next_panel else f"figure-{index}"
        same_number.append((index, block.key))
    return figures_by_number


def _nearest_figure(figures_by_number: FiguresByNumber, index: int, number: str) -> str:
    """The key of the figure with this number that is nearest to block `index`, or "" if there is none."""
    figures = figures_by_number.get(number)
    if not figures:
        return ""
    after = bisect(figures, (index, ""))
    neighbours = figures[max(0, after - 1) : after + 1]
    _, key = min(neighbours, key=lambda figure: abs(figure[0] - index))
    return key


def _cut_by_length(whole: OutlineSection) -> list[OutlineSection]:
    lead = whole.subsections[0]
    if len(lead.text.split()) < 2 * PART_WORDS:
        return [whole]
    figures_by_place: dict[int, list[Block]] = {}
    for place, block in lead.figures:
        figures_by_place.setdefault(place, []).append(block)

    parts = [OutlineSubsection("", "Part 1")]
    parts[0].add_figures(figures_by_place.get(0, []))
    words = 0
    for place, paragraph in enumerate(lead.paragraphs, 1):
        if words >= PART_WORDS:
            parts.append(OutlineSubsection("", f"Part {len(parts) + 1}"))
            words = 0
        words += len(paragraph.text.split())
        parts[-1].paragraphs.append(paragraph)
        parts[-1].add_figures(figures_by_place.get(place, []))

    sections = []
    for number, subsections in enumerate(batches(parts, PARTS_IN_SECTION), 1):
        title = f"Section {number}"
        sections.append(
            OutlineSection(key="", number="", chapter="", title=title, key_terms=[], subsections=subsections)
        )
    return sections


def _without_empty_parts(sections: list[OutlineSection]) -> list[OutlineSection]:
    """The figures of an empty part go to the next text, or at the end of a section to its last."""
    waiting: list[Block] = []
    for section in sections:
        for subsection in section.subsections:
            if subsection.is_empty:
                waiting += [block for _, block in subsection.figures]
            else:
                subsection.figures = [(0, block) for block in waiting] + subsection.figures
                waiting = []
        section.subsections = [subsection for subsection in section.subsections if not subsection.is_empty]
        if section.subsections:
            section.subsections[-1].add_figures(waiting)
            waiting = []
    kept = [section for section in sections if section.subsections]
    if kept:
        kept[-1].subsections[-1].add_figures(waiting)
    return kept


def _give_keys(sections: list[OutlineSection]) -> None:
    """Where the source has no ids, titles stand in: unlike positions, they survive a revision."""
    section_keys: Counter[str] = Counter()
    subsection_keys: Counter[str] = Counter()
    title_counts = Counter(section.title for section in sections)
    for section in sections:
        name = section.title if title_counts[section.title] == 1 else f"{section.chapter} {section.title}"
        section.key = _unique(section.key or _slug(name), section_keys)
        for subsection in section.subsections:
            is_lead = subsection.title == section.title
            by_title = section.key if is_lead else f"{section.key}/{_slug(subsection.title)}"
            subsection.key = _unique(subsection.key or by_title, subsection_keys)


def _unique(key: str, used: Counter[str]) -> str:
    used[key] += 1
    return key if used[key] == 1 else _unique(f"{key}-{used[key]}", used)


def _slug(title: str) -> str:
    return slugify(title, allow_unicode=True)[:60] or "untitled"
