"""The text in the figures of the alignment benchmarks. The data folder keeps it for the next run."""

import benchmarks.openstax_books  # noqa: F401  Starts Django.

# isort: split
from enrich_site.progress import TerminalProgress
from retrieval.models.books import Figure
from retrieval.picture_text.reading import read_pictures


def read_figures(sections):
    """Read the text in these sections' figures, unless it is stored."""
    figures = Figure.objects.filter(subsection__section__in=sections)
    read_pictures(sorted(set(figures.values_list("entry__image", flat=True))), TerminalProgress())
