"""Pandoc's reading of a file, as a second opinion."""

import subprocess

from retrieval.readers.audit.trees import count_tree
from retrieval.readers.markup import parse_html

# By suffix. Its own dialect of Markdown would make typographic quotes, and captions out of alt texts.
PANDOC_FORMATS = {
    ".docx": "docx",
    ".epub": "epub",
    ".html": "html",
    ".md": "markdown-smart-implicit_figures-citations",
    ".qmd": "markdown-smart-implicit_figures-citations",
    ".rmd": "markdown-smart-implicit_figures-citations",
}


def pandoc_contents(path):
    """The runs, formulas and pictures that pandoc finds, for `audit.compare.missing`."""
    command = ["pandoc", "--from", PANDOC_FORMATS[path.suffix.lower()], "--to", "html", "--mathml", "--wrap", "none"]
    result = subprocess.run([*command, "--no-highlight", str(path)], capture_output=True, text=True, check=True)
    root = parse_html(result.stdout, path.name)
    for added_by_pandoc in root.xpath("//a[@class='footnote-ref' or @class='footnote-back']"):
        added_by_pandoc.clear(keep_tail=True)
    return count_tree(root)
