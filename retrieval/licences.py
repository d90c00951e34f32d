"""Licences as people write them, reduced to the few kinds that a book's policy can judge."""

import re
from dataclasses import dataclass
from functools import lru_cache

KINDS = {
    "pd": "Public domain",
    "cc0": "CC0",
    "cc-by": "CC BY",
    "cc-by-sa": "CC BY-SA",
    "cc-by-nd": "CC BY-ND",
    "cc-by-nc": "CC BY-NC",
    "cc-by-nc-sa": "CC BY-NC-SA",
    "cc-by-nc-nd": "CC BY-NC-ND",
    "free-use": "Copyrighted free use",
    "attribution": "Other open, with credit (OGL, MIT)",
    "copyleft": "Other copyleft (GFDL, GPL, Free Art)",
    "own": "Own work or used with permission",
    "reserved": "All rights reserved",
    "unknown": "Unknown",
}
CC_TERMS = {
    "nc": r"\b(by)?nc(sa|nd)?\b|non ?commercial",
    "nd": r"\b(by)?(nc)?nd\b|no ?deriv",
    "sa": r"\b(by)?(nc)?sa\b|share ?alike",
}
# The first match wins, so doubt and restriction come before permission.
PATTERNS = {
    "reserved": r"all rights reserved|fair use|non ?free",
    "unknown": r"\?|\b(not|no longer|without|unknown|unclear|maybe|probably|possibly|pending)\b",
    "cc": r"\bcc ?(by|attribution)|creative ?commons.* (by|attribution)\b|^attribution .*\d\.\d",
    "cc0": r"\bcc ?(0|zero)\b|publicdomain zero|creative commons zero",
    "pd": r"public ?domain|^pdm?\b|^no (known copyright )?restrictions$",
    "copyleft": (
        r"\b(gfdl|[al]?gpl|mpl|eupl|odbl|cecill(?! b))(v?\d|\b)|gnu free doc|general public licen"
        r"|mozilla public licen|^fal\b|free art licen|art libre|^cc sa\b"
    ),
    "free-use": r"^(copyrighted )?free use$|^wtfpl\b|^(the )?unlicense$",
    "attribution": (
        r"^attribution( only)?( licen[cs]e)?$|\bogl(v?\d|\b)|open ?government ?(data )?licen|open parliament licen"
        r"|^(godl|ogdl|gwoia|nlod|odc by|etalab)\b|^kogl (type )?1$|^licence ouverte|^dl de by\b"
        r"|^(the )?(mit|expat|isc|zlib|apache|(\d clause )?bsd)( licen[cs]e| \d|,|$)"
    ),
    "own": r"^(my )?own (work|photo)|^(used )?(with|by) permission",
}
_OGL = "https://www.nationalarchives.gov.uk/doc/open-government-licence"
# The texts of licences other than Creative Commons' main ones. The first match wins.
ADDRESSES = {
    r"^cc sa 1": "https://creativecommons.org/licenses/sa/1.0/",
    r"^ogl ?(uk )?v?1(\.0)?$": f"{_OGL}/version/1/",
    r"^ogl ?(uk )?v?2(\.0)?$": f"{_OGL}/version/2/",
    r"^ogl ?(uk )?v?3(\.0)?$": f"{_OGL}/version/3/",
    r"^ogl$": f"{_OGL}/",
    r"^gfdl ?v?1\.2": "https://www.gnu.org/licenses/old-licenses/fdl-1.2.html",
    r"^gfdl": "https://www.gnu.org/licenses/fdl.html",
    r"^gpl ?v?2": "https://www.gnu.org/licenses/old-licenses/gpl-2.0.html",
    r"^gpl": "https://www.gnu.org/licenses/gpl.html",
    r"^lgpl ?v?2\.1": "https://www.gnu.org/licenses/old-licenses/lgpl-2.1.html",
    r"^lgpl": "https://www.gnu.org/licenses/lgpl.html",
    r"^agpl": "https://www.gnu.org/licenses/agpl.html",
    r"^mpl ?v?2": "https://www.mozilla.org/MPL/2.0/",
    r"^odbl": "https://opendatacommons.org/licenses/odbl/",
    r"^fal\b|^free art licen": "https://artlibre.org/licence/lal/en/",
    r"^mit\b": "https://opensource.org/license/mit",
    r"^apache.* 2": "https://www.apache.org/licenses/LICENSE-2.0",
    r"^dl de by 2": "https://www.govdata.de/dl-de/by-2-0",
    r"^kogl": "https://www.kogl.or.kr/info/licenseType1.do",
}


@dataclass(frozen=True)
class Licence:
    code: str  # a key of KINDS
    label: str  # for a credit line; empty if nothing was stated
    url: str = ""

    @property
    def known(self) -> bool:
        return self.code != "unknown"

    @property
    def free(self) -> bool:
        """Whether the picture may be printed unchanged, with its credit, without asking."""
        return self.code not in ("unknown", "reserved")

    @property
    def commercial(self) -> bool:
        return self.free and "-nc" not in self.code

    @property
    def asks_for_credit(self) -> bool:
        return self.code.startswith("cc-by") or self.code in ("attribution", "copyleft")

    @property
    def share_alike(self) -> bool:
        return self.code.endswith("-sa") or self.code == "copyleft"


@lru_cache(maxsize=1024)
def parse_licence(text: str) -> Licence:
    """Read a licence's name, code or address. Anything else is unknown, and keeps its wording."""
    text = " ".join(text.split())
    without_query = re.sub(r"\?\w+=\S*", "", text.lower())
    words = re.sub(r"[\s_/\u2010-\u2015-]+", " ", without_query)
    code = _first_match(words)
    if code == "cc":
        return _creative_commons(words, text)
    restricts = re.search(CC_TERMS["nc"], words) or re.search(CC_TERMS["nd"], words)
    if restricts and code != "reserved":
        return Licence("unknown", text)
    if code == "cc0":
        return Licence(code, "CC0 1.0", "https://creativecommons.org/publicdomain/zero/1.0/")
    if code == "pd":
        return Licence(code, KINDS[code])
    if code in ("attribution", "copyleft"):
        return Licence(code, text, _address(words, text))
    return Licence(code, text)


def _first_match(words: str) -> str:
    for code, pattern in PATTERNS.items():
        if re.search(pattern, words):
            return code
    return "unknown"


def _address(words: str, text: str) -> str:
    if re.fullmatch(r"https?://\S+", text):
        return text
    for pattern, address in ADDRESSES.items():
        if re.search(pattern, words):
            return address
    return ""


def _creative_commons(words: str, text: str) -> Licence:
    terms = [term for term, pattern in CC_TERMS.items() if re.search(pattern, words)]
    code = "-".join(["cc-by", *terms])
    if code not in KINDS:
        return Licence("unknown", text)
    # A ported licence, such as "3.0 de", is a different legal text.
    found = re.search(r"\b([1-4]\.[015])\b(?: (?!or\b|by\b)(igo|[a-z]{2})(?: |$))?", words)
    if not found:
        return Licence(code, KINDS[code])
    version = [part for part in found.groups() if part]
    label = " ".join([KINDS[code], *version]).upper()
    path = "/".join([code.removeprefix("cc-"), *version])
    return Licence(code, label, f"https://creativecommons.org/licenses/{path}/")
