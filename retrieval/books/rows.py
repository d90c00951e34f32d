"""Writing a book's outline as rows of sections, subsections, paragraphs, figures and citations."""

from collections.abc import Sequence

from django.db.models import Model

from enrich_site.batches import batches
from enrich_site.progress import Progress
from retrieval.books.outline import OutlineSection, OutlineSubsection
from retrieval.models.books import Book, Citation, Figure, Paragraph, Section, Subsection
from retrieval.text.plain import FigureCitation, one_line

ROWS_PER_WRITE = 500


class BookRows:
    """Collects the rows of one revision, and then saves them in short transactions."""

    def __init__(self, book: Book, entry_ids: dict[str, int | None], corrected_concepts: dict[str, list[str]]) -> None:
        """`entry_ids` are by picture name, with None for a skipped one. `corrected_concepts` are by subsection key."""
        self.book = book
        self.entry_ids = entry_ids
        self.corrected_concepts = corrected_concepts
        self.sections: list[Section] = []
        self.subsections: list[Subsection] = []
        self.paragraphs: list[Paragraph] = []
        self.figures: list[Figure] = []
        self._figures_by_key: dict[str, list[Figure]] = {}
        self._cited: list[tuple[Paragraph, FigureCitation]] = []

    def add_section(self, outline: OutlineSection) -> None:
        section = Section(
            book=self.book,
            key=outline.key,
            number=outline.number,
            chapter=outline.chapter,
            title=outline.title,
            position=len(self.sections),
        )
        self.sections.append(section)
        for position, part in enumerate(outline.subsections):
            subsection = Subsection(
                section=section,
                key=part.key,
                title=part.title,
                position=position,
                concepts=self.corrected_concepts.get(part.key, part.concepts),
                concepts_corrected=part.key in self.corrected_concepts,
            )
            self.subsections.append(subsection)
            self._add_paragraphs(subsection, part)
            self._add_figures(subsection, part)

    def save(self, progress: Progress) -> None:
        tables: dict[type[Model], Sequence[Model]] = {
            Section: self.sections,
            Subsection: self.subsections,
            Paragraph: self.paragraphs,
            Figure: self.figures,
            Citation: self._citations(),
        }
        progress.start("Storing text", sum(len(rows) for rows in tables.values()))
        for model, rows in tables.items():
            for batch in batches(rows, ROWS_PER_WRITE):
                model._default_manager.bulk_create(batch)
                progress.advance(len(batch))

    def _add_paragraphs(self, subsection: Subsection, part: OutlineSubsection) -> None:
        for position, outline in enumerate(part.paragraphs):
            paragraph = Paragraph(
                subsection=subsection,
                position=position,
                kind=outline.kind,
                block=outline.block,
                html=outline.html,
                text=outline.text,
                sentences=outline.sentences,
            )
            self.paragraphs.append(paragraph)
            self._cited += [(paragraph, citation) for citation in outline.citations]

    def _add_figures(self, subsection: Subsection, part: OutlineSubsection) -> None:
        for place, block in part.figures:
            entry_id = self.entry_ids[block.picture]
            if entry_id is None:
                continue
            caption = one_line(block.html)
            figure = Figure(subsection=subsection, entry_id=entry_id, place=place, label=block.number, caption=caption)
            self.figures.append(figure)
            self._figures_by_key.setdefault(block.key, []).append(figure)

    def _citations(self) -> list[Citation]:
        """Made last, because a sentence may cite a figure further on."""
        citations = []
        for paragraph, cited in self._cited:
            for figure in self._figures_by_key.get(cited.figure, []):
                citations.append(
                    Citation(paragraph=paragraph, sentence=cited.sentence, figure=figure, bracketed=cited.bracketed)
                )
        return citations
