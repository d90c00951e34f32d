"""What is checked in a workbook's XML before it is opened, above all its size.

The reader holds every cell from A1 to the last one, so a tiny file with one far cell would use up all memory.
"""

import re
from xml.parsers import expat

from enrich_site.errors import InputError
from enrich_site.sources import ZipSource

MAX_UNPACKED_BYTES = 200 * 2**20
MAX_CELLS = 5_000_000
_ADDRESS = re.compile(r"([A-Za-z]*)([0-9]*)")
# A program writes a formula with no value. The reader would give an empty cell.
_NEVER_CALCULATED = re.compile(rb'<c r="([A-Z]+\d+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


class _Extent:
    """Follows a sheet's XML to the last row and the last column that hold a value."""

    def __init__(self) -> None:
        self.row = 0
        self.column = 0
        self.height = 0
        self.width = 0

    def start_element(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "row":
            self.row += 1
            self.column = 0
            self._move_to(attributes.get("r", ""))
        elif tag == "c":
            self.column += 1
            self._move_to(attributes.get("r", ""))
        elif tag in ("v", "is", "f"):
            self.height = max(self.height, self.row)
            self.width = max(self.width, self.column)

    def _move_to(self, address: str) -> None:
        found = _ADDRESS.fullmatch(address)
        if not found or len(address) > 12:
            raise expat.ExpatError("a cell has no proper address")
        letters, digits = found.groups()
        if digits:
            self.row = int(digits)
        if letters:
            self.column = 0
            for letter in letters.upper():
                self.column = self.column * 26 + ord(letter) - ord("A") + 1


def check_workbook(workbook: ZipSource) -> None:
    """Raise if the workbook is past a limit, is damaged, or has a formula without its value."""
    name = workbook.label
    parts = [part for part in workbook.members if not part.startswith("xl/media/")]
    if sum(workbook.members[part].file_size for part in parts) > MAX_UNPACKED_BYTES:
        raise InputError(f"{name}: unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB. Save the table as CSV.")
    cells = 0
    for part in workbook.members:
        xml = workbook.read(part, MAX_UNPACKED_BYTES)
        if b"sheetData" not in xml:
            continue
        formula = _NEVER_CALCULATED.search(xml)
        if formula:
            raise InputError(
                f"{name}: the formula in {formula[1].decode()} has no value yet. "
                "Open the file in a spreadsheet, and save it."
            )
        extent = _Extent()
        parser = expat.ParserCreate()
        parser.StartElementHandler = extent.start_element
        try:
            parser.Parse(xml, True)
        except expat.ExpatError as error:
            raise InputError(f"{name}: the workbook is damaged ({error})") from error
        cells += extent.height * extent.width
        if cells > MAX_CELLS:
            raise InputError(
                f"{name}: its sheets span more than {MAX_CELLS:,} cells; one reaches row {extent.height:,} "
                f"and column {extent.width:,}. Delete stray cells, or save the table as CSV."
            )
