import io
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html as lxml_html
from PIL import Image, ImageOps

from enrich_site.errors import InputError
from retrieval.readers import word
from retrieval.readers.structure import BookFile
from retrieval.readers.wordml.numerals import numeral
from retrieval.readers.wordml.package import WordPackage
from retrieval.text.plain import one_line
from tests.factories.books import read_file, unzipped, zipped
from tests.factories.word import drawing, paragraph, part, picture, run, setting, style, word_file

SYMBOL = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'
DELETED_MARK = '<w:rPr><w:del w:id="1" w:author="A"/></w:rPr>'
COLOURS = {"R": (255, 0, 0), "G": (0, 255, 0), "B": (0, 0, 255), "K": (0, 0, 0)}


def read(body, **parts):
    return read_data(word_file(body, **parts))


def read_data(data):
    return word.read(BookFile(data, "a.docx", read_beside=None))


def html(body, **parts):
    return "".join(block.html for block in read(body, **parts).blocks)


def texts(book):
    return [one_line(block.html) for block in book.blocks]


def pandoc(data, *options):
    return subprocess.run(["pandoc", *options], input=data, capture_output=True, check=True).stdout


def tracked(kind, content):
    if kind == "del":
        content = content.replace("w:t ", "w:delText ").replace("/w:t>", "/w:delText>")
    return f'<w:{kind} w:id="1" w:author="A">{content}</w:{kind}>'


def formula(*content):
    inside = "".join(piece if piece.startswith("<") else f"<m:r><m:t>{piece}</m:t></m:r>" for piece in content)
    return f"<m:oMath>{inside}</m:oMath>"


def row(*cells, settings=""):
    inside = "".join(cell if cell.startswith("<w:tc>") else f"<w:tc>{paragraph(cell)}</w:tc>" for cell in cells)
    return f"<w:tr><w:trPr>{settings}</w:trPr>{inside}</w:tr>"


def field(instruction, result=None, data=""):
    if not instruction.startswith("<"):
        instruction = f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    shown = "" if result is None else f'<w:r><w:fldChar w:fldCharType="separate"/></w:r>{run(result)}'
    begin = f'<w:r><w:fldChar w:fldCharType="begin">{data}</w:fldChar></w:r>'
    return f'{begin}{instruction}{shown}<w:r><w:fldChar w:fldCharType="end"/></w:r>'


def text_box(content):
    inside = f"<w:txbxContent>{content}</w:txbxContent>"
    new = drawing(f"<wps:wsp><wps:txbx>{inside}</wps:txbx></wps:wsp>")[5:-6]
    old = f"<w:pict><v:shape><v:textbox>{inside}</v:textbox></v:shape></w:pict>"
    both = f'<mc:Choice Requires="wps">{new}</mc:Choice><mc:Fallback>{old}</mc:Fallback>'
    return f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>"


def note_mark(kind, note_id):
    return f'<w:r><w:{kind}Reference w:id="{note_id}"/></w:r>'


def note(kind, note_id, *content):
    return f'<w:{kind} w:id="{note_id}">{paragraph(f"<w:r><w:{kind}Ref/></w:r>", " ", *content)}</w:{kind}>'


def test_tracked_changes_are_accepted_and_origins_count_in_the_untouched_file():
    body = paragraph(tracked("del", run("Gone.")), settings=DELETED_MARK + setting("pStyle", "Heading1"))
    body += paragraph("It is ", tracked("del", run("cold")), tracked("ins", run("hot")), settings=DELETED_MARK)
    body += paragraph(" today.", tracked("moveFrom", run(" Drink.")))
    body += paragraph(tracked("moveTo", run("Drink.", "<w:rPrChange><w:rPr><w:b/></w:rPr></w:rPrChange>")))
    body += f"<w:tbl>{row('old', settings=tracked('del', ''))}{row('new', settings=tracked('ins', ''))}</w:tbl>"
    book = read(body)
    assert texts(book) == ["It is hot today.", "Drink.", "new"]
    assert [block.origin for block in book.blocks] == ["2", "3", "4"]
    assert book.blocks[1].html == "<p>Drink.</p>"


