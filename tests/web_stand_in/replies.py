"""The documented shapes of the services' replies. Each function returns a status, headers and a body."""

import base64
import gzip
import html
import json
import math
import random
from pathlib import Path
from urllib.parse import quote

from tests.factories.wikipedia import figure
from tests.web_stand_in.library import Encyclopedia, Index

WIDTHS = (20, 40, 60, 120, 250, 330, 500, 960, 1280, 1920, 3840)
NOT_FOUND = (404, {}, b'{"detail": "Not found."}')


def as_json(content, status=200):
    return status, {"Content-Type": "application/json", "Content-Encoding": "gzip"}, _packed(json.dumps(content))


def _packed(text):
    return gzip.compress(text.encode(), compresslevel=1)


def _in_address(name):
    return quote(name.replace(" ", "_"))


class Replies:
    def __init__(self, pictures, article_bytes):
        self.url = ""
        self.pictures = {picture.name: picture for picture in pictures}
        self.by_identifier = {picture.identifier: picture for picture in pictures}
        languages = {"en"}
        texts = {}
        for picture in pictures:
            languages.update(picture.captions)
            texts[picture.name] = " ".join([Path(picture.name).stem, *picture.captions.values()])
        self.wikipedias = {language: Encyclopedia(pictures, language) for language in languages}
        self.files = Index(texts)
        # Stands for an article's prose, and packs to about `article_bytes`.
        self.padding = base64.b64encode(random.Random(0).randbytes(article_bytes)).decode()

    def query(self, wiki, given):
        """The Action API of Commons, or of the Wikipedia in the language `wiki`."""
        if (given.get("action"), given.get("format"), given.get("formatversion")) != ("query", "json", "2"):
            return as_json({"error": {"code": "badvalue", "info": "Unrecognized value."}})
        if "titles" in given:
            return self._named_files(wiki, given)
        words = " ".join(word for word in given["gsrsearch"].split() if not word.startswith("filetype:"))
        if wiki == "commons":
            hits = self.files.search(words, needs_all=True) if given.get("gsrnamespace") == "6" else []
        else:
            hits = self.wikipedias[wiki].search(words)
        start = int(given.get("gsroffset", 0))
        end = start + int(given.get("gsrlimit", 10))
        pages = []
        for index, hit in enumerate(hits[start:end], start + 1):
            page = self._file_page(wiki, hit, given) if wiki == "commons" else self._article_page(wiki, hit, given)
            pages.append(page | {"index": index})
        reply = {"batchcomplete": True}
        if end < len(hits):
            reply["continue"] = {"gsroffset": end, "continue": "gsroffset||"}
        if pages:
            reply["query"] = {"pages": sorted(pages, key=lambda page: page["title"])}  # not in the order of rank
        return as_json(reply)

    def _article_page(self, language, title, given):
        page = {"ns": 0, "title": title}
        if language != "en" and given.get("lllang") == "en":
            english = self.wikipedias[language].counterpart(title, self.wikipedias["en"])
            if english:
                page["langlinks"] = [{"lang": "en", "title": english}]
        return page

    def _named_files(self, wiki, given):
        titles = given["titles"].split("|")
        if len(titles) > 50:
            return as_json({"error": {"code": "toomanyvalues", "info": "The limit is 50."}})
        pages = [self._file_page(wiki, title.removeprefix("File:"), given) for title in titles]
        query = {"pages": pages}
        if wiki not in ("commons", "en"):
            query["normalized"] = [{"from": old, "to": page["title"]} for old, page in zip(titles, pages, strict=True)]
        return as_json({"batchcomplete": True, "query": query})

    def _file_page(self, wiki, name, given):
        prefix = "File" if wiki in ("commons", "en") else "Archivo"
        page = {"ns": 6, "title": f"{prefix}:{name}"}
        picture = self.pictures.get(name)
        if picture is None or wiki != "commons":
            page["missing"] = True
        if picture is None:
            return page
        if "badfile" in given["iiprop"]:
            page["badfile"] = picture.mature
        page["imagerepository"] = "local" if wiki == "commons" else "shared"
        return page | {"imageinfo": [self._image_info(picture, given)]}

    def _image_info(self, picture, given):
        name = _in_address(picture.name)
        is_drawing = name.endswith(".svg")
        original = f"{self.url}/media/wikipedia/commons/a/ab/{name}"
        asked = int(given["iiurlwidth"])
        step = min(width for width in WIDTHS if width >= asked)
        thumbnail = f"{original}?utm_content=thumbnail_unscaled"
        if is_drawing or step < picture.width:
            ending = ".png" if is_drawing else ""
            thumbnail = f"{self.url}/media/wikipedia/commons/thumb/a/ab/{name}/{step}px-{name}{ending}?utm_source=api"
        descriptions = {language: html.escape(caption) for language, caption in picture.captions.items()}
        description = descriptions.get("en", "")
        if "iiextmetadatamultilang" in given:
            description = descriptions | {"_type": "lang"}
        metadata = {
            "LicenseShortName": "CC BY-SA 4.0",
            "Artist": '<a href="/wiki/User:S">Stand-in</a>',
            "ImageDescription": description,
            "Restrictions": "",
            **picture.metadata,
        }
        wanted = given.get("iiextmetadatafilter", "|".join(metadata)).split("|")
        return {
            "width": picture.width,
            "height": picture.height,
            "mime": "image/svg+xml" if is_drawing else "image/jpeg",
            "url": original,
            "thumburl": thumbnail,
            "thumbwidth": asked,
            "descriptionurl": f"https://commons.wikimedia.org/wiki/File:{name}",
            "extmetadata": {key: {"value": value} for key, value in metadata.items() if key in wanted},
        }

    def article(self, language, title):
        pictures = self.wikipedias[language].articles.get(title)
        if pictures is None:
            return NOT_FOUND
        figures = "".join(figure(picture.name, html.escape(picture.captions[language])) for picture in pictures)
        page = (
            f'<html><head><title>{html.escape(title)}</title></head><body class="mw-parser-output"><section>'
            f"<p>This is about {html.escape(title)}.</p>{figures}</section><!-- {self.padding} --></body></html>"
        )
        return 200, {"Content-Type": "text/html; charset=utf-8", "Content-Encoding": "gzip"}, _packed(page)

    def thumbnail(self, name, width):
        """None if that would be the original."""
        picture = self.pictures.get(name)
        if picture is None:
            return NOT_FOUND
        if width not in WIDTHS:
            return 400, {}, b"Use a standard thumbnail size."
        if width >= picture.width and not name.endswith(".svg"):
            return None
        return 200, {"Content-Type": "image/jpeg"}, picture.at_width(width)

    def openverse_search(self, given):
        size = int(given.get("page_size", 20))
        if size > 20 or len(given["q"]) > 200:
            return as_json({"detail": "page_size may not exceed 20 for anonymous requests"}, 400)
        hits = [self.pictures[name] for name in self.files.search(given["q"], needs_all=True)]
        hits = [picture for picture in hits if not picture.mature or given.get("mature") == "true"][:240]
        results = [self.openverse_result(picture) for picture in hits[:size]]
        counts = {"result_count": len(hits), "page_count": math.ceil(len(hits) / size), "page": 1, "page_size": size}
        return as_json(counts | {"results": results})

    def openverse_result(self, picture):
        return {
            "id": picture.identifier,
            "title": Path(picture.name).stem,
            "url": picture.url or f"{self.url}/elsewhere/{picture.identifier}",
            "thumbnail": f"{self.url}/openverse/v1/images/{picture.identifier}/thumb/",
            "foreign_landing_url": f"https://photos.example/{picture.identifier}",
            "creator": "Stand-in",
            "creator_url": None,
            "license": "by-nc",
            "license_version": "2.0",
            "license_url": "https://creativecommons.org/licenses/by-nc/2.0/",
            "source": "flickr",
            "tags": [{"name": word} for word in picture.captions.get("en", "").lower().split()[:5]],
            "mature": picture.mature,
            "width": picture.width,
            "height": picture.height,
        }
