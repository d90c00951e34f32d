"""Open textbooks in the folders that their tools want."""

import base64
import json
import subprocess
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from enrich_site.errors import InputError
from retrieval.books.outline import cut, guess_levels
from retrieval.readers import markdown
from retrieval.readers.formats import open_books
from retrieval.readers.project import Project
from retrieval.readers.structure import BookFile
from retrieval.text.plain import one_line
from tests.factories.books import read_file, zipped

BIB = '@book{ruiz20,\n author = {Ana Ru{\\\'i}z and Wu, Bo},\n title = "Year = one",\n date = {2020-03}\n}\n'


def read_folder(tmp_path, files):
    book, _ = read_file(tmp_path, "book.zip", zipped(files))
    assert not [note for note in book.notes if "Enrich could not read" in note]
    return book


def outline(book):
    return [(block.level, one_line(block.html)) for block in book.blocks if block.kind == "heading"]


def paragraphs(book):
    found = []
    for section in cut(book, guess_levels(book.blocks)):
        for subsection in section.subsections:
            found += subsection.paragraphs
    return found


def texts(book):
    return [paragraph.text for paragraph in paragraphs(book)]


def figures(book):
    return [(block.picture, block.number, one_line(block.html)) for block in book.blocks if block.kind == "figure"]


def cited_pictures(book):
    pictures = []
    for paragraph in paragraphs(book):
        for citation in paragraph.citations:
            pictures += [block.picture for block in book.blocks if block.key == citation.figure]
    return pictures


def notebook(*cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4})


def test_a_quarto_book(tmp_path):
    project = """
lang: en
book:
  title: Plants
  author: [{name: Ana}, Bo]
  license: CC BY
  site-url: https://example.org/plants
  chapters:
    - index.qmd
    - part: Organs
      chapters: [organs/roots.qmd, {href: leaves.qmd}, gone.qmd]
  appendices: [a.qmd]
"""
    leaves = """# Leaves {#sec-leaves}

{{< include _flat.qmd >}}

```{r}
#| label: fig-leaf
#| echo: false
#| fig-cap: >
#|   A *beech* leaf.
knitr::include_graphics("leaf.png")
```

```{r}
#| label: fig-growth
#| fig-cap: Growth by month.
plot(growth)
```

::: {.callout-tip}
## Look closer
Veins branch.[^v]
:::

::: {.content-visible when-format="pdf"}
Turn the page.
:::

[^v]: Mostly.
"""
    roots = """---
title: Roots
---
A root is long (@fig-root), unlike in @fig-leaf.[^v] See @sec-leaves [@ruiz20, p. 3].

::: {#fig-root layout-ncol=2}
![Young](/a.png){#fig-young}

![Old](b.png)

Two carrots.
:::

| a | b |
|---|---|
| 1 | 2 |

: Lengths {#tbl-lengths}

@tbl-lengths has CO~2~ and {{< var town >}}.

[^v]: Often.
"""
    files = {
        "_quarto.yml": project,
        "_variables.yml": "town: Bern",
        "index.qmd": "# Preface {.unnumbered}\n\nWelcome.",
        "organs/roots.qmd": roots,
        "leaves.qmd": leaves,
        "_flat.qmd": "A leaf is flat, as @ruiz20 found.",
        "a.qmd": "# Seeds\n\nSmall.",
        "works.bib": BIB,
        "README.md": "Build it.",
    }
    book = read_folder(tmp_path, files)
    assert (book.title, book.authors, book.licence) == ("Plants", "Ana, Bo", "CC BY")
    assert book.source_url == "https://example.org/plants"
    assert outline(book) == [(1, "Preface"), (1, "Organs"), (1, "Roots"), (1, "Leaves"), (1, "Seeds")]
    assert texts(book) == [
        "Welcome.",
        "A root is long, unlike in the figure. See Leaves (Ruíz & Wu 2020, p. 3).",
        "Table 1: Lengths\na | b\n1 | 2",
        "Table 1 has CO₂ and Bern.",
        "A leaf is flat, as Ruíz & Wu (2020) found.",
        "plot(growth)",
        "Look closer\nVeins branch.",
        "Small.",
    ]
    assert figures(book) == [
        ("a.png", "Figure 1", "Two carrots. Young"),
        ("organs/b.png", "Figure 1", "Two carrots. Old"),
        ("leaf.png", "Figure 2", "A beech leaf."),
    ]
    assert cited_pictures(book) == ["a.png", "organs/b.png", "leaf.png"]
    notes = {block.key: one_line(block.html) for block in book.blocks if block.kind == "note"}
    assert notes == {"note-2.1": "Often.", "note-3.1": "Mostly."}
    assert any('href="#note-3.1"' in block.html and "Veins" in block.html for block in book.blocks)
    report = "\n".join(book.notes)
    assert "figure that code draws when the book is built (leaves.qmd, line 13)" in report
    assert "(gone.qmd)" in report
    assert "hides on the web (leaves.qmd, line 24)" in report