@pytest.mark.parametrize(
    "gone",
    [
        '<m:r><w:del w:id="1"><m:t>2</m:t></w:del></m:r>',
        '<w:del w:id="1"><m:r><m:t>2</m:t></m:r></w:del>',
        '<w:moveFrom w:id="1"><m:r><m:t>2</m:t></m:r></w:moveFrom>',
        '<m:r><w:rPr><w:rStyle w:val="Answer"/></w:rPr><m:t>2</m:t></m:r>',
        '<m:d><m:dPr><m:ctrlPr><w:del w:id="1"/></m:ctrlPr></m:dPr><m:e/></m:d>',
    ],
)
def test_deleted_and_hidden_parts_of_a_formula(gone):
    line = formula("y=", gone, '<m:r><w:ins w:id="2"><m:t>3</m:t></w:ins></m:r>', "x")
    book = read(paragraph(line), styles=style("Answer", "character", "<w:vanish/>"))
    assert texts(book)[0].replace(" ", "") == "y=3x"


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (run("m", SYMBOL), "μ"),
        (run("\uf06d", SYMBOL), "μ"),
        (run("\uf06d"), "μ"),
        (run("W ´ 2", SYMBOL), "Ω × 2"),
        (run("m", setting("rStyle", "Greek2")), "μ"),
        (run("m", setting("rStyle", "Greek2") + '<w:rFonts w:cs="Arial"/>'), "μ"),
        (run("m", setting("rStyle", "Greek2") + '<w:rFonts w:asciiTheme="minorHAnsi"/>'), "m"),
        (run("m", '<w:rFonts w:cs="Symbol" w:eastAsia="Symbol"/>'), "m"),
        (run("m", '<w:rFonts w:ascii="Segoe UI Symbol"/>'), "m"),
        (run("ü", '<w:rFonts w:ascii="Wingdings" w:hAnsi="Wingdings"/>'), "✓"),
        ('<w:r><w:sym w:font="Symbol" w:char="F0B0"/></w:r>', "°"),
        ('<w:r><w:sym w:font="Calibri" w:char="2192"/></w:r>', "→"),
        (field(r'SYMBOL 112 \f "Symbol" \s 10'), "π"),
        (formula(f"<m:r><w:rPr>{SYMBOL}</w:rPr><m:t>p</m:t></m:r>"), "π"),
    ],
)
def test_symbol_fonts(content, shown):
    styles = style("Greek", "character", SYMBOL) + style("Greek2", "character", based_on="Greek")
    assert texts(read(paragraph(content), styles=styles)) == [shown]


def test_a_symbol_that_is_not_known_is_marked_and_reported():
    book = read(paragraph("Take ", '<w:r><w:sym w:font="MT Extra" w:char="F06C"/></w:r>'))
    assert texts(book) == ["Take \ufffd"]
    assert book.lost.describe() == ["Not kept: 1 × symbol in the font “Mt Extra” (paragraph 1, “Take”)."]


def test_hidden_text_is_left_out_and_reported_without_being_quoted():
    styles = style("Answer", "character", "<w:vanish/>") + style("Hint", "character", based_on="Answer")
    styles += style("Teacher", "paragraph", "<w:vanish/>") + style("Aide", "paragraph", based_on="Teacher")
    styles += style("Key", "table", "<w:vanish/>")
    body = paragraph("Which? ", run("SECRET", setting("rStyle", "Hint")), run("SECRET", "<w:vanish/>"))
    body += paragraph("SECRET", run("Shown.", setting("vanish", 0)), settings=setting("pStyle", "Aide"))
    body += paragraph("SECRET", note_mark("footnote", 2), formula("SECRET"), settings=setting("pStyle", "Aide"))
    body += paragraph(run("On paper.", "<w:webHidden/>"))
    body += f"<w:tbl><w:tblPr>{setting('tblStyle', 'Key')}</w:tblPr>{row('SECRET')}</w:tbl>"
    book = read(body, styles=styles, footnotes=note("footnote", 2, "A hint."))
    assert texts(book) == ["Which?", "Shown.", "On paper."]
    assert book.lost == {"hidden text": 4, "footnote whose mark is deleted or hidden": 1}
    assert "SECRET" not in "".join(book.lost.describe())


