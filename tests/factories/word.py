"""Word files written by hand, for the markup that python-docx cannot make."""

from html import escape

from tests.factories.books import zipped

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "r": f"{_OFFICE}/relationships",
    "m": f"{_OFFICE}/math",
    "wp": f"{_DRAWING}/wordprocessingDrawing",
    "a": f"{_DRAWING}/main",
    "pic": f"{_DRAWING}/picture",
    "c": f"{_DRAWING}/chart",
    "dgm": f"{_DRAWING}/diagram",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
    "wps": "http://schemas.microsoft.com/office/word/2010/wordprocessingShape",
    "v": "urn:schemas-microsoft-com:vml",
    "o": "urn:schemas-microsoft-com:office:office",
}
_TYPES = (
    f'<Types xmlns="{_PACKAGE}/content-types"><Default Extension="xml" ContentType="application/xml"/>'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/></Types>'
)


def word_file(body, files=None, links=None, **parts):
    """`parts` are styles, numbering, footnotes and endnotes. A file's id is its name, and a link's is its key."""
    members = {"[Content_Types].xml": _TYPES}
    members["_rels/.rels"] = _relationships([_relationship("main", "officeDocument", "word/document.xml")])
    members["word/document.xml"] = part("w:document", f"<w:body>{body}</w:body>")
    relationships = []
    for name, content in parts.items():
        members[f"word/{name}.xml"] = part(f"w:{name}", content)
        relationships.append(_relationship(name, name, f"{name}.xml"))
    for name, data in (files or {}).items():
        members[f"word/media/{name}"] = data
        relationships.append(_relationship(name, "image", f"media/{name}"))
    for key, address in (links or {}).items():
        relationships.append(_relationship(key, "hyperlink", address, 'TargetMode="External"'))
    members["word/_rels/document.xml.rels"] = _relationships(relationships)
    return zipped(members)


def part(tag, content):
    declarations = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _NAMESPACES.items())
    return f"<{tag} {declarations}>{content}</{tag}>"


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(*content, settings=""):
    """Content that is not markup becomes a run."""
    inside = "".join(piece if piece.startswith("<") else run(piece) for piece in content)
    return f"<w:p><w:pPr>{settings}</w:pPr>{inside}</w:p>"


def setting(name, value):
    return f'<w:{name} w:val="{value}"/>'


def style(style_id, kind, run_settings="", based_on="", settings=""):
    parent = setting("basedOn", based_on) if based_on else ""
    inside = f"{setting('name', style_id)}{parent}<w:pPr>{settings}</w:pPr><w:rPr>{run_settings}</w:rPr>"
    return f'<w:style w:type="{kind}" w:styleId="{style_id}">{inside}</w:style>'


def drawing(content):
    graphic = f"<a:graphic><a:graphicData>{content}</a:graphicData></a:graphic>"
    return f'<w:r><w:drawing><wp:inline><wp:docPr id="1" descr="Described"/>{graphic}</wp:inline></w:drawing></w:r>'


def picture(name, crop="", transform=""):
    fill = f'<pic:blipFill><a:blip r:embed="{name}"/><a:srcRect {crop}/></pic:blipFill>'
    return drawing(f"<pic:pic>{fill}<pic:spPr><a:xfrm {transform}/></pic:spPr></pic:pic>")


def _relationship(key, kind, target, mode=""):
    return f'<Relationship Id="{key}" Type="{_OFFICE}/relationships/{kind}" Target="{target}" {mode}/>'


def _relationships(entries):
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{"".join(entries)}</Relationships>'
