"""LaTeX and PreTeXt are not read. They are recognised, so that a README or a figure is not taken for the book."""

import re
from pathlib import Path, PurePosixPath

from enrich_site.errors import InputError
from enrich_site.sources import Source

FILES_LOOKED_INTO = 200
_OPENING_BYTES = 20_000
_LATEX_SUFFIXES = (".tex", ".ltx", ".latex", ".rnw")
_PRETEXT_ROOT = re.compile(rb"<(?:pretext|mathbook)[\s>]")
_LATEX_CLASS = re.compile(rb"\\document(?:class|style)|\\chapter\b|\\section\b")


def refuse_unread_file(path: Path) -> None:
    """Raise InputError if this one file is LaTeX or PreTeXt."""
    suffix = path.suffix.lower()
    if suffix in _LATEX_SUFFIXES:
        raise _latex(path.name, path.name)
    if suffix == ".ptx":
        raise _pretext(path.name)
    if suffix == ".xml":
        with path.open("rb") as file:
            if _PRETEXT_ROOT.search(file.read(_OPENING_BYTES)):
                raise _pretext(path.name)


def refuse_unread_folder(source: Source, manuscripts: list[PurePosixPath]) -> None:
    """Raise InputError if LaTeX or PreTeXt files are at least as many as the `manuscripts` that could be read."""
    paths = sorted((PurePosixPath(name) for name in source.names), key=lambda path: len(path.parts))
    stems = {path.stem for path in manuscripts}
    # A file that has a manuscript's name was made from it, or the other way round.
    paths = [path for path in paths if path.stem not in stems]

    pretext = [path for path in paths if path.suffix.lower() in (".ptx", ".xml")]
    if len(pretext) >= len(manuscripts):
        for path in pretext[:FILES_LOOKED_INTO]:
            if path.suffix.lower() == ".ptx" or _PRETEXT_ROOT.search(source.read(str(path)), 0, _OPENING_BYTES):
                raise _pretext(source.label)

    latex = [path for path in paths if path.suffix.lower() in _LATEX_SUFFIXES]
    if len(latex) >= len(manuscripts):
        for path in latex[:FILES_LOOKED_INTO]:
            data = source.read(str(path))
            is_pandoc_template = b"$body$" in data
            if not manuscripts or (_LATEX_CLASS.search(data) and not is_pandoc_template):
                raise _latex(source.label, "main.tex")


def _latex(label: str, main_file: str) -> InputError:
    return InputError(
        f"{label} is written in LaTeX, which Enrich does not read. Convert it in its own folder with "
        f"“pandoc {main_file} -o book.docx”, and import book.docx. Its PDF can be imported too, "
        "but formulas then keep only their signs."
    )


def _pretext(label: str) -> InputError:
    return InputError(
        f"{label} is written in PreTeXt, which Enrich does not read. Convert it to EPUB: give project.ptx a target "
        "with the name and format “epub”, run “pretext build epub”, and import the .epub file that it writes."
    )