@pytest.mark.parametrize(
    ("run_settings", "paragraph_style", "expected"),
    [
        (setting("rStyle", "Term2"), "", "<strong><em>x</em></strong>"),
        (setting("rStyle", "Term2") + setting("b", 0), "", "<em>x</em>"),
        (setting("rStyle", "Power"), "", "<sup>x</sup>"),
        (setting("rStyle", "Power") + setting("vertAlign", "baseline"), "", "x"),
        (setting("position", -6), "", "<sub>x</sub>"),
        (setting("u", "double"), "", "<u>x</u>"),
        (setting("u", "none"), "", "x"),
        ("<w:dstrike/>", "", "<s>x</s>"),
        ("<w:rtl/><w:bCs/>", "", "<strong>x</strong>"),
        ("<w:bCs/>", "", "x"),
        ("", "Motto", "<em>x</em>"),
        (setting("rStyle", "Term"), "Motto", "x"),
        (setting("rStyle", "Circle"), "", "<em>x</em>"),
    ],
)
def test_emphasis(run_settings, paragraph_style, expected):
    styles = style("Term", "character", "<w:i/>") + style("Term2", "character", "<w:b/>", based_on="Term")
    styles += style("Power", "character", setting("vertAlign", "superscript")) + style("Motto", "paragraph", "<w:i/>")
    styles += style("Circle", "character", "<w:i/>", based_on="Circle")
    body = paragraph(run("x", run_settings), run(".", setting("i", 0)), settings=setting("pStyle", paragraph_style))
    assert html(body, styles=styles) == f"<p>{expected}.</p>"


def test_ruby_in_both_of_words_forms():
    ruby = f"<w:r><w:ruby><w:rt>{run('かざん')}</w:rt><w:rubyBase>{run('火山')}</w:rubyBase></w:ruby></w:r>"
    old = field(r'EQ \* jc2 \* "Font:MS Mincho" \* hps10 \o\ad(\s\up 9(かざん),火山)')
    assert (
        html(paragraph(ruby, "と", old)) == "<p><ruby>火山<rt>かざん</rt></ruby>と<ruby>火山<rt>かざん</rt></ruby></p>"
    )


def test_right_to_left_paragraphs():
    body = paragraph("DNA שלום", settings=setting("pStyle", "Hebrew"))
    body += paragraph("Hello", settings=setting("pStyle", "Hebrew") + setting("bidi", 0))
    styles = style("Hebrew", "paragraph", settings="<w:bidi/>")
    assert html(body, styles=styles) == '<p dir="rtl">DNA שלום</p><p>Hello</p>'


def level(index, format, pattern, start=1, more=""):
    inside = setting("start", start) + setting("numFmt", format) + more + setting("lvlText", pattern)
    return f'<w:lvl w:ilvl="{index}">{inside}</w:lvl>'


def numbering(*levels):
    """Lists 1 and 2 number on from each other. List 3 starts again, at 7."""
    shape = setting("abstractNumId", 0)
    restart = f'<w:lvlOverride w:ilvl="0">{setting("startOverride", 7)}</w:lvlOverride>'
    xml = f'<w:abstractNum w:abstractNumId="0">{"".join(levels)}</w:abstractNum>'
    xml += f'<w:num w:numId="1">{shape}</w:num><w:num w:numId="2">{shape}</w:num>'
    return xml + f'<w:num w:numId="3">{shape}{restart}</w:num>'


def item(text, depth=0, list_id=1):
    return paragraph(text, settings=f"<w:numPr>{setting('ilvl', depth)}{setting('numId', list_id)}</w:numPr>")


def test_lists_keep_their_letters_and_go_on_or_start_again_as_in_word():
    body = item("A") + item("B", 1) + paragraph("Remark") + item("C", 1) + item("D", list_id=2) + item("E", 1)
    body += item("F", list_id=3) + item("G", list_id=3) + item("Plain", list_id=0)
    book = read(body, numbering=numbering(level(0, "upperRoman", "%1."), level(1, "lowerLetter", "(%2)")))
    assert [(block.html, block.origin) for block in book.blocks] == [
        ('<ol type="I"><li>A<ol type="a"><li>B</li></ol></li></ol>', "1"),
        ("<p>Remark</p>", "2"),
        ('<ol type="a" start="2"><li>C</li></ol>', "3"),
        ('<ol type="I" start="2"><li>D<ol type="a"><li>E</li></ol></li></ol>', "5"),
        ('<ol type="I" start="7"><li>F</li><li>G</li></ol>', "7"),
        ("<p>Plain</p>", "8"),
    ]


