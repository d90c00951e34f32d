"""The manual's links lead somewhere, and its API page names the endpoints that exist."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from drf_spectacular.generators import SchemaGenerator
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
MARKDOWN = MarkdownIt().enable("table").use(anchors_plugin, max_level=6)


def parse(page):
    return MARKDOWN.parse(page.read_text(encoding="utf-8"))


def anchors_of(page):
    return {token.attrs["id"] for token in parse(page) if token.type == "heading_open"}


def links_of(page):
    """The addresses of the page's links and pictures, without those on other sites."""
    links = []
    for block in parse(page):
        for token in block.children or []:
            address = token.attrs.get("href") or token.attrs.get("src")
            if address and not urlsplit(address).scheme:
                links.append(address)
    return links


def broken_links(page):
    broken = []
    for link in links_of(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_anchor_resolves(page):
    assert broken_links(page) == []


def test_a_missing_page_picture_or_anchor_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# 1. A rater's page\n\n[a](#1-a-raters-page) [b](page.md#gone) [c](gone.md) ![d](gone.png)")

    assert broken_links(page) == ["page.md#gone", "gone.md", "gone.png"]


def test_the_readme_links_to_every_page():
    linked = {ROOT / urlsplit(link).path for link in links_of(ROOT / "README.md")}

    assert set(ROOT.glob("docs/*.md")) - linked == set()


def test_the_api_page_lists_exactly_the_endpoints():
    served = set()
    for path in SchemaGenerator().get_schema(public=True)["paths"]:
        served.add(re.sub(r"\{\w+\}", "*", path.removeprefix("/api/")))

    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    endpoints = page.split("\n## Endpoints\n")[1].split("\n## ")[0]
    first_cells = re.findall(r"^\| (`.*?) \|", endpoints, re.MULTILINE)
    listed = set()
    for path in re.findall(r"`(.*?)`", " ".join(first_cells)):
        listed.add(re.sub(r"[A-Z]+", "*", urlsplit(path).path))

    assert listed == served
