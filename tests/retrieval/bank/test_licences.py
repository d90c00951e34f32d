from importlib import import_module

import pytest
from django.apps import apps

from retrieval.attribution import author_name, picture_title
from retrieval.bank.store import NewPicture
from retrieval.licences import KINDS, parse_licence
from retrieval.models.images import Entry
from tests.factories.bank import photo, store

SPELLINGS = {
    "cc-by": ["CC-BY-4.0", "ccby", "Creative Commons Attribution License", "Attribution 4.0 International"],
    "cc-by-sa": ["cc by\u2011sa 3.0", "CC_BY_SA", "Creative Commons Attribution-Share Alike 3.0 Unported"],
    "cc-by-nc-sa": ["http://creativecommons.org/licenses/by-nc-sa/4.0/", "Attribution-NonCommercial-ShareAlike 4.0"],
    "cc-by-nc-nd": ["CC BY-ND-NC 1.0", "CC BYNCND"],
    "cc-by-nc": ["CC BY, non-commercial use only", "CC Attribution-NonCommercial"],
    "cc0": ["CC0", "CC-0 1.0", "https://creativecommons.org/publicdomain/zero/1.0/"],
    "pd": ["Public Domain", "PD-USGov", "https://creativecommons.org/publicdomain/mark/1.0/", "No restrictions"],
    "copyleft": ["GFDL 1.2", "FAL", "GPL", "GPLv2", "GPLv3+", "LGPL", "AGPL", "MPL 2", "CeCILL", "ODbL", "CC SA 1.0"],
    "attribution": [
        "Attribution",
        "OGL 3",
        "OGL v1.0",
        "OGL-UK-3.0",
        "Open Government Licence v3.0",
        "GODL-India",
        "KOGL Type 1",
        "Licence Ouverte",
        "MIT",
        "BSD",
        "BSD-3-Clause",
        "Apache License 2.0",
        "dl-de/by-2-0",
    ],
    "free-use": ["Copyrighted free use", "WTFPL"],
    "own": ["Own work", "used with permission"],
    "reserved": ["© 2020 Acme. All rights reserved", "Fair use"],
    "unknown": [
        "",
        "free",
        "CC BY?",
        "not public domain",
        "CC BY-ND-SA",
        "Creative Commons",
        "without permission",
        "KOGL Type 4",
        "Copyrighted",
        "MIT Museum",
        "mit Genehmigung",
        "Attribution, non-commercial",
        "not GPL",
        "Copyrighted free use provided that it is for teaching",
        "Apache pottery",
    ],
}


@pytest.mark.parametrize("code", SPELLINGS)
def test_spellings(code):
    assert {text: parse_licence(text).code for text in SPELLINGS[code]} == dict.fromkeys(SPELLINGS[code], code)


def test_our_own_names_read_back():
    assert [parse_licence(name).code for name in KINDS.values()] == list(KINDS)


@pytest.mark.parametrize(
    ("text", "label", "path"),
    [
        ("cc-by-sa-3.0-de", "CC BY-SA 3.0 DE", "by-sa/3.0/de/"),
        ("https://creativecommons.org/licenses/by/2.0/deed.en?ref=x", "CC BY 2.0", "by/2.0/"),
        ("CC BY 4.0 by OpenStax", "CC BY 4.0", "by/4.0/"),
    ],
)
def test_the_version_gives_the_address(text, label, path):
    licence = parse_licence(text)
    assert (licence.label, licence.url) == (label, "https://creativecommons.org/licenses/" + path)


def test_what_a_policy_asks():
    licences = [parse_licence(text) for text in ("CC0", "CC BY-SA", "CC BY-NC", "Fair use", "")]
    assert [licence.free for licence in licences] == [True, True, True, False, False]
    assert [licence.commercial for licence in licences] == [True, True, False, False, False]
    assert [licence.share_alike for licence in licences] == [False, True, False, False, False]


def test_other_open_licences_have_their_terms_and_addresses():
    ogl, gpl, free = (parse_licence(text) for text in ("OGL v1.0", "GPLv2", "Copyrighted free use"))
    assert ogl.url == "https://www.nationalarchives.gov.uk/doc/open-government-licence/version/1/"
    assert gpl.url == "https://www.gnu.org/licenses/old-licenses/gpl-2.0.html"
    assert [licence.commercial for licence in (ogl, gpl, free)] == [True, True, True]
    assert [licence.share_alike for licence in (ogl, gpl, free)] == [False, True, False]
    assert [licence.asks_for_credit for licence in (ogl, gpl, free)] == [True, True, False]


@pytest.mark.parametrize(
    ("stated", "name"),
    [
        ("Own work", ""),
        ("Eigenes Werk.", ""),
        ("Own work by the original uploader", ""),
        ("Own work by Ann Lee", "Ann Lee"),
        ("Ann Lee (own work)", "Ann Lee"),
        ("Ann Lee - Own work", "Ann Lee"),
        ("Downtown Works", "Downtown Works"),
    ],
)
def test_own_work_is_not_an_author(stated, name):
    assert author_name(stated) == name


@pytest.mark.parametrize(
    ("name", "source", "title"),
    [
        ("a.png", "https://commons.wikimedia.org/wiki/File:Caf%C3%A9_St._Paul.svg", "Café St. Paul"),
        ("trips/Mount_Etna 2019.JPG", "", "Mount Etna 2019"),
        ("IMG_2041.jpg", "", ""),
        ("01ac19eed8c5.jpg", "", ""),
        ("bee.jpg", "", "bee"),
    ],
)
def test_titles(name, source, title):
    assert picture_title(name, source) == title


def test_pictures_stored_as_unknown_are_judged_again(db):
    store(NewPicture("a", photo(1), licence="OGL 3"), NewPicture("b", photo(2), licence="Ask me"))
    Entry.objects.update(licence_code="unknown")
    import_module("retrieval.migrations.0008_more_licences").read_licences_again(apps, None)
    assert dict(Entry.objects.values_list("name", "licence_code")) == {"a": "attribution", "b": "unknown"}
