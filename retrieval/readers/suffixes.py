"""Which file is which format. Forms need this without loading a reader."""

FORMATS = {
    ".json": "json",
    ".epub": "epub",
    ".docx": "word",
    ".md": "markdown",
    ".markdown": "markdown",
    ".qmd": "markdown",
    ".rmd": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".txt": "text",
    ".pdf": "pdf",
}
ACCEPTED = ", ".join(FORMATS)
