"""Drawings of rocks, volcanoes and earthquakes."""

import math

from .canvas import (
    INK,
    RED,
    WHITE,
    Shapes,
    area,
    arrow,
    callout,
    cloud,
    disc,
    drawing,
    globe,
    label,
    line,
    moved,
    oval,
    pine,
    rect,
    scatter,
    sun,
    through,
)


@drawing("A cutaway of the Earth's layers: crust, mantle, outer core and inner core.")
def earth_layers() -> Shapes:
    yield globe(300, 300, 245)
    for radius, colour in ((245, "#6d5243"), (236, "#dd5f34"), (134, "#f7a234"), (47, "#ffeb9c")):
        yield area(f"M300,{300 - radius} A{radius},{radius} 0 0 1 300,{300 + radius}Z", colour)
    yield callout(600, 110, 452, 113, "Crust") + callout(600, 225, 475, 225, "Mantle")
    yield callout(600, 340, 320, 305, "Inner core") + callout(600, 455, 365, 370, "Outer core")


@drawing("Lines of the Earth's magnetic field loop from pole to pole.", "space")
def magnetic_field() -> Shapes:
    angles = [math.pi * step / 60 for step in range(121)]
    for reach in (160, 220, 290, 375, 500):
        loop = through((reach * math.sin(a) ** 3, reach * math.sin(a) ** 2 * math.cos(a)) for a in angles)
        yield moved(400, 300, line(loop, "#7fd6f2", 3, opacity=0.75), turn=11)
    yield globe(400, 300, 100) + disc(400, 300, 100, "shade")


@drawing("A cross-section of a volcano, with its magma chamber, vent, crater and ash cloud.", "sky")
def volcano_section() -> Shapes:
    yield cloud(400, 95, 1.25, "#8b8c96") + cloud(330, 75, 0.9, "#a7a8b1")
    for depth, colour in enumerate(("#6f5b50", "#a08670", "#7c6657", "#b0977d")):
        top = 180 + 58 * depth
        half = 340 - 62 * depth
        yield area(f"M{370 - half},430 Q270,{top + 170} 335,{top} H405 Q470,{top + 170} {370 + half},430Z", colour)
    yield rect(0, 425, 800, 175, "#cdb08b") + rect(0, 500, 800, 100, "#b99a76") + rect(0, 420, 800, 12, "#6aa85c")
    yield oval(370, 525, 140, 52, "#ea5a2d") + area("M356,490 L361,205 338,178 H402 L379,205 384,490Z", "#ea5a2d")
    yield line("M370,380 Q420,350 466,296 M338,182 Q300,280 232,335", "#ea5a2d", 10) + oval(370, 527, 96, 28, "#ffb63d")
    yield callout(580, 85, 470, 95, "Ash cloud") + callout(580, 180, 395, 183, "Crater")
    yield callout(580, 265, 372, 265, "Vent") + callout(580, 540, 470, 528, "Magma chamber")
    yield callout(160, 250, 275, 292, "Lava flow")


@drawing("A volcano erupts at dusk, and glowing lava runs down its slopes.", "dusk")
def eruption() -> Shapes:
    yield cloud(420, 150, 1.9, "#4b3f58") + cloud(540, 115, 1.5, "#5d4d66") + disc(400, 245, 150, "glow", opacity=0.7)
    yield area("M362,275 L325,165 378,218 398,110 420,215 478,155 438,275Z", "lava")
    yield from (disc(x, y, 2 + 5 * size, "#ffb43c") for x, y, size in scatter(36, 280, 100, 520, 250))
    yield area("M20,600 Q260,450 345,262 Q400,280 455,262 Q540,450 780,600Z", "#30253a")
    yield line("M365,272 Q350,360 305,410 T250,520 M402,276 Q420,360 395,420 T420,560", "#f4622c", 13)
    yield line("M440,270 Q462,350 510,400 T560,490", "#ffa53a", 9)
    yield area("M0,540 Q200,505 400,555 T800,530 V600 H0Z", "#1b1626")


