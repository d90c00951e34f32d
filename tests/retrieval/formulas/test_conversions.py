"""Formulas between TeX, MathML and Word, with pandoc as a second opinion."""

import io
import re
import shutil
import subprocess
import unicodedata
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from retrieval.formulas import (
    OMML,
    Macros,
    UnreadableFormulaError,
    mathml_to_omml,
    mathml_to_tex,
    mathml_to_text,
    omml_to_mathml,
    prepare_mathml,
    tex_to_mathml,
)
from retrieval.readers.markup import drop_namespaces, parse_html, sanitised

needs_pandoc = pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")
seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)

SAMPLES = [
    r"x=\frac{-b\pm\sqrt{b^2-4ac}}{2a}",
    r"\sqrt[3]{x+1}",
    r"x_i^2+y_{n+1}",
    r"\sum_{i=1}^{n}a_i=S",
    r"\int_0^1x^2dx",
    r"\begin{bmatrix}1&2\\3&4\end{bmatrix}",
    r"f(x)=\begin{cases}1&x>0\\0&\text{or else}\end{cases}",
    r"\hat{p}+\vec{v}+\overline{AB}+\dot{q}+\tilde{n}",
    r"\underbrace{a+b}_{\text{total mass}}",
    r"\mathbb{N}\subset\mathbb{R}",
    r"\mathcal{L}+\mathfrak{g}",
    r"\binom{n}{k}",
    r"\left(\frac{a}{b}\right)^2",
    r"\left|\frac{a}{b}\right|",
    r"\lim_{x\to0}\sin x",
    r"\alpha\le\beta",
]


def pandoc(source, *options):
    return subprocess.run(["pandoc", *options], input=source, capture_output=True, check=True).stdout


def read_by_pandoc(source, source_format):
    html = pandoc(source, "-f", source_format, "-t", "html", "--mathml").decode()
    formulas = list(drop_namespaces(parse_html(html, "pandoc")).iter("math"))
    for math in formulas:
        prepare_mathml(math)
    return formulas


def as_markdown(formulas):
    return "\n\n".join(f"${tex}$" for tex in formulas).encode()


def meaning(math):
    """The plain text, which brackets every structure, without the differences that do not show."""
    return re.sub(r"\s", "", mathml_to_text(math)).replace("-", "−").replace("∣", "|")


def stored(math):
    """The formula as it comes back from the database, without its TeX."""
    etree.strip_elements(math, "annotation")
    prepare_mathml(math)
    return next(parse_html(sanitised(math), "book").iter("math"))


def from_word(xml):
    namespaces = f'xmlns:m="{OMML[1:-1]}" xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    return omml_to_mathml(etree.fromstring(f"<m:oMath {namespaces}>{xml}</m:oMath>"))


def run(text, settings=""):
    return f"<m:r>{settings}<m:t>{text}</m:t></m:r>"


@pytest.fixture(scope="module")
def meanings():
    return [meaning(tex_to_mathml(tex)) for tex in SAMPLES]


@needs_pandoc
def test_tex_is_read_as_pandoc_reads_it(meanings):
    assert [meaning(math) for math in read_by_pandoc(as_markdown(SAMPLES), "markdown")] == meanings


@needs_pandoc
def test_pandoc_reads_our_tex(meanings):
    written = [mathml_to_tex(stored(tex_to_mathml(tex))) for tex in SAMPLES]

    assert [meaning(math) for math in read_by_pandoc(as_markdown(written), "markdown")] == meanings


@needs_pandoc
def test_we_read_pandocs_word_formulas(meanings):
    package = zipfile.ZipFile(io.BytesIO(pandoc(as_markdown(SAMPLES), "-t", "docx", "-o", "-")))
    document = etree.fromstring(package.read("word/document.xml"))

    assert [meaning(omml_to_mathml(formula)) for formula in document.iter(f"{OMML}oMath")] == meanings


@needs_pandoc
def test_pandoc_reads_our_word_formulas():
    # pandoc reads Word's own underbrace as a brace with a formula on top, and draws a line in a binomial.
    samples = [tex for tex in SAMPLES if not re.search("underbrace|binom", tex)]
    meanings = [meaning(tex_to_mathml(tex)) for tex in samples]
    document = docx.Document()
    for tex in samples:
        document.add_paragraph()._p.append(parse_xml(mathml_to_omml(stored(tex_to_mathml(tex)))))
    file = io.BytesIO()
    document.save(file)

    assert [meaning(math) for math in read_by_pandoc(file.getvalue(), "docx")] == meanings


def _larger(parts):
    shapes = [
        r"\frac{A}{B}",
        r"{A}^{B}",
        r"{A}_{B}",
        r"{A}_{B}^{C}",
        r"\sqrt{A}",
        r"\sqrt[{A}]{B}",
        r"A+B",
        r"\left(A\right)",
        r"\overline{A}",
        r"\underbrace{A}_{B}",
        r"\prescript{A}{B}{C}",
        r"\begin{pmatrix}A&B\\C&1\end{pmatrix}",
    ]
    return st.builds(_filled, st.sampled_from(shapes), st.fixed_dictionaries({"A": parts, "B": parts, "C": parts}))