def test_labels_that_html_lists_lack_are_written_out():
    never_restarts = setting("lvlRestart", 0)
    levels = [
        level(0, "upperLetter", "Part %1:"),
        level(1, "decimal", "%1.%2"),
        level(2, "russianLower", "%3)", 1, never_restarts),
    ]
    body = item("a") + item("b", 1) + item("c", 2) + item("d") + item("e", 1) + item("f", 2)
    assert texts(read(body, numbering=numbering(*levels))) == [
        "Part A: a",
        "A.1 b",
        "а) c",
        "Part B: d",
        "B.1 e",
        "б) f",
    ]


def test_headings_and_lists_are_numbered_by_their_styles():
    in_list = f"<w:numPr>{setting('numId', 1)}</w:numPr>"
    styles = style("Heading1", "paragraph", "<w:b/>", settings=in_list) + style("Heading2", "paragraph", "", "Heading1")
    styles += style("Task", "paragraph", settings=in_list) + style("HardTask", "paragraph", based_on="Task")
    levels = [level(0, "decimal", "%1", 4), level(1, "decimal", "%1.%2", more=setting("pStyle", "Heading2"))]
    levels.append(level(2, "lowerLetter", "%3)", more=setting("pStyle", "Task")))
    names = ["Heading1", "Heading2", "Task", "HardTask"]
    body = "".join(paragraph("x", settings=setting("pStyle", name)) for name in names)
    book = read(body, styles=styles, numbering=numbering(*levels))
    assert [block.html for block in book.blocks] == ["4 x", "4.1 x", '<ol type="a"><li>x</li><li>x</li></ol>']


@pytest.mark.parametrize(
    ("number", "format", "written"),
    [(28, "lowerLetter", "bb"), (494, "upperRoman", "CDXCIV"), (21, "chineseCounting", "二十一"), (6, "chicago", "††")],
)
def test_numerals(number, format, written):
    assert numeral(number, format) == written


def test_notes_are_linked_and_numbered_in_reading_order():
    own_mark = '<w:r><w:footnoteReference w:customMarkFollows="1" w:id="4"/><w:t>*</w:t></w:r>'
    body = paragraph("A", note_mark("footnote", 9), " B", own_mark, " C", note_mark("endnote", 2))
    body += paragraph("Exercises", note_mark("footnote", 2), settings=setting("pStyle", "Heading1"))
    footnotes = note("footnote", 2, "Second.") + note("footnote", 9, "First.")
    footnotes += (
        f'<w:footnote w:id="4">{paragraph(run("*", setting("vertAlign", "superscript")), " Star.")}</w:footnote>'
    )
    book = read(body, footnotes=footnotes, endnotes=note("endnote", 2, "End."))
    notes = book.blocks[2:]
    assert [(block.kind, block.number, block.html, block.teaching) for block in notes] == [
        ("note", "1", "<p>First.</p>", False),
        ("note", "*", "<p>Star.</p>", False),
        ("note", "i", "<p>End.</p>", False),
        ("note", "2", "<p>Second.</p>", False),
    ]
    marks = re.findall(r'role="doc-noteref" href="#(.*?)">(.*?)<', book.blocks[0].html + book.blocks[1].html)
    assert marks == [(block.key, block.number) for block in notes]
    assert texts(book)[0] == "A B C"
    other_chapter = read(paragraph("Z", note_mark("footnote", 9)), footnotes=footnotes)
    assert other_chapter.blocks[1].key != notes[0].key


def test_formulas_wherever_they_stand():
    half = formula("<m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>")
    body = paragraph(half, settings=setting("pStyle", "Heading1"))
    body += paragraph(f"<m:oMathPara>{half}</m:oMathPara>") + f"<w:tbl>{row(half)}</w:tbl>"
    body += paragraph(picture("a.png")) + paragraph(half, settings=setting("pStyle", "Caption"))
    body += paragraph(half, note_mark("footnote", 2), " of it", text_box(paragraph("Box ", half)))
    book = read(body, footnotes=note("footnote", 2, half), files={"a.png": quarters()})
    assert [block.kind for block in book.blocks] == ["heading", "formula", "table", "figure", "text", "text", "note"]
    assert [block.html.count("<mfrac>") for block in book.blocks] == [1] * 7
    assert 'display="block"' in book.blocks[1].html


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (field("REF _Ref1", "Table 2"), "Table 2"),
        (field(field("PAGE") + "<w:r><w:instrText> = 7</w:instrText></w:r>", "yes"), "yes"),
        (field('XE "rocks"'), ""),
        (field("MACROBUTTON NoMacro Your name"), "Your name"),
        (field("FORMCHECKBOX", data="<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>"), "☒"),
        (field(r"NOTEREF _Ref1 \f \h", "3"), ""),
        (f"<w:sdt><w:sdtPr>{setting('alias', 'Name')}</w:sdtPr><w:sdtContent>{run('☐')}</w:sdtContent></w:sdt>", "☐"),
        (f"<w:smartTag><w:customXml><w:novelty>{run('Paris')}</w:novelty></w:customXml></w:smartTag>", "Paris"),
        ('<w:r><w:t>a</w:t><w:br w:type="page"/><w:t>b</w:t><w:noBreakHyphen/><w:t>c</w:t></w:r>', "a b\u2011c"),
    ],
)
def test_fields_and_wrappers_show_their_results(content, shown):
    book = read(paragraph("(", content, ")"))
    assert (texts(book), book.lost) == ([f"({shown})"], {})


