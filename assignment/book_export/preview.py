"""Pictures of an exported PDF's pages, kept beside it."""

import io
from contextlib import closing
from pathlib import PurePosixPath

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from enrich_site.progress import Progress
from enrich_site.uploads import FOLDER, local_copy

MOST_PAGES = 40
WIDTH_PIXELS = 1000


def page_path(token: str, number: int) -> str:
    """Where a page is stored, counted from 1. `token` names the export's folder."""
    return f"{FOLDER}/{token}/exported-page-{number}.webp"


def store_preview(pdf: PurePosixPath, progress: Progress) -> int:
    """Draw the first pages of a stored PDF. Returns how many pages it has in all."""
    import pypdfium2 as pdfium

    with local_copy(str(pdf)) as path, closing(pdfium.PdfDocument(path)) as document:
        for index in progress.track(range(min(len(document), MOST_PAGES)), "Drawing the pages"):
            with closing(document[index]) as page:
                pixels = page.render(scale=WIDTH_PIXELS / page.get_width()).to_pil()
                output = io.BytesIO()
                pixels.save(output, "WEBP", quality=85, method=0)
            default_storage.save(page_path(pdf.parent.name, index + 1), ContentFile(output.getvalue()))
        return len(document)