@drawing("An oceanic plate sinks beneath a continental plate at a subduction zone.", "sky")
def subduction() -> Shapes:
    yield rect(0, 200, 480, 120, "sea") + rect(0, 320, 800, 280, "#ee9350")
    yield area("M320,292 L430,200 500,175 570,85 596,85 660,175 800,185 V375 H470Z", "#c2a37c")
    yield area("M0,275 H250 Q330,275 400,335 L720,600 H600 L345,385 Q300,350 240,350 H0Z", "#5d5a63")
    yield (
        line("M590,470 Q560,400 586,330 T583,90", RED, 10)
        + oval(588, 285, 36, 22, RED)
        + cloud(610, 48, 0.55, "#9a9ba5")
    )
    yield label(105, 320, "Oceanic plate", WHITE) + arrow(210, 312, 270, 312, WHITE) + arrow(420, 402, 500, 468, WHITE)
    yield label(715, 240, "Continental") + label(715, 268, "plate") + label(170, 500, "Mantle", size=26)
    yield callout(270, 130, 335, 278, "Trench")


@drawing("A seismogram of an earthquake, on which the P waves arrive before the S waves.")
def seismogram() -> Shapes:
    yield from (line(f"M{at},0 V600 M0,{at} H800", "#ebe3d1") for at in range(0, 800, 40))

    def shaking(x: float) -> float:
        bursts = ((150, 55), (340, 135), (500, 215))
        return 3 + sum(height * math.exp((start - x) / 60) for start, height in bursts if x > start)

    jitter = (size for _, _, size in scatter(180, 0, 0, 0, 0))
    trace = ((40 + 4 * n, 330 + (-1) ** n * shaking(40 + 4 * n) * (0.35 + 0.6 * size)) for n, size in enumerate(jitter))
    yield line(through(trace), RED, 2.5)
    yield label(170, 240, "P waves") + label(355, 165, "S waves") + label(545, 85, "Surface waves")
    yield arrow(320, 565, 480, 565, INK, 3) + label(270, 572, "Time")


@drawing("A range of snow-capped mountains above a lake and a pine forest.", "sky")
def mountains() -> Shapes:
    yield sun(680, 95, 36) + cloud(130, 105, 0.8)
    for x, y, scale in ((130, 200, 0.75), (650, 175, 0.85), (380, 90, 1.1)):
        faces = area("M0,0 L290,340 H-290Z", "#8496b3") + area("M0,0 L290,340 H40 L-14,190 22,110Z", "#627596")
        yield moved(x, y, faces, area("M0,0 L86,101 50,88 26,122 -6,90 -42,116 -52,86 -86,101Z", WHITE), scale=scale)
    yield rect(0, 440, 800, 160, "sea") + line("M300,475 h130 M380,505 h150 M330,540 h90", "#bfe4f7", 3)
    yield area("M0,430 Q200,450 290,600 H0Z M800,440 Q640,470 580,600 H800Z", "meadow")
    yield pine(45, 480, 1.4) + pine(130, 520, 1.2) + pine(65, 575, 1.2) + pine(745, 510, 1.4) + pine(675, 570, 1.1)


@drawing("Layers of sedimentary rock, broken by a fault along which one side has slipped down.", "sky")
def fault() -> Shapes:
    for depth, colour in enumerate(("#6aa85c", "#dcb77f", "#b9784e", "#ecd7ab", "#8d6a55", "#c9966a", "#665247")):
        top = 160 + max(0, 70 * depth - 48)
        for edge, y in ((0, top), (800, top + 85)):
            yield area(f"M{edge},{y} H{220 + 0.55 * y} L550,600 H{edge}Z", colour)
    yield line("M308,160 L550,600", INK, 5) + arrow(385, 400, 335, 310, WHITE, 7) + arrow(470, 350, 520, 440, WHITE, 7)
    yield (
        pine(90, 148)
        + pine(190, 150, 0.8)
        + pine(690, 233)
        + cloud(620, 70, 0.7)
        + callout(420, 160, 332, 203, "Fault")
    )