def test_a_bookdown_book(tmp_path):
    index = "---\ntitle: Plants\n---\n\n```{r setup, include=FALSE}\nknitr::opts_chunk$set(echo = FALSE)\n```\n\n"
    roots = r"""# (PART) Organs {-}

# Roots {#roots}

Figure \@ref(fig:carrot) shows one of `r count` roots\index{root}, where \(a^2\) holds.

(ref:carrot) A **carrot**, washed.

```{r carrot, fig.cap='(ref:carrot)', out.width="50%"}
knitr::include_graphics(c("img/a.png", file.path("img", "b c.png")))
```

\begin{equation}
a
- b (\#eq:gap)
\end{equation}

```{theorem, name="Depth"}
Roots go down.
```

```{r child="_more.Rmd"}
```
"""
    files = {
        "_bookdown.yml": "book_filename: plants",
        "now.json": "{}",
        "index.Rmd": index + "# Preface {-}\n\nSee Chapter \\@ref(roots) and Equation \\@ref(eq:gap).",
        "01-roots.Rmd": roots,
        "_more.Rmd": "They branch.",
        "plants.Rmd": "# Merged by an earlier build",
    }
    book = read_folder(tmp_path, files)
    assert (book.title, outline(book)) == ("Plants", [(1, "Preface"), (1, "Organs"), (1, "Roots")])
    assert texts(book) == [
        "See Chapter “Roots” and Equation (1).",
        "The figure shows one of […] roots, where a² holds.",
        "a−b (1)",
        "Depth\nRoots go down.",
        "They branch.",
    ]
    assert figures(book) == [(name, "Figure 1", "A carrot, washed.") for name in ("img/a.png", "img/b c.png")]
    assert cited_pictures(book) == ["img/a.png", "img/b c.png"]


MYST_PAGE = r"""(roots)=
# Roots

% A remark for the authors.
As {numref}`carrot` and [](#plot) show, {math}`x \in \R` and $ y^2 $ cost $5 to $6 {cite:p}`ruiz20`.

```{figure} ../img/carrot.png
---
name: carrot
alt: Orange
---
A carrot.
```

::::{admonition} Try it
:class: tip

Pull one up.

:::{note}
Wash it.
:::
::::

```{list-table} Depths
:header-rows: 1

* - Oak
  - 3 m
```

```{literalinclude} dig.py
:lines: 2-
```

```{exercise}
:label: dig

Dig.
```

+++

```{tableofcontents}
```
"""


