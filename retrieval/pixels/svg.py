"""SVG is drawn to pixels, and never served: it can hold scripts and name other files."""

import re
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from lxml import etree

from enrich_site.errors import InputError
from retrieval.pixels.svg_labels import draw_labels

LONGEST_SIDE = 2400
MAX_SECONDS = 10  # of the processor's time, so that a busy machine keeps the same pictures
WINDOWS_SECONDS = 60  # by the clock: Windows has no timer for the processor's time
MAX_MEMORY = 2 * 2**30
PNG_SIGNATURE = b"\x89PNG\r\n"
MISSING_CHARACTER = re.compile(r"No fonts with a (.)/U\+")
SELF_CONTAINED = re.compile(r"\s*(#|data:image/(png|jpe?g|gif|webp)[;,])", re.IGNORECASE)

# A few lines of SVG can ask for endless work, so a child process draws it, within limits.
RENDERER = f"""
import signal, sys, resvg_py
if sys.platform != "win32":
    signal.setitimer(signal.ITIMER_PROF, float(sys.argv[2]))
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_AS, ({MAX_MEMORY}, {MAX_MEMORY}))
sys.stdout.buffer.write(resvg_py.svg_to_bytes(
    sys.stdin.buffer.read().decode(), width={LONGEST_SIDE}, height={LONGEST_SIDE}, dpi=96,
    background="white", font_dirs=[sys.argv[1]], font_family="DejaVu Sans",
    serif_family="DejaVu Serif", sans_serif_family="DejaVu Sans",
    monospace_family="DejaVu Sans Mono", log_information=True))
"""


def looks_like_svg(data: bytes) -> bool:
    start = data[:8192].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return start.startswith(b"<") and b"svg" in start


def render_svg(data: bytes) -> bytes:
    """The drawing as PNG, without anything that it links to."""
    root = _parse(data)
    _remove_links(root)
    draw_labels(root)
    too_slow = InputError(f"an SVG that takes over {MAX_SECONDS} seconds to draw")
    try:
        output = subprocess.run(
            [sys.executable, "-P", "-c", RENDERER, _bundled_fonts(), str(MAX_SECONDS)],
            input=etree.tostring(root, encoding="utf-8"),
            capture_output=True,
            timeout=WINDOWS_SECONDS if sys.platform == "win32" else None,
            check=True,
        ).stdout
    except subprocess.TimeoutExpired:
        raise too_slow from None
    except subprocess.CalledProcessError as error:
        if sys.platform != "win32" and error.returncode == -signal.SIGPROF:
            raise too_slow from None
        raise InputError("an SVG that cannot be drawn") from None
    log, signature, rest = output.partition(PNG_SIGNATURE)  # The renderer prints its warnings first.
    _check_letters(log.decode(errors="replace"))
    return signature + rest


def _check_letters(log: str) -> None:
    """Letters that no font has would be drawn as empty boxes."""
    for character in MISSING_CHARACTER.findall(log):
        if character.isalpha():
            raise InputError(f"an SVG with letters such as “{character}”, for which no font is installed")


def _parse(data: bytes) -> etree._Element:
    # Illustrator writes its namespaces as internal entities; libxml2 bounds their expansion.
    parser = etree.XMLParser(resolve_entities="internal", no_network=True)
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"a damaged SVG ({error.msg})") from None
    if etree.QName(root).localname != "svg":
        raise InputError("not a picture in a known format")
    return root


def _remove_links(root: etree._Element) -> None:
    for element in root.iter(etree.Element):
        for name, value in element.items():
            if name.endswith("href") and not SELF_CONTAINED.match(value):
                del element.attrib[name]


def _bundled_fonts() -> str:
    """Matplotlib's fonts, so that labels are drawn on a server that has none installed."""
    package = find_spec("matplotlib")
    assert package and package.origin
    return str(Path(package.origin).parent / "mpl-data" / "fonts" / "ttf")
