"""bookdown: the files in `rmd_files` of `_bookdown.yml`, or else `index.Rmd` and the other .Rmd files by name."""

import posixpath

from retrieval.readers.layouts.layout import Layout, is_unpublished
from retrieval.readers.settings_text import Settings, as_text, is_off, mapping


def read(layout: Layout) -> None:
    settings = layout.settings("_bookdown.yml")
    listed = settings.get("rmd_files")
    for_the_web = mapping(listed).get("html") or mapping(listed).get("latex") or listed
    links = [as_text(item) for item in layout.lines(for_the_web)]
    if layout.find("index.Rmd"):
        layout.add("index.Rmd")
    for link in links or _unlisted_chapters(layout, settings):
        layout.add(link)


def _unlisted_chapters(layout: Layout, settings: Settings) -> list[str]:
    """Those at the top, and then those in the folders that `rmd_subdir` names, or in all if it says yes."""
    merged_book = as_text(settings.get("book_filename")).removesuffix(".Rmd") + ".Rmd"
    links = [link for link in layout.links() if link.lower().endswith(".rmd") and link != merged_book]
    links = sorted((link for link in links if not is_unpublished(link)), key=str.lower)
    chapters = [link for link in links if "/" not in link and link.lower() != "readme.rmd"]
    for item in layout.lines(settings.get("rmd_subdir")):
        folder = posixpath.normpath(as_text(item))
        if folder.lower() in ("true", "yes"):
            chapters += [link for link in links if "/" in link]
        elif not is_off(folder):
            chapters += [link for link in links if link.startswith(f"{folder}/")]
    return chapters