def test_links_are_not_underlined_words():
    link = f'<w:hyperlink r:id="web" w:anchor="top">{run("one", setting("u", "single"))}</w:hyperlink>'
    body = paragraph(link, " ", field('HYPERLINK "https://b.example/" \\o "Tip"', "two"))
    expected = '<p><a href="https://a.example/#top">one</a> <a href="https://b.example/">two</a></p>'
    assert html(body, links={"web": "https://a.example/"}) == expected


@pytest.mark.parametrize(
    ("content", "mark", "what"),
    [
        (drawing('<c:chart r:id="c"/>'), "picture", "chart"),
        (drawing("<wps:wsp/>"), "picture", "drawn shape"),
        (picture("a.emf"), "picture", "picture in the format EMF or WMF"),
        (picture("web"), "picture", "linked picture"),
        (picture("gone.png"), "picture", "picture whose file is missing"),
        (field(r"EQ \f(1,2)"), "formula", "formula written as an EQ field"),
        (
            '<w:r><w:object><v:shape><v:imagedata r:id="a.emf"/></v:shape>'
            '<o:OLEObject ProgID="Equation.DSMT4"/></w:object></w:r>',
            "formula",
            "formula of MathType or Equation Editor",
        ),
    ],
)
def test_what_cannot_be_read_is_marked_and_reported_with_its_place(content, mark, what):
    body = paragraph("First.") + paragraph("See ", content, " here.")
    book = read(body, files={"a.emf": b"x"}, links={"web": "https://a.example/a.png"})
    assert book.blocks[1].html == f'<p>See <span class="unread">[{mark}]</span> here.</p>'
    assert book.lost.describe() == [f"Not kept: 1 × {what} (paragraph 2, “See here.”)."]


def test_text_boxes_and_smart_art_keep_their_words_once():
    data = part("dgm:dataModel", "<a:p><a:r><a:t>Egg</a:t></a:r></a:p><a:p/><a:p><a:r><a:t>Larva</a:t></a:r></a:p>")
    body = paragraph("Anchor.", text_box(paragraph("Box."))) + paragraph(drawing('<dgm:relIds r:dm="d.xml"/>'))
    book = read(body, files={"d.xml": data})
    assert texts(book) == ["Anchor.", "Box.", "[picture]", "Egg", "Larva"]
    assert [block.origin for block in book.blocks] == ["0", "0", "1", "1", "1"]
    assert not book.blocks[2].teaching


def test_merged_cells_and_header_rows():
    def cell(text, settings):
        return f"<w:tc><w:tcPr>{settings}</w:tcPr>{paragraph(text)}</w:tc>"

    rows = row(cell("H", setting("gridSpan", 2)), settings="<w:tblHeader/>")
    rows += row(cell("a", setting("vMerge", "restart")), "b")
    rows += f"<w:sdt><w:sdtContent>{row(cell('', '<w:vMerge/>'), 'c')}</w:sdtContent></w:sdt>"
    assert re.sub("</?p>", "", html(f"<w:tbl>{rows}</w:tbl>")) == (
        '<table><thead><tr><th colspan="2">H</th></tr></thead>'
        '<tbody><tr><td rowspan="2">a</td><td>b</td></tr><tr><td>c</td></tr></tbody></table>'
    )


def quarters(format="PNG", **options):
    """Red and green above blue and black."""
    pixels = Image.new("RGB", (2, 2))
    pixels.putdata(list(COLOURS.values()))
    file = io.BytesIO()
    pixels.resize((128, 64), Image.Resampling.NEAREST).save(file, format, **options)
    return file.getvalue()


