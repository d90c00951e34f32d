"""Drawings of water, weather and light."""

from .canvas import (
    BLUE,
    INK,
    RED,
    WHITE,
    Shapes,
    area,
    arrow,
    cloud,
    disc,
    drawing,
    label,
    line,
    moved,
    pine,
    rect,
    scatter,
    sun,
)

SPECTRUM = ["#e5484d", "#f58b3c", "#f8d648", "#5dbb63", "#3f9be0", "#4a5bc4", "#8a55c2"]


def rain(count: int, left: float, top: float, right: float, bottom: float, colour: str) -> str:
    return "".join(line(f"M{x},{y} l-5,16", colour, 3) for x, y, _ in scatter(count, left, top, right, bottom))


@drawing("The water cycle: evaporation from the sea, condensation into clouds, rain and runoff.", "sky")
def water_cycle() -> Shapes:
    yield sun(715, 80, 42) + rect(0, 450, 800, 150, "sea")
    yield area("M0,330 L110,235 200,330 260,295 420,470 H0Z", "#8496b3")
    yield area("M0,400 Q220,350 400,450 Q480,520 440,600 H0Z", "meadow")
    yield line("M175,385 Q130,450 250,470 T455,535", "#3a9bd0", 17) + pine(55, 480, 0.8) + pine(110, 540, 0.9)
    yield cloud(520, 115, 1.05) + rain(30, 110, 135, 270, 250, BLUE) + cloud(190, 95, 1.25, "#8e9db3")
    yield from (arrow(x, 430, x - 20, 275, "#e07b2a", 6) for x in (560, 620, 680))
    yield arrow(405, 105, 330, 105) + arrow(270, 505, 350, 530, WHITE)
    yield label(620, 495, "Evaporation", WHITE, 25) + label(530, 190, "Condensation", size=25)
    yield label(365, 255, "Precipitation", size=25) + label(275, 565, "Runoff", WHITE, 25)


@drawing("A bar chart of where the Earth's water is: nearly all of it is in the oceans.")
def where_water_is() -> Shapes:
    yield label(400, 80, "Where the Earth's water is", size=29)
    stores = {"Oceans": 96.5, "Ice and snow": 1.7, "Groundwater": 1.7, "All the rest": 0.1}
    for row, (store, share) in enumerate(stores.items()):
        y = 145 + 100 * row
        width = 1 + 4.6 * share
        yield label(205, y + 40, store, anchor="end") + rect(225, y, width, 64, BLUE, rx=4)
        yield label(238 + width, y + 40, f"{share}%", anchor="start")


@drawing("A model of a water molecule: one oxygen atom bonded to two hydrogen atoms.", "#e6f2f8")
def water_molecule() -> Shapes:
    yield line("M210,385 L400,238 590,385", "#9aa7b4", 34)
    for x, y, radius, colour, symbol in (
        (400, 238, 125, RED, "O"),
        (210, 385, 76, WHITE, "H"),
        (590, 385, 76, WHITE, "H"),
    ):
        yield disc(x, y, radius, colour) + disc(x, y, radius, "shade", opacity=0.6)
        yield label(x, y + 22, symbol, WHITE if colour == RED else INK, 62)
    yield label(400, 540, "Water, H₂O", size=32)


@drawing("An iceberg floats in the ocean with most of its ice below the surface.", "sky")
def iceberg() -> Shapes:
    yield cloud(130, 80, 0.7) + cloud(670, 100, 0.55) + rect(0, 200, 800, 400, "sea")
    yield area("M265,200 L190,300 235,430 340,520 410,575 520,490 615,340 545,200Z", "#9fd8ef", opacity=0.85)
    yield area("M420,200 L370,340 440,420 410,575 520,490 615,340 545,200Z", "#5fb0d9", opacity=0.8)
    yield area("M265,200 L315,140 345,152 400,78 455,140 490,132 545,200Z", WHITE)
    yield area("M400,78 L455,140 490,132 545,200 H420 L392,150Z", "#cfe8f5")


@drawing("A thunderstorm, with lightning and heavy rain falling from dark clouds.", "storm")
def thunderstorm() -> Shapes:
    yield rain(170, 60, 200, 760, 540, "#a9bad6")
    bolt = "M410,190 L365,300 420,315 355,420 392,432 345,545 M420,315 L480,380 468,440"
    yield line(bolt, "#fff3b0", 26, opacity=0.2) + line(bolt, "#fff6c4", 8)
    yield cloud(190, 140, 2.1, "#4a536c") + cloud(620, 145, 2.1, "#515b75") + cloud(405, 145, 2.5, "#39415a")
    yield (
        area("M0,530 Q200,490 400,540 T800,515 V600 H0Z", "#1d3330")
        + pine(110, 520, 1, "#162826")
        + pine(690, 545, 1.2, "#162826")
    )


@drawing("Three kinds of cloud by height: wispy cirrus, heaped cumulus and flat stratus.", "sky")
def cloud_types() -> Shapes:
    for x, y, size in scatter(16, 70, 65, 380, 135):
        yield line(f"M{x},{y} q80,4 {110 + 40 * size},-32", WHITE, 3 + 4 * size, opacity=0.75)
    yield cloud(190, 290, 1.4) + cloud(420, 300, 1.05)
    yield line("M90,440 H420 M160,465 H510 M70,490 H380", "#b5c1cf", 32)
    yield label(660, 105, "Cirrus", size=28) + label(660, 300, "Cumulus", size=28) + label(660, 472, "Stratus", size=28)
    yield area("M0,560 Q200,525 400,560 T800,550 V600 H0Z", "meadow")


@drawing("A snowflake: an ice crystal with six branching arms.", "sea")
def snowflake() -> Shapes:
    yield from (disc(x, y, 2 + 5 * size, WHITE, opacity=0.25) for x, y, size in scatter(60, 0, 0, 800, 600))
    twigs = " ".join(
        f"M{at},0 l{length / 2},{side * length * 0.87}"
        for at, length in ((85, 42), (130, 78), (175, 54), (215, 28))
        for side in (-1, 1)
    )
    arm = line(f"M0,0 H250 {twigs} M52,0 L26,45", "#f0faff", 9)
    yield from (moved(400, 300, arm, turn=30 + 60 * step) for step in range(6))


@drawing("A rainbow arches over green hills after a shower.", "sky")
def rainbow() -> Shapes:
    for band, colour in enumerate(SPECTRUM):
        yield disc(400, 500, 360 - 17 * band, "none", stroke=colour, stroke_width=17.5, opacity=0.85)
    yield rain(24, 610, 130, 760, 280, "#6ea9d6") + cloud(690, 105, 1.05) + cloud(110, 130, 0.8)
    yield area("M0,470 Q180,390 400,480 T800,440 V600 H0Z", "#9bcf72") + area(
        "M0,550 Q300,470 520,535 T800,520 V600 H0Z", "meadow"
    )
    yield pine(215, 515, 0.9) + pine(280, 520, 0.65) + pine(620, 555)


@drawing("A glass prism splits a beam of white light into the colours of the spectrum.", "#11142b")
def prism() -> Shapes:
    yield line("M0,385 L318,277", WHITE, 9)
    for band, colour in enumerate(SPECTRUM):
        x = 472 + 3 * band
        y = 261 + 5 * band
        yield area(f"M{x},{y} L800,{340 + 26 * band} v27 L{x + 3},{y + 5}Z", colour)
    yield area("M318,272 L472,261 493,296 315,282Z", WHITE, opacity=0.55)
    yield area("M400,135 L585,455 H215Z", "#bfe1ff", fill_opacity=0.18, stroke="#dcefff", stroke_width=4)
