"""Powers, indices and formulas in the text that raters and models read."""

import pytest
from lxml import etree

from retrieval.formulas import mathml_to_text, prepare_mathml, tex_to_mathml
from retrieval.readers.markup import sanitised
from retrieval.text.plain import analyse, plain


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("3 × 10<sup>8</sup> metres", "3 × 10⁸ metres"),
        ("10<sup>-3</sup>, 10<sup>−3</sup>, 10<sup>&ndash;3</sup>", "10⁻³, 10⁻³, 10⁻³"),
        ("H<sub>2</sub>O and SO<sub>4</sub><sup>2−</sup>", "H₂O and SO₄²⁻"),
        ("<em>x</em><sup><em>n</em>+1</sup>", "x^(n+1)"),
        ("x<sup>n</sup>y and v<sub>max</sub>t", "x^n y and v_max t"),
        ("e<sup>x<sup>2</sup></sup>", "e^(x²)"),
        ("10<sup>0.5</sup> and 10<sup>0,5</sup>", "10^(0.5) and 10^(0,5)"),
        ("x<sup>a&lt;b</sup> c", "x^(a<b) c"),
        ("10<sup>8 </sup>m", "10⁸ m"),
        ("Then,<sup>14</sup>C decays.", "Then,¹⁴C decays."),
        ("5 in.<sup>2</sup> or 9 metres<sup>2</sup>", "5 in.² or 9 metres²"),
        ("the 19<sup>th</sup>, 21<sup>st</sup> and <em>n</em><sup>th</sup>", "the 19th, 21st and nth"),
        ("M<sup>me</sup> Curie, 1<sup>er</sup>, XIX<sup>e</sup>, 2.<sup>a</sup>", "Mme Curie, 1er, XIXᵉ, 2.ª"),
        ("10<sup><em>a</em></sup> and e<sup>st</sup>", "10^a and e^(st)"),
        ("Acme<sup>®</sup>, Zed<sup>TM</sup>, 20<sup>∘</sup>", "Acme®, Zed™, 20°"),
        ("Ducks<sup>[1]</sup> dive.<sup>[citation needed]</sup>", "Ducks dive."),
        ("It works.<sup>12</sup> Trials<sup>3–5,8</sup> agree.", "It works. Trials agree."),
        ('Ducks<sup><a href="https://example.org/">4</a></sup> dive', "Ducks dive"),
        ('10<sup><a role="doc-noteref" href="#note-1">1</a></sup> ducks', "10 ducks"),
        ("<sub>Drawn by the author</sub>", "Drawn by the author"),
        ("<ruby>富士山<rt>ふじさん</rt></ruby>は", "富士山は"),
    ],
)
def test_raised_and_lowered_text(html, text):
    assert plain(f"<p>{html}</p>") == text


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"3\times10^8", "3×10⁸"),
        (r"x^{n+1}", "x^(n+1)"),
        (r"e^{2x}", "e^(2x)"),
        (r"x_i y_i", "x_i y_i"),
        (r"\frac{1}{2}mv^2", "(1/2)mv²"),
        (r"\frac{1}{2m}", "1/(2m)"),
        (r"3\frac{1}{2}", "3 1/2"),
        (r"\frac{\frac{a}{b}}{c}", "(a/b)/c"),
        (r"\frac{a}{b}^2", "(a/b)²"),
        (r"\frac{-b+\sqrt{b^2-4ac}}{2a}", "(−b+√(b²−4ac))/(2a)"),
        (r"\frac{\text{km}}{\text{hour}}", "km/hour"),
        (r"\sqrt{2}x", "√2 x"),
        (r"\sqrt{2x}", "√(2x)"),
        (r"\sqrt[3]{8}+\sqrt[n]{x}", "∛8+x^(1/n)"),
        (r"\prescript{14}{6}{\mathrm{C}}", "¹⁴₆C"),
        (r"\mathbf{F}\in\mathbb{R}^3", "F∈ℝ³"),
        (r"\bar{x}", "x\u0305"),
        (r"\sin x+\cos(y)", "sin x+cos(y)"),
        (r"\begin{bmatrix}1&2\\3&4\end{bmatrix}", "[1, 2; 3, 4]"),
        (r"\begin{aligned}a&=b\\&=c\end{aligned}", "a=b; =c"),
        (r"a\phantom{b}", "a"),
    ],
)
def test_formula_on_one_line(tex, text):
    assert mathml_to_text(tex_to_mathml(tex)) == text


def test_stored_formula_shows_its_signs_and_not_its_tex():
    math = tex_to_mathml(r"p<\alpha")
    prepare_mathml(math)
    html = sanitised(math)

    assert r">p&lt;\alpha</annotation>" in html
    assert analyse(f"<p>If {html} and q &gt; 1, stop.</p>", "en")[0] == "If p<α and q > 1, stop."


@pytest.mark.parametrize(
    ("mathml", "text", "shown"),
    [
        ('<mstyle mathvariant="bold"><mi>F</mi><mi mathvariant="normal">m</mi></mstyle>', "Fm", "𝐅m"),
        ('<mi mathvariant="double-struck">N</mi>', "ℕ", "ℕ"),
        ('<mfenced separators=";,"><mi>a</mi><mi>b</mi><mi>c</mi></mfenced>', "(a;b,c)", "(a;b,c)"),
        ("<apply><times/><cn>2</cn><apply><plus/><ci>a</ci><ci>b</ci></apply></apply>", "2×(a+b)", "2×(a+b)"),
        ('<menclose notation="top"><mi>x</mi></menclose>', "x\u0305", "x¯"),
        ("<apply><sin/><ci>x</ci></apply>", "sin(x)", "sin(x)"),
        ("<semantics><mi>x</mi><annotation-xml><ci>x</ci></annotation-xml></semantics>", "x", "x"),
    ],
)
def test_mathml_that_browsers_do_not_draw_is_rewritten(mathml, text, shown):
    math = etree.fromstring(f"<math>{mathml}</math>")
    prepare_mathml(math)

    assert math.get("alttext") == text
    assert "".join(math.itertext()) == shown
