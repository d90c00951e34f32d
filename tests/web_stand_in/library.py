"""The pictures that the stand-in holds, the articles that show them, and a search over their captions."""

import csv
import io
import math
import re
import uuid
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from PIL import Image

# An assumption: 450 kB at 1280 by 960, as in the gathering's estimate.
BYTES_PER_PIXEL = 450_000 / (1280 * 960)
# Of 101 pictures in recorded articles, 45 were no wider than 1280.
ORIGINAL_WIDTHS = (448, 640, 800, 1280, 1600, 2048, 3000, 4000, 4608)
MOST_PICTURES_IN_AN_ARTICLE = 12


@dataclass
class Picture:
    name: str  # on Commons, without "File:"
    data: bytes
    captions: dict  # by language
    width: int = 2000  # that its original is said to have
    metadata: dict = field(default_factory=dict)  # more fields of extmetadata, such as NonFree
    mature: bool = False
    url: str = ""  # where Openverse says that it is, if not on the stand-in

    @property
    def height(self):
        pixels = Image.open(io.BytesIO(self.data))
        return round(self.width * pixels.height / pixels.width)

    @property
    def identifier(self):
        return str(uuid.uuid5(uuid.NAMESPACE_URL, self.name))

    def at_width(self, width):
        """A JPEG, padded to the size that a photograph of this width has."""
        pixels = Image.open(io.BytesIO(self.data)).convert("RGB")
        height = max(1, round(width * pixels.height / pixels.width))
        output = io.BytesIO()
        pixels.resize((width, height)).save(output, "JPEG", quality=90)
        return output.getvalue().ljust(round(width * height * BYTES_PER_PIXEL), b"\0")


def pictures_in(folder, tables=None):
    """A benchmark's pictures. `tables` names, for each language, a table with `file`, `caption` and maybe `source`."""
    pictures = {}
    names = set()
    for language, table in (tables or {"en": "bank-described.csv"}).items():
        with Path(folder, table).open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        for row in rows:
            path = Path(folder, row["file"])
            if path not in pictures:
                name = unquote(row.get("source", "").partition("File:")[2]).replace("_", " ")
                if not name or name in names:
                    name = path.name
                names.add(name)
                width = ORIGINAL_WIDTHS[zlib.crc32(name.encode()) % len(ORIGINAL_WIDTHS)]
                pictures[path] = Picture(name, path.read_bytes(), {}, width)
            pictures[path].captions[language] = row["caption"]
    return list(pictures.values())


def terms(text):
    return [word.removesuffix("s") for word in re.findall(r"[^\W_]+", text.lower())]


class Index:
    """BM25 over texts, given by their keys."""

    def __init__(self, texts):
        self.counts = {key: Counter(terms(text)) for key, text in texts.items()}
        self.holders = defaultdict(list)
        for key, counts in self.counts.items():
            for term in counts:
                self.holders[term].append(key)
        self.mean_length = sum(counts.total() for counts in self.counts.values()) / max(1, len(texts))

    def search(self, words, needs_all):
        wanted = sorted(set(terms(words)))
        scores = Counter()
        for term in wanted:
            holders = self.holders.get(term, [])
            rarity = math.log(1 + (len(self.counts) - len(holders) + 0.5) / (len(holders) + 0.5))
            for key in holders:
                count = self.counts[key][term]
                length = self.counts[key].total() / self.mean_length
                scores[key] += rarity * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length))
        ranked = [key for key, _ in scores.most_common()]
        if needs_all:
            return [key for key in ranked if self.counts[key].keys() >= set(wanted)]
        return ranked


class Encyclopedia:
    """One language's articles. A long word that a few captions share is an article, and shows their pictures."""

    def __init__(self, pictures, language):
        self.language = language
        captioned = [picture for picture in pictures if picture.captions.get(language)]
        by_term = defaultdict(list)
        spellings = {}
        for picture in captioned:
            words = re.findall(r"[^\W\d_]{5,}", picture.captions[language].lower())
            for term, word in dict(zip(terms(" ".join(words)), words, strict=True)).items():
                spellings.setdefault(term, word.capitalize())
                by_term[term].append(picture)
        self.articles = {}
        shown = set()
        for term, group in by_term.items():
            if 2 <= len(group) <= MOST_PICTURES_IN_AN_ARTICLE:
                self.articles[spellings[term]] = group
                shown.update(picture.name for picture in group)
        for picture in captioned:
            if picture.name not in shown:
                self.articles.setdefault(Path(picture.name).stem, []).append(picture)
        self.index = Index({title: self._searched_text(title) for title in self.articles})

    def search(self, words):
        """Any word counts, since a real article has far more words than its captions. Titles that match lead."""
        titles = self.index.search(words, needs_all=False)
        return sorted(titles, key=lambda title: not set(terms(title)) <= set(terms(words)))

    def counterpart(self, title, other):
        """The title of the article in `other` whose pictures are most like this one's, or None."""
        own = {picture.name for picture in self.articles[title]}
        likeness = {}
        for other_title, pictures in other.articles.items():
            theirs = {picture.name for picture in pictures}
            if own & theirs:
                likeness[other_title] = len(own & theirs) / len(own | theirs)
        return max(likeness, key=likeness.get, default=None)

    def _searched_text(self, title):
        captions = [picture.captions[self.language] for picture in self.articles[title]]
        return " ".join([title, *captions])