def _filled(shape, parts):
    return re.sub("[ABC]", lambda name: parts[name[0]], shape)


FORMULAS = st.recursive(
    st.sampled_from(["x", "7", "3.5", r"\alpha", r"\mathbb{R}", r"\mathbf{v}", r"\text{a b}", r"\hat{y}"]),
    _larger,
    max_leaves=12,
)


def signs(math):
    return sorted(character for character in meaning(math) if character not in "()")


def shapes(math, *tags):
    return [element.tag for element in math.iter(*tags)]


@seeded
@given(FORMULAS)
def test_a_formula_comes_back_from_word(tex):
    math = stored(tex_to_mathml(tex))
    back = omml_to_mathml(etree.fromstring(mathml_to_omml(math)))

    structures = ["mfrac", "msqrt", "mroot", "munder", "mover", "mmultiscripts", "mtd"]
    assert shapes(back, *structures) == shapes(math, *structures)
    assert re.sub("[()]", "", meaning(back)) == re.sub("[()]", "", meaning(math))


@seeded
@given(FORMULAS)
def test_a_formula_comes_back_from_tex(tex):
    math = stored(tex_to_mathml(tex))
    back = tex_to_mathml(mathml_to_tex(math))

    # TeX writes prescripts before their base, and MathML after it.
    structures = ["mfrac", "msqrt", "mroot", "mtd"]
    assert sorted(shapes(back, *structures)) == sorted(shapes(math, *structures))
    assert signs(back) == signs(math)


@seeded
@given(
    st.lists(st.sampled_from([*"{}[]^_&$%#x1 ⊥\x00", "\\\\", r"\frac", r"\text", r"\ce", r"\def\a", r"\a", r"\tag"]))
)
def test_any_tex_is_converted_or_refused(pieces):
    try:
        math = tex_to_mathml("".join(pieces))
    except UnreadableFormulaError as error:
        reason = str(error)
        assert reason
    else:
        assert etree.fromstring(mathml_to_omml(math)).tag == f"{OMML}oMath"


def _element(tag, children):
    return f"<{tag}>{''.join(children)}</{tag}>"


_TAGS = "mrow mfrac msup msubsup munderover mover mroot msqrt mtable mtr mtd mmultiscripts mfenced apply semantics mi"


@seeded
@given(
    st.recursive(
        st.sampled_from(["<mi>x</mi>", "<mo>(</mo>", "<mo>|</mo>", "<mo>∑</mo>", "<mo/>", "<mprescripts/>", "<plus/>"]),
        lambda parts: st.builds(_element, st.sampled_from(_TAGS.split()), st.lists(parts, max_size=4)),
    )
)
def test_malformed_mathml_keeps_its_letters(mathml):
    math = etree.fromstring(f"<math>{mathml}</math>")
    prepare_mathml(math)

    letters = mathml.count(">x<")
    assert math.get("alttext").count("x") == letters
    assert "".join(etree.fromstring(mathml_to_omml(math)).itertext()).count("x") == letters
    assert re.sub(r"matrix|\\text", "", mathml_to_tex(math)).count("x") == letters


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (run("y=") + "<m:r><w:del><m:t>2</m:t></w:del></m:r><m:r><w:ins><m:t>3</m:t></w:ins></m:r>", "y=3"),
        (f"<w:del>{run('2')}</w:del><w:moveFrom>{run('4')}</w:moveFrom><w:moveTo>{run('3')}</w:moveTo>", "3"),
        (
            "<m:f><m:fPr><m:ctrlPr><w:del/></m:ctrlPr></m:fPr>"
            f"<m:num>{run('a')}</m:num><m:den><w:del>{run('b')}</w:del></m:den></m:f>",
            "a",
        ),
        (run("x") + run("=4", "<w:rPr><w:vanish/></w:rPr>"), "x"),
        (f"<m:sPre><m:sub>{run('6')}</m:sub><m:sup>{run('14')}</m:sup><m:e>{run('C')}</m:e></m:sPre>", "¹⁴₆C"),
        (run("N", '<m:rPr><m:scr m:val="double-struck"/></m:rPr>'), "ℕ"),
        (run("total mass", "<m:rPr><m:nor/></m:rPr>"), "total mass"),
        (f"<m:eqArr><m:e>{run('a&amp;=1')}</m:e><m:e>{run('b&amp;=2')}</m:e></m:eqArr>", "a=1; b=2"),
        (f'<m:d><m:dPr><m:begChr m:val="["/></m:dPr><m:e>{run("0,1")}</m:e></m:d>', "[0,1)"),
        (f"<m:func><m:fName>{run('sin')}</m:fName><m:e>{run('x')}</m:e></m:func>", "sin x"),
        (f'<m:rad><m:radPr><m:degHide m:val="on"/></m:radPr><m:deg/><m:e>{run("2")}</m:e></m:rad>', "√2"),
    ],
)
def test_word_formulas_are_read_as_word_shows_them(xml, text):
    assert mathml_to_text(from_word(xml)) == text


