"""One look for every plot. Import this module late: matplotlib is slow to load."""

import io
import threading

import matplotlib
from cycler import cycler
from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header
from matplotlib.figure import Figure

from enrich_site.middleware import CONTENT_SECURITY_POLICY

# Okabe and Ito's palette, which colour-blind readers can tell apart. Markers add a second cue.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
CONTENT_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf"}

matplotlib.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "font.size": 10,
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "svg.hashsalt": "enrich",
        "text.parse_math": False,  # A "$" in a user's label is a dollar sign.
    }
)
_drawing = threading.Lock()  # matplotlib's font objects are shared between threads.


def new_figure(width: float = 6.4, height: float = 3.6) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def render(figure: Figure, file_type: str) -> bytes:
    if file_type not in CONTENT_TYPES:
        raise Http404
    buffer = io.BytesIO()
    with _drawing:
        figure.savefig(buffer, format=file_type, metadata={"Date" if file_type == "svg" else "CreationDate": None})
    return buffer.getvalue()


def plot_response(plot: Figure | bytes, name: str, file_type: str) -> HttpResponse:
    """Serve a figure, or the cached bytes of one, for an `<img class="plot">` or a download link."""
    content = plot if isinstance(plot, bytes) else render(plot, file_type)
    headers = {
        "Content-Disposition": content_disposition_header(False, f"{name}.{file_type}"),
        "Content-Security-Policy": f"{CONTENT_SECURITY_POLICY}; script-src 'none'; style-src 'unsafe-inline'",
    }
    return HttpResponse(content, content_type=CONTENT_TYPES[file_type], headers=headers)