def shown_picture(content, data):
    """The size of the paragraph's picture, and the colours near its four corners."""
    book = read(paragraph(content), files={"a": data})
    pixels = ImageOps.exif_transpose(Image.open(io.BytesIO(book.read_picture(book.blocks[0].picture))))
    letters = {colour: letter for letter, colour in COLOURS.items()}
    corners = ""
    for position in (2, 2), (-3, 2), (2, -3), (-3, -3):
        corners += letters[tuple(255 * (channel > 127) for channel in pixels.getpixel(position))]
    return pixels.size, corners


def old_picture(crop="", look=""):
    return f'<w:r><w:pict><v:shape style="{look}"><v:imagedata r:id="a" {crop}/></v:shape></w:pict></w:r>'


@pytest.mark.parametrize(
    ("content", "size", "corners"),
    [
        (picture("a", 'r="50000"'), (64, 64), "RRBB"),
        (picture("a", 'l="50%" t="50%" b="-10%"'), (64, 32), "KKKK"),
        (picture("a", transform='flipH="1"'), (128, 64), "GRKB"),
        (picture("a", transform='flipV="true"'), (128, 64), "BKRG"),
        (picture("a", transform='rot="5400000"'), (64, 128), "BRKG"),
        (picture("a", 'b="50000"', 'rot="-5400000" flipH="1"'), (32, 128), "RRGG"),
        (old_picture('cropleft="32768f"'), (64, 64), "GGKK"),
        (old_picture('cropbottom=".5"', "width:9pt;rotation:180"), (128, 32), "GRGR"),
        (old_picture(look="flip:x y"), (128, 64), "KBGR"),
    ],
)
def test_pictures_are_cropped_flipped_and_turned(content, size, corners):
    assert shown_picture(content, quarters()) == (size, corners)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_that_word_turns_is_not_turned_twice(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    photo = quarters("JPEG", exif=exif)
    assert shown_picture(picture("a", transform='rot="5400000"'), photo) == ((64, 128), "BRKG")


def test_one_file_gives_a_picture_for_each_crop():
    crops = ["", 'l="50000"', 'l="60000" r="60000"']
    book = read("".join(paragraph(picture("a", crop)) for crop in crops), files={"a": quarters()})
    whole, half, nothing = [block.picture for block in book.blocks]
    assert book.read_picture(whole) == quarters() != book.read_picture(half)
    with pytest.raises(InputError, match="cropped to nothing"):
        book.read_picture(nothing)


def test_a_strict_file_reads_like_the_usual_one():
    body = item(formula("x")) + paragraph("Text", note_mark("footnote", 2), picture("a"))
    parts = {"footnotes": note("footnote", 2, "Note."), "numbering": numbering(level(0, "lowerRoman", "%1."))}
    usual = word_file(body, files={"a": quarters()}, **parts)
    namespace = rb"schemas.openxmlformats.org/(wordprocessingml|drawingml|officeDocument)/2006"
    strict = zipped(
        {name: re.sub(namespace, rb"purl.oclc.org/ooxml/\1", data) for name, data in unzipped(usual).items()}
    )
    assert read_data(strict).blocks == read_data(usual).blocks
    added = '<a:blip xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"/>'
    assert "purl.oclc.org/ooxml/drawingml/main" in WordPackage(strict, "a").in_own_namespaces(added)
    assert WordPackage(usual, "a").in_own_namespaces(added) == added


@pytest.mark.parametrize(
    ("case", "present", "absent"),
    [
        ("word-symbol-font", "5 μm wide. Its bud is 2 μm", "mm"),
        ("word-lettered-list", '<ol start="7">', "<ol>"),
        ("word-ruby", "<ruby>富士山<rt>ふじさん</rt></ruby>は", "<p>は"),
        ("word-hidden-by-style", "scratches glass?", "ANSWER|TEACHER"),
        ("word-strict", "Leaves turn sunlight", "unread"),
        ("word-formula-tracked-deletion", "<mn>3</mn>", "<mn>2"),
    ],
)
def test_the_shared_cases(tmp_path, shared, case, present, absent):
    book, _ = read_file(tmp_path, "a.docx", (shared / "cases" / case / "book.docx").read_bytes())
    stored = "".join(block.html for block in book.blocks)
    assert present in stored
    assert not re.search(absent, stored)


def marked_letters(markup):
    """Each letter with the emphasis around it and its number in each list, and a sign for each formula."""
    root = lxml_html.fromstring(f"<div>{markup}</div>")
    for element in root.xpath("//math | //a[@role] | //figcaption"):
        element.clear(keep_tail=True)
        element.text = "∑" if element.tag == "math" else ""
    letters = []
    for text in root.xpath("//text()"):
        holder = text.getparent().getparent() if text.is_tail else text.getparent()
        around = [holder, *holder.iterancestors()]
        looks = {element.tag for element in around} & {"strong", "em", "u", "sup", "sub"}
        for entry in holder.xpath("ancestor-or-self::li[parent::ol][not(@role)][1]"):
            numbered = entry.getparent()
            looks.add(f"{numbered.get('type', '1')}:{int(numbered.get('start', 1)) + numbered.index(entry)}")
        letters.extend((letter, looks) for letter in "".join(text.split()))
    return letters


def assert_agrees_with_pandoc(data):
    ours = "".join(block.html for block in read_data(data).blocks)
    theirs = pandoc(data, "--from=docx", "--to=html", "--mathml").decode()
    assert marked_letters(ours) == marked_letters(theirs)


def test_a_file_that_pandoc_wrote_is_read_as_pandoc_reads_it():
    source = "# Air\n\n*Thin* **air**, H~2~O and 10^8^ [here]{.underline}.[^1]\n\nc. one $x^2$\nd. two\n\n"
    source += "    iv. deep\n\nBetween.\n\n7. seven\n\n| a | b |\n|--|--|\n| $\\frac12$ | 2 |\n\n> Said.\n\n"
    source += "## Water\n\n$$\\sum_i a_i$$\n\n[^1]: A *note* with $y$.\n"
    assert_agrees_with_pandoc(pandoc(source.encode(), "--from=markdown", "--to=docx", "--output=-"))


LOOKS = st.lists(
    st.sampled_from(["<w:b/>", "<w:i/>", setting("u", "single"), setting("vertAlign", "subscript")]), unique=True
)
RUNS = st.builds(run, st.text("abcé火<&", min_size=1, max_size=4), LOOKS.map("".join))
CHANGED_RUNS = st.builds(tracked, st.sampled_from(["ins", "del", "moveTo", "moveFrom"]), RUNS)
PIECES = st.lists(RUNS | CHANGED_RUNS | st.just(formula("x")), max_size=5)
GRID = '<w:tblGrid><w:gridCol w:w="900"/></w:tblGrid>'
PARAGRAPHS = PIECES.map(lambda pieces: paragraph("z", *pieces))
BLOCKS = PARAGRAPHS | PARAGRAPHS.map(lambda inside: f"<w:tbl>{GRID}{row(f'<w:tc>{inside}</w:tc>')}</w:tbl>")


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(BLOCKS, min_size=5, max_size=12))
def test_generated_files_are_read_as_pandoc_reads_them(blocks):
    assert_agrees_with_pandoc(word_file("".join(blocks)))


