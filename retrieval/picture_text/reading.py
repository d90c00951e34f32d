"""Reading stored pictures and saving their text, in this process."""

import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from enrich_site.batches import batches
from enrich_site.failures import UNAVAILABLE, explain
from enrich_site.progress import Progress
from retrieval.models.images import SIZES, Image
from retrieval.picture_text.store import Line, save_lines
from retrieval.pixels.files import open_pixels

logger = logging.getLogger(__name__)

MOST_THREADS = 8
PICTURES_PER_SAVE = 64


@dataclass
class ReadingReport:
    read: int = 0
    with_text: int = 0
    unreadable: int = 0

    @property
    def summary(self) -> str:
        words = f"{self.read:,} read, {self.with_text:,} of them with text"
        if self.unreadable:
            words += f"; {self.unreadable:,} could not be read"
        return words

    def count(self, lines: list[Line] | None) -> None:
        if lines is None:
            self.unreadable += 1
            return
        self.read += 1
        if lines:
            self.with_text += 1


def lines_in(image: Image) -> list[Line] | None:
    """The picture's lines, or None if its file is missing or damaged. Uses no database, so threads may call it."""
    from retrieval.picture_text import reader  # Loads OpenCV and ONNX Runtime.

    reader.load_engine()
    try:
        return reader.read_lines(open_pixels(image, SIZES["display"]))
    except MemoryError:
        raise
    except Exception as error:
        failure = explain(error)
        if failure and failure.status == UNAVAILABLE:
            raise  # The storage is away, which is no fault of this picture.
        logger.warning("The text in picture %s cannot be read: %s", image, error)
        return None


def read_pictures(hashes: Sequence[str], progress: Progress) -> ReadingReport:
    """Read these pictures on all cores, but for those that a job reads meanwhile. An interruption loses nothing."""
    report = ReadingReport()
    progress.start("Reading the text in pictures", len(hashes))
    with ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1)) as pool:
        for chunk in batches(hashes, PICTURES_PER_SAVE):
            images = list(Image.objects.filter(pk__in=chunk).exclude(picture_text__unreadable=False))
            progress.advance(len(chunk) - len(images))
            finished = {}
            try:
                for image, lines in zip(images, pool.map(lines_in, images), strict=True):
                    finished[image.pk] = lines
                    report.count(lines)
                    progress.advance()
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                raise
            finally:
                save_lines(finished)
    return report