@pytest.mark.parametrize(
    "project",
    [
        {
            "myst.yml": "project:\n  title: Plants\n  math: {'\\R': '\\mathbb{R}'}\n  toc:\n    - file: ch/roots.md\n"
            "      children:\n        - pattern: ch/*.ipynb\nsite:\n  parts: {footer: footer.md}"
        },
        {
            "_toc.yml": "format: jb-book\nchapters:\n- file: ch/roots\n  sections:\n  - file: ch/plots",
            "_config.yml": "title: Plants\nsphinx: {config: {mathjax3_config: {tex: {macros: {R: '\\mathbb{R}'}}}}}",
        },
    ],
    ids=["MyST", "Jupyter Book"],
)
def test_a_myst_book_with_a_notebook(tmp_path, project):
    drawn = {"output_type": "display_data", "data": {"image/png": base64.b64encode(b"plot").decode()}}
    plots = notebook(
        {
            "cell_type": "markdown",
            "source": ["# Plots\n", "\n", "Back to {ref}`roots`.\n\n![](attachment:my%20soil.png)"],
            "attachments": {"my soil.png": {"image/png": base64.b64encode(b"soil").decode()}},
        },
        {
            "cell_type": "code",
            "source": "#| label: plot\n#| caption: Depth.\ndraw()",
            "metadata": {"tags": ["remove-input"]},
            "outputs": [{"output_type": "stream", "text": ["done\n"]}, drawn],
        },
    )
    files = {"ch/roots.md": MYST_PAGE, "ch/plots.ipynb": plots, "ch/dig.py": "import spade\nspade.dig()"}
    book = read_folder(tmp_path, project | files | {"footer.md": "By us.", "works.bib": BIB})
    assert (book.title, outline(book)) == ("Plants", [(1, "Roots"), (2, "Plots")])
    assert texts(book) == [
        "As the figure and the figure show, x∈ℝ and y² cost $5 to $6 (Ruíz & Wu 2020).",
        "Try it\nPull one up.",
        "Wash it.",
        "Depths\nOak | 3 m",
        "spade.dig()",
        "Back to Roots.",
    ]
    carrot, soil, plot = figures(book)
    assert (carrot, plot[1:]) == (("img/carrot.png", "Figure 1", "A carrot."), ("Figure 2", "Depth."))
    assert (book.read_picture(soil[0]), book.read_picture(plot[0])) == (b"soil", b"plot")
    assert cited_pictures(book) == [carrot[0], plot[0]]
    assert book.original == b""


def test_an_mdbook(tmp_path):
    adding = r"""# Adding

So \\( a\_1 + b \\) is a sum.

```rust
{{#include ../listings/sum.rs:body}}
{{#rustdoc_include ../listings/sum.rs:1}}
# hidden();
```

{{#include part.md}}
"""
    files = {
        "book.toml": '[book]\ntitle = "Sums"\nauthors = ["Ana"]\nsrc = "text"',
        "text/SUMMARY.md": "# Summary\n\n# Basics\n\n- [Adding](adding.md)\n    - [Carrying](carry.md)\n- [Later]()\n",
        "text/adding.md": adding,
        "text/carry.md": "Carry the one.",
        "text/part.md": "Order does not matter.",
        "listings/sum.rs": "fn main() {\n// ANCHOR: body\n2 + 3\n// ANCHOR_END: body\n}",
    }
    book = read_folder(tmp_path, files)
    assert (book.title, book.authors) == ("Sums", "Ana")
    assert outline(book) == [(1, "Basics"), (1, "Adding"), (2, "Carrying"), (1, "Later")]
    assert texts(book) == ["So a₁+b is a sum.", "2 + 3\nfn main() {", "Order does not matter.", "Carry the one."]


