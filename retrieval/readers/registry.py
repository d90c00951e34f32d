"""The formats that a book can come in. A new one is a module with `read(file: BookFile)`, and a line here.

Readers are named and not imported: forms need the suffixes alone, and loading all the readers takes longer than
reading a short book.
"""

from dataclasses import dataclass
from importlib import import_module

from retrieval.readers.structure import BookFile, Manuscript


@dataclass(frozen=True)
class InputFormat:
    module: str
    suffixes: tuple[str, ...]
    is_text: bool = True  # A text file is measured before it is parsed. The reader of any other sets its own limits.

    def read(self, file: BookFile) -> Manuscript:
        book: Manuscript = import_module(self.module).read(file)
        return book


FORMATS = {
    "json": InputFormat("retrieval.readers.book_json", (".json",)),
    "epub": InputFormat("retrieval.readers.epub", (".epub",), is_text=False),
    "word": InputFormat("retrieval.readers.word", (".docx",), is_text=False),
    "markdown": InputFormat("retrieval.readers.markdown", (".md", ".markdown", ".qmd", ".rmd")),
    "notebook": InputFormat("retrieval.readers.notebook", (".ipynb",)),
    "html": InputFormat("retrieval.readers.webpage", (".html", ".htm", ".xhtml")),
    "text": InputFormat("retrieval.readers.plain_text", (".txt",)),
    "pdf": InputFormat("retrieval.readers.pdf", (".pdf",), is_text=False),
}


def _names_by_suffix() -> dict[str, str]:
    names = {}
    for name, input_format in FORMATS.items():
        for suffix in input_format.suffixes:
            names[suffix] = name
    return names


FORMAT_BY_SUFFIX = _names_by_suffix()
ACCEPTED = ", ".join(FORMAT_BY_SUFFIX)
