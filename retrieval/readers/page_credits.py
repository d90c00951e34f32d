"""What a web page states about its address and its licence."""

import re

from retrieval.licences import parse_licence
from retrieval.readers.markup import Element


def source_of(page: Element) -> str:
    """The page's own address, or "". Wikipedia's API states it as `dc:isVersionOf`."""
    for address in page.xpath("//link[@rel='canonical' or @rel='dc:isVersionOf']/@href"):
        if web_address(address):
            return web_address(address)
    return ""


def licence_of(page: Element) -> str:
    """Its name, such as "CC BY 4.0", or "". In the body, only the footer's is the page's own."""
    in_head = "//link[@rel='license' or @rel='copyright']/@href"
    named = "//head/meta[@name='license' or @name='dcterms.rights']/@content"
    in_footer = "//footer//a[contains(@rel, 'license')][not(ancestor::figure)]/@href"
    for path in (in_head, named, in_footer):
        for stated in page.xpath(path):
            licence = parse_licence(stated[:500])
            if licence.known:
                return licence.label
    return ""


def web_address(stated: str) -> str:
    """The address with its scheme, or "" if it is something else, such as an ISBN."""
    found = re.fullmatch(r"(https?:)?(//[^\s/]+\S{0,2000})", stated.strip())
    return f"{found[1] or 'https:'}{found[2]}" if found else ""
