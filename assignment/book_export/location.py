"""Taking the place where a photo was shot out of its file. Pixels and all other metadata stay as they are."""

import base64
import binascii
import re
import struct
import zlib
from contextlib import suppress
from typing import NamedTuple

_PICTURE = re.compile(rb"\xff\xd8\xff|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(?:hei|hev|mif|avi)", re.DOTALL)
_PNG = b"\x89PNG\r\n\x1a\n"
# Exif is a small TIFF file. A photo may have several: its own, a preview's, a depth map's.
_EXIF = re.compile(rb"(?:II\*\0|MM\0\*)(?:\x08\0\0\0|\0\0\0\x08|(?<=Exif\0\0....)|(?<=\A....))")
_XMP = re.compile(rb"""(?i)<([\w-]{1,30}:GPS\w+)>.{0,300}?</\1>|\s[\w-]{1,30}:GPS\w+=(?:"[^"<]*"|'[^'<]*')""")
_DATA_ADDRESS = re.compile(rb"(data:image/[\w.+-]+;base64,)([A-Za-z0-9+/]+=*)")
_GPS_TAG = 0x8825
_BYTES_IN_TYPE = {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8}
_FIELD_BYTES = 12
_MOST_FIELDS = 500


class _TiffField(NamedTuple):
    tag: int
    type: int
    value_count: int
    value: int  # or, if it takes more than four bytes, where it is


def without_location(data: bytes) -> bytes:
    """`data` is any file of a book: a picture, a text with pictures written into it, or neither."""
    if data.startswith(_PNG):
        return _clean_png(data)
    if _PICTURE.match(data):
        return _blank(data)
    return _DATA_ADDRESS.sub(_clean_address, data)


def _clean_address(address: re.Match[bytes]) -> bytes:
    try:
        picture = base64.b64decode(address[2])
    except binascii.Error:
        return address[0]
    cleaned = without_location(picture)
    if cleaned == picture:
        return address[0]
    return address[1] + base64.b64encode(cleaned)


def _blank(data: bytes) -> bytes:
    """Overwrites the location in XMP and Exif where it stands, so that no offset in the file changes."""
    cleaned = bytearray(data)
    if re.search(b":(?:GPS|Gps)", data):
        cleaned = bytearray(_XMP.sub(lambda found: b" " * len(found[0]), data))
    for header in _EXIF.finditer(data):
        byte_order = "<" if header[0].startswith(b"II") else ">"
        with suppress(struct.error):  # What is cut short cannot be read by others either.
            _blank_gps(memoryview(cleaned)[header.start() :], byte_order)
    return bytes(cleaned)


def _blank_gps(tiff: memoryview, byte_order: str) -> None:
    [first_directory] = struct.unpack_from(f"{byte_order}I", tiff, 4)
    fields = _directory(tiff, first_directory, byte_order)
    gps_directory = next((field.value for field in fields if field.tag == _GPS_TAG), 0)
    if not gps_directory:
        return
    gps_fields = _directory(tiff, gps_directory, byte_order)
    for field in gps_fields:
        length = field.value_count * _BYTES_IN_TYPE.get(field.type, 1)
        if 4 < length < 1000:  # Up to four bytes stand in the directory itself.
            _zero(tiff, field.value, length)
    _zero(tiff, gps_directory, 2 + _FIELD_BYTES * len(gps_fields))


def _directory(tiff: memoryview, start: int, byte_order: str) -> list[_TiffField]:
    [count] = struct.unpack_from(f"{byte_order}H", tiff, start)
    fields = []
    for at in range(min(count, _MOST_FIELDS)):
        numbers = struct.unpack_from(f"{byte_order}HHII", tiff, start + 2 + _FIELD_BYTES * at)
        fields.append(_TiffField(*numbers))
    return fields


def _zero(tiff: memoryview, start: int, length: int) -> None:
    stretch = tiff[start : start + length]
    stretch[:] = bytes(len(stretch))


def _clean_png(data: bytes) -> bytes:
    """A chunk is its content's length, its kind, the content and a checksum; all but the content take four bytes."""
    chunks = [_PNG]
    at = len(_PNG)
    while at < len(data):
        length = int.from_bytes(data[at : at + 4])
        chunk = data[at : at + 12 + length]
        at += len(chunk)
        kind = chunk[4:8]
        content = chunk[8:-4]
        if _is_encoded_metadata(kind, content):
            continue
        if kind in (b"eXIf", b"iTXt", b"tEXt"):
            cleaned = _blank(content)
            if cleaned != content:
                chunk = chunk[:8] + cleaned + zlib.crc32(kind + cleaned).to_bytes(4)
        chunks.append(chunk)
    return b"".join(chunks)


def _is_encoded_metadata(kind: bytes, content: bytes) -> bool:
    """Editors also keep Exif and XMP as packed or hexadecimal text, which can only go whole."""
    if not kind.endswith(b"Xt"):
        return False
    keyword, _, text = content[:100].partition(b"\0")
    if keyword == b"XML:com.adobe.xmp":
        return kind == b"zTXt" or text.startswith(b"\1")
    return bool(re.match(b"Raw profile type (exif|xmp|APP1)|exif:GPS", keyword))
