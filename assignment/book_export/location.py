"""Taking the place where a photo was shot out of its file. Pixels and all other metadata stay as they are."""

import base64
import binascii
import re
import struct
import zlib
from contextlib import suppress

_PICTURE = re.compile(rb"\xff\xd8\xff|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(?:hei|hev|mif|avi)", re.DOTALL)
_PNG = b"\x89PNG\r\n\x1a\n"
# Exif is a small TIFF file. A photo may have several: its own, a preview's, a depth map's.
_EXIF = re.compile(rb"(?:II\*\0|MM\0\*)(?:\x08\0\0\0|\0\0\0\x08|(?<=Exif\0\0....)|(?<=\A....))")
_XMP = re.compile(rb"""(?i)<([\w-]{1,30}:GPS\w+)>.{0,300}?</\1>|\s[\w-]{1,30}:GPS\w+=(?:"[^"<]*"|'[^'<]*')""")
_DATA_ADDRESS = re.compile(rb"(data:image/[\w.+-]+;base64,)([A-Za-z0-9+/]+=*)")
_GPS_TAG = 0x8825
_BYTES_IN_TYPE = {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8}


def without_location(data: bytes) -> bytes:
    """`data` is any file of a book: a picture, a text with pictures written into it, or neither."""
    if data.startswith(_PNG):
        return _clean_png(data)
    return _blank(data) if _PICTURE.match(data) else _DATA_ADDRESS.sub(_clean_address, data)


def _clean_address(address: re.Match[bytes]) -> bytes:
    with suppress(binascii.Error):
        if (cleaned := without_location(picture := base64.b64decode(address[2]))) != picture:
            return address[1] + base64.b64encode(cleaned)
    return address[0]


def _blank(data: bytes) -> bytes:
    """Overwrites in place, so that no offset in the file changes."""
    cleaned = bytearray(
        _XMP.sub(lambda found: b" " * len(found[0]), data) if re.search(b":(?:GPS|Gps)", data) else data
    )
    for header in _EXIF.finditer(data):
        with suppress(struct.error):  # What is cut short cannot be read by others either.
            _blank_gps(memoryview(cleaned)[header.start() :], "<" if header[0].startswith(b"II") else ">")
    return bytes(cleaned)


def _blank_gps(tiff: memoryview, order: str) -> None:
    def entries(start: int) -> list[tuple[int, ...]]:
        (count,) = struct.unpack_from(f"{order}H", tiff, start)
        return [struct.unpack_from(f"{order}HHII", tiff, start + 2 + 12 * at) for at in range(min(count, 500))]

    def zero(start: int, length: int) -> None:
        tiff[start : start + length] = bytes(len(tiff[start : start + length]))

    tags = entries(struct.unpack_from(f"{order}I", tiff, 4)[0])
    if start := next((value for tag, _, _, value in tags if tag == _GPS_TAG), 0):
        fields = entries(start)
        for _, kind, count, offset in fields:
            if 4 < (length := count * _BYTES_IN_TYPE.get(kind, 1)) < 1000:
                zero(offset, length)
        zero(start, 2 + 12 * len(fields))


def _clean_png(data: bytes) -> bytes:
    pieces, at = [_PNG], len(_PNG)
    while at < len(data):
        chunk = data[at : at + 12 + int.from_bytes(data[at : at + 4])]
        at += len(chunk)
        kind, content = chunk[4:8], chunk[8:-4]
        keyword, _, text = content[:100].partition(b"\0")
        # Editors also keep Exif and XMP as packed or hexadecimal text, which can only go whole.
        is_packed_xmp = keyword == b"XML:com.adobe.xmp" and (kind == b"zTXt" or text.startswith(b"\1"))
        if kind.endswith(b"Xt") and (is_packed_xmp or re.match(b"Raw profile type (exif|xmp|APP1)|exif:GPS", keyword)):
            continue
        if kind in (b"eXIf", b"iTXt", b"tEXt") and (cleaned := _blank(content)) != content:
            chunk = chunk[:8] + cleaned + zlib.crc32(kind + cleaned).to_bytes(4)
        pieces.append(chunk)
    return b"".join(pieces)
