"""The bullets and numbers of a new Word document's lists."""

from retrieval.readers.markup import Element

_NUMBER_FORMATS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_FIRST_ID = 100  # above the ids of the template's own lists
_DEEPEST_LEVEL = 8
_HIGHEST_START = 32767


class ListNumbering:
    """Collects the XML of `shapes` and `lists`, for the document's numbering part."""

    def __init__(self) -> None:
        self.shapes: list[str] = []
        self.lists: list[str] = []
        self._shape_ids: dict[str, int] = {}

    def begin(self, element: Element, depth: int, start: str) -> str:
        """Define a list like `element` that counts from `start`. Returns the marker of its items' paragraphs."""
        level = min(depth, _DEEPEST_LEVEL)
        list_id = _FIRST_ID + len(self.lists)
        start = start.strip()[:6]
        first = min(_HIGHEST_START, int(start)) if start.isdecimal() else 1
        self.lists.append(
            f'<w:num w:numId="{list_id}"><w:abstractNumId w:val="{self._shape_id(element)}"/>'
            f'<w:lvlOverride w:ilvl="{level}"><w:startOverride w:val="{first}"/></w:lvlOverride></w:num>'
        )
        return f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>'

    def _shape_id(self, element: Element) -> int:
        """The id of this list's kind of bullet or number, which is defined when it is first used."""
        shape = "bullet" if element.tag == "ul" else _NUMBER_FORMATS.get(element.get("type", ""), "decimal")
        if shape in self._shape_ids:
            return self._shape_ids[shape]
        levels = ""
        for level in range(_DEEPEST_LEVEL + 1):
            sign = "•" if shape == "bullet" else f"%{level + 1}."
            levels += (
                f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{shape}"/><w:lvlText w:val="{sign}"/>'
                f'<w:pPr><w:ind w:left="{720 + 360 * level}" w:hanging="360"/></w:pPr></w:lvl>'
            )
        shape_id = _FIRST_ID + len(self._shape_ids)
        self._shape_ids[shape] = shape_id
        self.shapes.append(f'<w:abstractNum w:abstractNumId="{shape_id}">{levels}</w:abstractNum>')
        return shape_id