def test_a_d2l_book(tmp_path):
    leaves = """```{.python .input}
%load_ext d2lbook.tab
```

# Leaves
:label:`sec_leaves`

(**A leaf is flat**) (:numref:`fig_leaf`), by :eqref:`eq_area`.

![A leaf.](../img/leaf.svg)
:width:`400px`
:label:`fig_leaf`

$$A = w h$$
:eqlabel:`eq_area`

:begin_tab:`pytorch`
It is green.
:end_tab:
"""
    files = {
        "config.ini": "[project]\ntitle = Plants",
        "index.md": "Plants\n===\n\n```toc\n:maxdepth: 2\n\nchapter_organs/index\n```\n",
        "chapter_organs/index.md": "# Organs\n\nSee :numref:`sec_leaves`.\n\n```toc\nleaves\n```\n",
        "chapter_organs/leaves.md": leaves,
    }
    book = read_folder(tmp_path, files)
    assert outline(book) == [(1, "Plants"), (1, "Organs"), (2, "Leaves")]
    assert texts(book) == ["See Leaves.", "A leaf is flat, by (1).", "A=wh (1)", "It is green."]
    assert (figures(book), cited_pictures(book)) == ([("img/leaf.svg", "Figure 1", "A leaf.")], ["img/leaf.svg"])
    heading = next(block for block in book.blocks if block.html == "Leaves")
    assert heading.origin == "chapter_organs/leaves.md\\6"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"README.md": "Build it.", "project.ptx": "<project/>", "source/a.ptx": ""}, "PreTeXt.*pretext build"),
        ({"README.md": "Build it.", "src/book.xml": "<pretext></pretext>"}, "PreTeXt"),
        ({"README.md": "Build it.", "main.tex": r"\documentclass{book}", "figures/a.pdf": ""}, "LaTeX.*pandoc"),
        ({"README.md": "Build it.", "now.json": "{}", "index.rst": "Leaves"}, "reStructuredText"),
        ({"README.md": "Build it.", "leaves.sgml": "Leaves"}, "holds no book.*leaves.sgml"),
        ({"myst.yml": "project: {toc: [{file: a.tex}]}", "footer.md": "Us."}, "myst.yml lists no chapter.*a.tex"),
        ({"_quarto.yml": "book: [", "a.qmd": "Leaves."}, "_quarto.yml is not well-formed YAML"),
        ({"a.ipynb": "{"}, "a.ipynb is not a notebook"),
    ],
)
def test_what_is_not_the_book_is_never_taken_for_it(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read_folder(tmp_path, files)


@pytest.mark.parametrize(("name", "message"), [("a.tex", "LaTeX.*pandoc a.tex"), ("a.ptx", "PreTeXt")])
def test_one_latex_or_pretext_file_is_refused_with_advice(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        read_file(tmp_path, name, "Leaves.")


def test_settings_and_templates_beside_a_book_do_not_stop_it(tmp_path):
    files = {"plants.md": "Leaves.", "now.json": '{"public": true}', "style.tex": r"\documentclass{book} $body$"}
    book = read_folder(tmp_path, files)
    assert texts(book) == ["Leaves."]
    assert book.notes == ["Files that were not used: 2 (style.tex; now.json)."]


@pytest.mark.parametrize("link", ["../outside.md", "link.md", ".env", "gone.md", "{outside}"])
def test_includes_stay_within_the_book(tmp_path, link):
    outside = tmp_path / "outside.md"
    outside.write_text("Private.")
    folder = tmp_path / "book"
    folder.mkdir()
    (folder / ".env").write_text("Private.")
    (folder / "link.md").symlink_to(outside)
    (folder / "a.md").write_text(f"Leaves.\n\n{{{{#include {link.format(outside=outside)}}}}}\n")
    with open_books(folder / "a.md") as [book]:
        assert texts(book) == ["Leaves."]
        assert "included file that is missing or outside the book's folder (line 3: " in book.notes[0]


def test_includes_and_lists_that_never_end_are_stopped(tmp_path):
    (tmp_path / "b.md").write_text("Again.\n\n{{#include b.md}}\n")
    book, _ = read_file(tmp_path, "a.md", "{{#include b.md}}\n")
    assert texts(book) == ["Again."]
    assert "includes itself" in book.notes[0]

    (tmp_path / "b.md").write_text("word " * 100_000)
    with pytest.raises(InputError, match="add more than 4 MiB"):
        read_file(tmp_path, "a.md", "```\n" + "{{#include b.md}}\n" * 10)

    aliases = "".join(f"p{n + 1}: &p{n + 1} {{chapters: [*p{n}, *p{n}]}}\n" for n in range(40))
    with pytest.raises(InputError, match="more than 2,000 chapter files"):
        read_folder(tmp_path, {"_quarto.yml": f"p0: &p0 a.qmd\n{aliases}book: *p40", "a.qmd": "Leaves."})


@pytest.mark.parametrize(
    "text",
    [
        "Write to ana@fig-trees.org or @ana.",
        "It costs $5, or US$6 and $ 7 $ 8.",
        "The set {x} has f(x) = {1, 2} at 12:30:45.",
        "Either f(x){-1, 1} or g(x){.5}.",
        "Choose (a)= or 5% of 2^3^.",
    ],
)
def test_ordinary_prose_is_left_alone(tmp_path, text):
    assert read_file(tmp_path, "a.md", text)[1] == [("text", text)]


def test_code_shows_the_dialects_as_typed(tmp_path):
    _, blocks = read_file(tmp_path, "a.qmd", "Type `@fig-a` or `$x$`.\n\n````markdown\n```{r}\n:::\n```\n````")
    assert blocks == [("text", "Type @fig-a or $x$."), ("code", "```{r}\n:::\n```")]


def test_a_formula_that_cannot_be_read_leaves_a_mark(tmp_path):
    book, blocks = read_file(tmp_path, "a.md", "Roots.\n\nSo $\\frac{a$ holds.")
    assert blocks[1] == ("text", "So [formula] holds.")
    assert book.notes == ["Not kept: 1 × formula whose TeX cannot be read (line 3)."]


def test_escaped_brackets_in_plain_markdown_are_no_formula(tmp_path):
    assert read_file(tmp_path, "a.md", r"Set \[a=b\] and \(x\).")[1] == [("text", "Set [a=b] and (x).")]


def test_words_and_formulas_are_those_that_pandoc_finds(tmp_path):
    text = """# Cells {#cells .unnumbered}

::: {.note}
A [cell]{.term} is $a_1$ wide, and costs $5 or $6.^[Or so.]

:::: inner
See [this](https://example.org){target="_blank"} and `code`{.r}:
$$
b
+ c
$$
::::
:::
"""
    book, _ = read_file(tmp_path, "a.qmd", text)
    command = ["pandoc", "--from", "markdown", "--to", "html", "--mathml"]
    html = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    reference, _ = read_file(tmp_path, "pandoc.html", html)
    assert " ".join(texts(book)).split() == " ".join(texts(reference)).split()
    assert texts(book)[0] == "A cell is a₁ wide, and costs $5 or $6."


PIECES = r"""
``` ```{r} ```{figure} ```{note} ```{math} ```{list-table} ```{csv-table} ```{table} ```{code-cell} ::: ::::
:::{figure} {#fig-a} {#tbl-a} {#thm-a} {.callout} {.hidden} (a)= @fig-a @a [@a] {ref}`a` :label:`a` \@ref(a)
![a](a.png) # ## - * > : | |-| $$ $x$ \[ \] \begin{align} \end{align} \def\a{ [^a] [^a]: ^[ ] (ref:a) {{#include
a.md}} {{a}} <div> </div> <table> <label data-next="a"> <header> #| fig-cap: :name: --- word &#1;
"""
SOUP = st.sampled_from([*PIECES.split(), *[" ", "\n", "\n\n"] * 12])


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(SOUP, max_size=40).map("".join), st.sampled_from(["", "quarto", "bookdown", "myst", "d2l"]))
@example("```{csv-table}:::<table>", "")
def test_any_mix_of_dialects_is_read_or_refused(text, tool):
    file = BookFile(text.encode(), "a.md", lambda name: b"Included.", project=Project(tool))
    with suppress(InputError):
        origins = [int(block.origin) for block in markdown.read(file).blocks if block.origin]
        assert all(1 <= origin <= text.count("\n") + 1 for origin in origins)


def test_myst_equations_and_gated_solutions(tmp_path):
    text = """(growth)=
# Growth

```{math}
:label: growth
    y = 2
```

By {eq}`growth` in {ref}`growth`.

```{solution-start} first
```

It is two.

```{solution-end}
```

Next.
"""
    book, _ = read_file(tmp_path, "a.md", text)
    assert texts(book) == ["y=2 (1)", "By (1) in Growth.", "Next."]


def test_a_typed_caption_comes_before_a_pictures_words_and_a_suffix_may_be_left_open(tmp_path):
    (tmp_path / "a.svg").write_text("<svg/>")
    book, _ = read_file(tmp_path, "a.qmd", "It is flat (Figure 2).\n\n![Green](a)\n\nFigure 2. A leaf.")
    assert (figures(book), cited_pictures(book)) == ([("a.svg", "Figure 2", "A leaf.")], ["a.svg"])


def test_markdown_between_html_tags_is_read_as_pandoc_does(tmp_path):
    text = '<div class="box">\nSo <b>now</b> $a^2$ holds (@fig-a).\n![A leaf.](a.png){#fig-a}\n</div>'
    book, _ = read_file(tmp_path, "a.qmd", text)
    assert (texts(book), cited_pictures(book)) == (["So now a² holds."], ["a.png"])


def test_references_are_worded_in_the_books_language(tmp_path):
    text = "# 植物\n\n叶子又薄又平，如 :numref:`fig_leaf`所示。\n\n![叶子](a.png)\n:label:`fig_leaf`"
    book, _ = read_file(tmp_path, "a.md", text)
    assert (figures(book), texts(book)) == ([("a.png", "图 1", "叶子")], ["叶子又薄又平，如 图所示。"])
