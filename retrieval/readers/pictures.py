"""What the `src` of a picture means. Nothing is fetched, and nothing outside the book is read."""

import base64
import binascii
import hashlib
import io
import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote, unquote_to_bytes

from enrich_site.errors import InputError
from retrieval.readers.markup import Element, is_within_sentence, unread_mark
from retrieval.text.plain import usable

_ELSEWHERE = re.compile(r"(?i)[a-z][a-z0-9+.-]*:|/")


class PictureFiles:
    """The pictures of one manuscript: files beside it, and those that are embedded in its text."""

    def __init__(self, read_file: Callable[[str], bytes]) -> None:
        self._read_file = read_file
        self._embedded: dict[str, bytes] = {}

    def embed(self, data: bytes) -> str:
        """Keep the bytes, and return the name to read them by."""
        name = f"embedded-{hashlib.sha256(data).hexdigest()[:12]}"
        self._embedded[name] = data
        return name

    def name_images(self, root: Element, folder: str = "") -> None:
        """Turn each `src` into a name that `read` takes."""
        for image in root.iter("img"):
            src = image.get("src", "").strip()
            if src.startswith("data:"):
                src = self.embed(_decode(src))
            elif not _ELSEWHERE.match(src):
                without_query = re.split("[?#]", src)[0]
                path = usable(unquote(without_query)).replace("\\", "/")
                src = posixpath.normpath(posixpath.join(folder, path))
            image.set("src", src)
        for image in list(root.iter("img")):
            if image.get("data-unread") is None and is_within_sentence(image):
                self._check_inline(image)

    def _check_inline(self, image: Element) -> None:
        """Mark the gap that an unreadable picture leaves in its sentence, and note the size of any other."""
        from PIL import Image

        try:
            data = self.read(image.get("src", ""))
            if b"<svg" not in data[:2000]:
                with Image.open(io.BytesIO(data)) as picture:
                    image.set("height", image.get("height") or str(picture.height))
        except (InputError, OSError, ValueError, Image.DecompressionBombError):
            image.addprevious(unread_mark("picture"))
            image.set("data-unread", "")

    def read(self, name: str) -> bytes:
        if name in self._embedded:
            return self._embedded[name]
        if re.match("(?i)https?:|//", name):
            raise InputError("it is on the web, and addresses in a file are not fetched")
        if _ELSEWHERE.match(name):
            raise InputError("it is outside the book's folder")
        return self._read_file(name)


def is_file(name: str) -> bool:
    return not (_ELSEWHERE.match(name) or name.startswith("embedded-"))


def _decode(uri: str) -> bytes:
    kind, _, content = uri.partition(",")
    data = unquote_to_bytes(content)
    try:
        return base64.b64decode(data + b"==") if kind.endswith(";base64") else data
    except binascii.Error:
        return data  # It is then reported like any other broken picture.