@pytest.mark.parametrize(
    "content",
    [
        drawing('<c:chart r:id="c"/>'),
        drawing("<wps:wsp/>"),
        picture("a.emf"),
        picture("a", 'l="50000"') + old_picture('cropleft=".5"'),
        text_box(paragraph("Boxed words", picture("a"))),
        run("Hidden words", "<w:vanish/>") + picture("a").replace("<w:r>", "<w:r><w:rPr><w:vanish/></w:rPr>"),
        formula("y=", "<m:r><w:rPr><w:vanish/></w:rPr><m:t>2</m:t></m:r>", "x"),
        formula("<m:r><w:rPr><w:vanish/></w:rPr><m:t>2x</m:t></m:r>"),
        formula(f"<m:r><w:rPr>{SYMBOL}</w:rPr><m:t>p</m:t></m:r>"),
        field(field("DATE", "Monday") + "<w:r><w:instrText> = 7</w:instrText></w:r>", "yes"),
        run("mm", setting("rStyle", "Greek")),
    ],
    ids=range(11),
)
def test_the_check_of_the_import_finds_nothing_unaccounted_for(tmp_path, content):
    styles = style("Greek", "character", SYMBOL)
    data = word_file(paragraph("See ", content, " here."), files={"a.emf": b"x", "a": quarters()}, styles=styles)
    book, _ = read_file(tmp_path, "a.docx", data)
    assert "Monday" not in texts(book)[0]
    assert [line for line in book.notes if "Enrich could not read" in line] == []
