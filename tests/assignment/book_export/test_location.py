import base64
import io
import struct

import pytest
from PIL import ExifTags, Image, PngImagePlugin

from assignment.book_export.location import without_location
from tests.factories.bank import photo
from tests.factories.books import located_photo

XMP = b'<r exif:GPSLatitude="51,30N" dc:by="Ann"><exif:GPSLongitude>0,7W</exif:GPSLongitude></r>'


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
def test_only_the_location_goes(format):
    data = located_photo(format)
    cleaned = without_location(data)
    before, after = (Image.open(io.BytesIO(each)) for each in (data, cleaned))
    assert before.getexif().get_ifd(ExifTags.IFD.GPSInfo) and not after.getexif().get_ifd(ExifTags.IFD.GPSInfo)
    assert not any(struct.pack(f"{order}II", 51, 1) in cleaned for order in "<>")
    assert after.getexif()[ExifTags.Base.Artist] == "Ann"
    assert (len(cleaned), after.tobytes()) == (len(data), before.tobytes())


def test_xmp_and_pictures_written_into_text():
    assert without_location(located_photo(xmp=XMP)).count(b"GPS") == 0
    assert b'dc:by="Ann"' in without_location(located_photo(xmp=XMP))
    for packed in False, True:
        (info := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", XMP.decode(), zip=packed)
        assert "GPS" not in str(Image.open(io.BytesIO(without_location(located_photo("PNG", pnginfo=info)))).text)
    texts = [
        b"![](data:image/jpeg;base64,%s)" % base64.b64encode(each)
        for each in (located_photo(), without_location(located_photo()))
    ]
    assert without_location(texts[0]) == texts[1] != texts[0]


def test_other_files_stay_and_damaged_ones_do_not_crash():
    assert [without_location(each) for each in (photo(), XMP)] == [photo(), XMP]
    for data in located_photo(), located_photo("PNG"):
        assert all(len(without_location(data[:end])) == end for end in range(200))
