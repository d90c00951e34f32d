"""A few SVG shapes on an 800 by 600 canvas, and the register of the demo's drawings."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import resvg_py

INK = "#24323f"
PAPER = "#fbf8f1"
WHITE = "#ffffff"
RED = "#d9503f"
AMBER = "#f6b63c"
GREEN = "#4c9a57"
BLUE = "#2f7fc1"
GRADIENTS = {
    "space": ("#0b1030", "#232c63"),
    "sky": ("#7fc1ee", "#e6f5fc"),
    "dusk": ("#33295c", "#f59b63"),
    "storm": ("#252c40", "#6b7893"),
    "sea": ("#3a9bd0", "#0f3f73"),
    "meadow": ("#8cc665", "#3f8a4c"),
    "lava": ("#ffd04d", "#e2452b"),
    "rock": ("#8a7566", "#54463f"),
}
DEFINITIONS = "".join(
    f'<linearGradient id="{name}" x2="0" y2="1"><stop stop-color="{top}"/>'
    f'<stop offset="1" stop-color="{bottom}"/></linearGradient>'
    for name, (top, bottom) in GRADIENTS.items()
) + (
    '<radialGradient id="glow"><stop offset=".4" stop-color="#ffe9a3" stop-opacity=".9"/>'
    '<stop offset="1" stop-color="#ffe9a3" stop-opacity="0"/></radialGradient>'
    '<radialGradient id="shade" cx=".3" cy=".35" r=".85"><stop offset=".4" stop-opacity="0"/>'
    '<stop offset="1" stop-opacity=".55"/></radialGradient>'
)

Shapes = Iterator[str]
Drawer = Callable[[], Shapes]


@dataclass(frozen=True)
class Drawing:
    caption: str
    background: str
    draw: Drawer

    def png(self) -> bytes:
        body = rect(0, 0, 800, 600, self.background) + "".join(self.draw())
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 600"><defs>{DEFINITIONS}</defs>{body}</svg>'
        # matplotlib's font is the only one that every installation has.
        font = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
        return bytes(resvg_py.svg_to_bytes(svg_string=svg, width=960, skip_system_fonts=True, font_files=[str(font)]))


DRAWINGS: dict[str, Drawing] = {}  # by file name


def drawing(caption: str, background: str = PAPER) -> Callable[[Drawer], Drawer]:
    """Add a function that yields shapes to `DRAWINGS`, under a file name made from its own."""

    def register(draw: Drawer) -> Drawer:
        DRAWINGS[f"{draw.__name__.replace('_', '-')}.png"] = Drawing(caption, background, draw)
        return draw

    return register


def _shape(tag: str, fill: str, body: str = "", **attributes: object) -> str:
    """An SVG element. `fill` is a colour, or the name of a gradient."""
    attributes["fill"] = f"url(#{fill})" if f'id="{fill}"' in DEFINITIONS else fill
    listed = " ".join(f'{name.replace("_", "-")}="{value}"' for name, value in attributes.items())
    return f"<{tag} {listed}>{body}</{tag}>"


def rect(x: float, y: float, width: float, height: float, fill: str, **style: object) -> str:
    return _shape("rect", fill, "", x=x, y=y, width=width, height=height, **style)


def oval(x: float, y: float, rx: float, ry: float, fill: str, turn: float = 0, **style: object) -> str:
    return _shape("ellipse", fill, "", cx=x, cy=y, rx=rx, ry=ry, transform=f"rotate({turn} {x} {y})", **style)


def disc(x: float, y: float, radius: float, fill: str, **style: object) -> str:
    return oval(x, y, radius, radius, fill, 0, **style)


def area(path: str, fill: str, **style: object) -> str:
    return _shape("path", fill, "", d=path, **style)


def line(path: str, colour: str = INK, width: float = 2, **style: object) -> str:
    return area(
        path, "none", stroke=colour, stroke_width=width, stroke_linecap="round", stroke_linejoin="round", **style
    )


def label(x: float, y: float, words: str, colour: str = INK, size: int = 22, anchor: str = "middle") -> str:
    return _shape("text", colour, words, x=x, y=y, font_size=size, font_family="DejaVu Sans", text_anchor=anchor)


def moved(x: float, y: float, *shapes: str, scale: float = 1, turn: float = 0) -> str:
    return f'<g transform="translate({x} {y}) rotate({turn}) scale({scale})">{"".join(shapes)}</g>'


def through(points: Iterable[tuple[float, float]]) -> str:
    """An SVG path of straight lines through these points."""
    return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def polar(x: float, y: float, radius: float, degrees: float) -> tuple[float, float]:
    return x + radius * math.cos(math.radians(degrees)), y + radius * math.sin(math.radians(degrees))


def scatter(count: int, left: float, top: float, right: float, bottom: float) -> list[tuple[float, float, float]]:
    """Points in a box, each with a size between 0 and 1, and the same on every call."""
    rng = random.Random(count)
    return [(rng.uniform(left, right), rng.uniform(top, bottom), rng.random()) for _ in range(count)]


def arrow(x: float, y: float, to_x: float, to_y: float, colour: str = INK, width: float = 5) -> str:
    head = area("M3,0 L-2,-2.4 L-2,2.4Z", colour)
    turn = math.degrees(math.atan2(to_y - y, to_x - x))
    return line(f"M{x},{y} {to_x},{to_y}", colour, width) + moved(to_x, to_y, head, scale=width, turn=turn)


def callout(x: float, y: float, at_x: float, at_y: float, words: str) -> str:
    """Words at (x, y), joined by a line to what they name."""
    is_to_the_right = x > at_x
    side = 10 if is_to_the_right else -10
    anchor = "start" if is_to_the_right else "end"
    pointer = line(f"M{x},{y} {at_x},{at_y}") + disc(at_x, at_y, 4, INK)
    return pointer + label(x + side, y + 7, words, anchor=anchor)


def stars() -> str:
    return "".join(disc(x, y, 0.5 + size**3 * 1.6, WHITE, opacity=0.8) for x, y, size in scatter(130, 0, 0, 800, 600))


def sun(x: float, y: float, radius: float) -> str:
    return disc(x, y, radius * 1.8, "glow") + disc(x, y, radius, "#ffcb3d")


def globe(x: float, y: float, radius: float, turn: float = 0) -> str:
    land = (
        "M-62,-62 Q-35,-85 -8,-76 Q2,-58 -18,-48 Q-22,-28 -42,-22 Q-40,-6 -22,0 Q4,8 -2,32 Q-16,50 -24,80 "
        "Q-42,56 -40,30 Q-58,14 -48,-6 Q-76,-28 -62,-62Z M28,-72 Q60,-72 82,-42 Q74,-30 54,-36 Q34,-36 28,-72Z "
        "M30,-18 Q52,-34 80,-20 Q94,4 76,28 Q70,56 54,60 Q48,34 48,18 Q22,12 30,-18Z"
    )
    return moved(x, y, disc(0, 0, 100, "#3d8fd6"), area(land, "#6dbb6a"), scale=radius / 100, turn=turn)


def cloud(x: float, y: float, scale: float = 1, colour: str = WHITE) -> str:
    puffs = (disc(*puff, colour) for puff in ((-55, 0, 30), (-15, -22, 42), (30, -10, 34), (62, 6, 24)))
    return moved(x, y, *puffs, rect(-55, 0, 117, 30, colour), scale=scale)


def pine(x: float, y: float, scale: float = 1, colour: str = "#25634a") -> str:
    crown = area("M0,-90 L20,-55 10,-55 28,-28 16,-28 36,0 -36,0 -16,-28 -28,-28 -10,-55 -20,-55Z", colour)
    return moved(x, y, rect(-4, 0, 8, 14, "#5c4433"), crown, scale=scale)


def leaf(x: float, y: float, scale: float, turn: float, colour: str = GREEN) -> str:
    veins = "M0,0 H88"
    for start in (14, 34, 54):
        for side in (-1, 1):
            veins += f" M{start},0 l15,{side * (19 - start / 7)}"
    blade = area("M0,0 C14,-38 70,-34 100,0 C70,34 14,38 0,0Z", colour)
    return moved(x, y, blade, line(veins, "#cfe8b0", 1.3), scale=scale, turn=turn)


def plot(title: str, heights: list[float], x_labels: list[str], y_labels: list[str], colour: str) -> Shapes:
    """A line chart of evenly spaced heights between 0 and 1."""
    yield label(400, 62, title, size=27)
    for step, words in enumerate(y_labels):
        y = 510 - 400 * step / (len(y_labels) - 1)
        yield line(f"M120,{y} H740", "#ddd6c6") + label(106, y + 7, words, size=20, anchor="end")
    for step, words in enumerate(x_labels):
        yield label(120 + 620 * step / (len(x_labels) - 1), 548, words, size=20)
    curve = through((120 + 620 * step / (len(heights) - 1), 510 - 400 * height) for step, height in enumerate(heights))
    yield area(f"{curve} V510 H120Z", colour, opacity=0.18) + line(curve, colour, 5)