def test_a_brace_and_its_label_go_below():
    brace = f"<m:groupChr><m:e>{run('a+b')}</m:e></m:groupChr>"
    math = from_word(f"<m:limLow><m:e>{brace}</m:e><m:lim>{run('m')}</m:lim></m:limLow>")

    assert math.findtext("munder/munder/mo") == "⏟"
    assert math.findtext("munder/mi") == "m"


def test_a_functions_name_stays_upright_in_word():
    math = etree.fromstring('<math><mo rspace="0.1667em">sin</mo><mi>x</mi></math>')
    back = omml_to_mathml(etree.fromstring(mathml_to_omml(math)))

    assert back.findtext("mi[@mathvariant='normal']") == "sin"
    assert mathml_to_text(back) == "sin x"


def test_a_picture_inside_a_word_formula_is_refused():
    with pytest.raises(UnreadableFormulaError, match="picture"):
        from_word("<m:r><w:drawing/></m:r>")


def test_a_matrix_goes_to_word_with_its_cells_inside_its_brackets():
    formula = etree.fromstring(mathml_to_omml(tex_to_mathml(r"\begin{bmatrix}1&2\\3&4\end{bmatrix}")))

    rows = formula.findall("{*}d/{*}e/{*}m/{*}mr")
    assert [["".join(cell.itertext()) for cell in matrix_row] for matrix_row in rows] == [["1", "2"], ["3", "4"]]


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\begin{equation}a=b\label{eq:a}\end{equation}", "a=b"),
        (r"\begin{align}a&=b\\c&=d\tag{3}\end{align}", "a=b; c=d (3)"),
        (r"\begin{eqnarray*}a&=&b\nonumber\end{eqnarray*}", "a=b"),
        (r"a \\ b", "a; b"),
        (r"\mbox{if $x$ is odd}", "if x is odd"),
        (r"\text{run_time}+w_⊥", "run_time+w_⊥"),
        (r"\textcolor{ourblue}{x}+5\% % a comment", "x+5%"),
        (r"\sum_{\substack{i\\j}}", "∑_(i; j)"),
        (r"\ce{2H2 + O2 -> 2H2O}", "2 H₂+O₂⟶2 H₂O"),
        (r"\ce{SO4^2- + Na+(aq) + Ca(OH)2}", "SO₄²⁻+Na⁺(aq)+Ca(OH)₂"),
        (r"\ce{^{14}_{6}C}", "¹⁴₆C"),
    ],
)
def test_tex_as_web_pages_have_it(tex, text):
    assert unicodedata.normalize("NFC", mathml_to_text(tex_to_mathml(tex))) == text


@pytest.mark.parametrize(("tex", "sign"), [("(", "("), ("[", "["), (r"\{", "{"), (r"\langle ", "⟨"), ("{(}", "(")])
def test_many_brackets_that_are_never_closed_are_read(tex, sign):
    math = tex_to_mathml(tex * 300 + r"\sqrt[3]{x}\left(y\right)\text{(a)}")

    assert mathml_to_text(math).replace(" ", "") == sign * 300 + "∛x(y)(a)"
    assert math.findtext(".//mo") == sign


def test_tex_is_written_without_dollar_signs_inside():
    assert mathml_to_tex(tex_to_mathml(r"\text{if $x$ is odd}")) == r"\text{if }x\text{ is odd}"


def test_a_books_own_commands_last_from_formula_to_formula():
    macros = Macros({"R": r"\mathbb{R}"})
    definitions = tex_to_mathml(r"\newcommand{\pow}[2][2]{#2^{#1}} \DeclareMathOperator{\Var}{Var}", macros=macros)
    math = tex_to_mathml(r"\Var(\pow{x})\in\pow[3]\R", macros=macros)

    assert len(definitions) == 0
    assert mathml_to_text(math) == "Var(x²)∈ℝ³"
    assert mathml_to_tex(math) == r"\operatorname{Var}(x^{2})\in\mathbb{R}^{3}"


@pytest.mark.parametrize(
    ("tex", "reason"),
    [
        (r"\frac{a", "closing"),
        (r"\nosuchthing x", "nosuchthing"),
        (r"\input{chapter.tex}", "input"),
        (r"\ce{A ->[heat] B}", "chemical notation"),
        (r"\def\a{\a}\a", "1,000 times"),
        (r"\def\a#1{\a{#1#1}}\a x", "10,000 characters"),
        (r"\let\a\b", "defines"),
        ("{" * 4000, "deep"),
        (r"\sqrt" * 999 + "2", "deep"),
        (r"\sqrt" * 1500 + "2", "1,000 commands"),
    ],
    ids=range(10),
)
def test_unreadable_tex_is_refused_with_its_reason(tex, reason):
    with pytest.raises(UnreadableFormulaError, match=reason):
        tex_to_mathml(tex)
