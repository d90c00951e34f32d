"""Drawings of cells, plants and animals."""

import math

from .canvas import (
    AMBER,
    BLUE,
    GREEN,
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
    label,
    leaf,
    line,
    moved,
    oval,
    polar,
    rect,
    scatter,
    sun,
    through,
)


def blossom(x: float, y: float, radius: float, petals: int, colour: str, heart: str) -> str:
    ring = (
        oval(*polar(0, 0, 64, turn), 38, 200 / petals, colour, turn, stroke=INK, stroke_opacity=0.12)
        for turn in range(0, 360, 360 // petals)
    )
    return moved(x, y, *ring, disc(0, 0, 20 + petals, heart), scale=radius / 100)


@drawing("A plant cell with its cell wall, nucleus, vacuole, chloroplasts and mitochondria.")
def plant_cell() -> Shapes:
    yield rect(50, 60, 480, 480, "#5c9e54", rx=80) + rect(
        70, 80, 440, 440, "#dff0c4", rx=62, stroke="#b3d58a", stroke_width=7
    )
    yield area(
        "M150,260 Q160,190 250,215 Q300,290 390,285 Q450,330 400,400 Q300,450 190,415 Q135,370 150,260Z", "#b5e0f2"
    )
    yield disc(390, 185, 62, "#b08ad0") + disc(400, 178, 22, "#7650a0")
    for x, y, turn in ((140, 145, -30), (255, 135, 10), (108, 400, 80), (215, 475, 10), (455, 410, -65)):
        yield moved(
            x,
            y,
            oval(0, 0, 38, 21, "#3f8f4c"),
            line("M-18,-8 v16 M-6,-11 v22 M6,-11 v22 M18,-8 v16", "#a9dc8a", 5),
            turn=turn,
        )
    for x, y, turn in ((365, 478, -10), (110, 240, 100)):
        yield moved(
            x, y, oval(0, 0, 34, 17, "#ee8f55"), line("M-22,0 l7,-8 7,16 8,-16 8,16 7,-16 7,8", WHITE), turn=turn
        )
    yield (
        callout(580, 100, 497, 100, "Cell wall")
        + callout(580, 195, 430, 195, "Nucleus")
        + callout(580, 315, 370, 335, "Vacuole")
    )
    yield callout(580, 410, 460, 410, "Chloroplast") + callout(580, 500, 385, 478, "Mitochondrion")


@drawing("The double helix of DNA, with pairs of bases between its two strands.", "space")
def dna() -> Shapes:
    def swing(x: float) -> float:
        return 105 * math.sin(x / 68)

    pairs = [(RED, "#62c47a"), (AMBER, "#5aaef0"), ("#62c47a", RED), ("#5aaef0", AMBER)]
    rungs = []
    for step, (_, _, chance) in enumerate(scatter(50, 0, 0, 0, 0)):
        x = 21.4 * step - 524
        for side, colour in zip((1, -1), pairs[int(4 * chance)], strict=True):
            rungs.append(line(f"M{x},0 V{side * swing(x)}", colour, 9))
    strands = []
    for side, colour in ((1, "#b9c6f5"), (-1, "#eef1ff")):
        points = [(x, side * swing(x)) for x in range(-540, 540, 6)]
        strands.append(line(through(points), colour, 19))
    yield moved(400, 300, *rungs, *strands, turn=-28)


@drawing("Rod-shaped bacteria, single cells without a nucleus, as if seen through a microscope.", "#1b2430")
def bacteria() -> Shapes:
    yield disc(400, 300, 280, "#f4efd9")
    rod = line("M40,0 q12,-14 22,0 t22,0", "#8a55a8", 2) + rect(
        -42, -17, 84, 34, "#b57fd0", rx=17, stroke="#74419a", stroke_width=3
    )
    for step, (turn, _, size) in enumerate(scatter(15, 0, 0, 360, 0)):
        place = polar(400, 300, 56 * math.sqrt(step + 0.4), 137.5 * step)
        yield moved(
            *place, rod, line("M-22,0 q8,-12 15,0 t15,0 t14,0", "#f1dcfa", 3), turn=turn, scale=0.7 + 0.25 * size
        )


@drawing("Photosynthesis: a leaf uses sunlight, water and carbon dioxide to make sugar and oxygen.", "#eef7ee")
def photosynthesis() -> Shapes:
    yield sun(105, 95, 52) + line("M255,500 L300,430", GREEN, 12) + leaf(290, 445, 3.9, -54)
    yield arrow(185, 145, 300, 220, "#e9a21f", 8) + label(290, 130, "Sunlight", size=25)
    yield arrow(110, 345, 240, 335, "#6b7893", 8) + label(130, 305, "Carbon dioxide", size=25)
    yield arrow(175, 565, 228, 515, BLUE, 8) + label(115, 560, "Water", size=25)
    yield arrow(560, 225, 680, 195, "#2aa5a0", 8) + label(660, 160, "Oxygen", size=25)
    yield arrow(505, 380, 620, 440, RED, 8) + label(660, 495, "Sugar", size=25)


@drawing("A seed germinates and grows into a seedling with roots, a stem and leaves.", "sky")
def seedling() -> Shapes:
    yield sun(90, 85, 38) + rect(0, 400, 800, 200, "rock")
    for stage, x in enumerate((110, 290, 480, 675)):
        roots = line("M0,0 q-10,50 2,110 M-3,25 q-25,8 -38,40 M-3,40 q28,8 38,42 M-3,68 l-20,28", "#f0e2c4", 4)
        yield moved(x, 440, roots, scale=0.1 + 0.4 * stage) + line(f"M{x},440 v{-100 * stage}", "#6cb04f", 9)
        for pair in range(stage):
            y = 440 - 100 * stage + 85 * pair
            size = 0.45 + 0.12 * stage + 0.1 * pair
            yield leaf(x, y, size, -30) + leaf(x, y, size, -150)
        yield oval(x, 440, 22, 14, "#dfb273", -25)


@drawing("A sunflower in bloom, with yellow petals around a spiral of seeds.", "sky")
def sunflower() -> Shapes:
    yield cloud(115, 130, 0.8) + cloud(700, 220, 0.7) + area("M0,540 Q400,480 800,540 V600 H0Z", "meadow")
    yield line("M400,300 Q385,460 400,600", "#3f8a4c", 18) + leaf(394, 545, 1.9, -22) + leaf(394, 560, 1.8, -160)
    yield blossom(400, 240, 205, 20, "#fbc22d", "#553519")
    yield from (disc(*polar(400, 240, 5.2 * math.sqrt(seed), 137.5 * seed), 3, "#c58b3a") for seed in range(220))


@drawing("A honeybee flies to a pink flower to gather nectar and pollen.", "sky")
def bee() -> Shapes:
    yield (
        line("M245,400 Q230,520 255,600", GREEN, 14)
        + leaf(243, 585, 1.5, -20)
        + blossom(240, 350, 175, 8, "#f08fb4", AMBER)
    )
    yield line("M640,215 q70,30 80,-30 t80,-40", INK, 2, stroke_dasharray="3 12")
    wings = "".join(
        oval(x, -62, 24, 52, WHITE, turn, opacity=0.85, stroke="#9db7cc") for x, turn in ((-8, -5), (30, 35))
    )
    legs = line("M-30,35 l-14,30 M0,42 l-4,30 M28,40 l10,28 M-84,-22 q-6,-26 -26,-30 M-72,-26 q2,-26 -12,-38", INK, 4)
    body = oval(10, 0, 72, 46, AMBER) + line("M-22,-33 q10,33 0,66 M14,-38 q10,38 0,76 M48,-30 q8,30 0,60", INK, 16)
    yield moved(535, 215, wings, legs, body, disc(-72, 0, 30, INK), disc(-82, -6, 6, WHITE), scale=1.25, turn=-18)


@drawing("An orange and black butterfly with its wings spread.", "#e4f1d9")
def butterfly() -> Shapes:
    wing = area(
        "M6,-10 C60,-170 250,-210 265,-150 C270,-70 200,0 130,10 C230,50 190,190 105,185 C50,170 15,90 6,-10Z",
        "#f28a2b",
        stroke="#221d22",
        stroke_width=22,
        stroke_linejoin="round",
    )
    veins = line(
        "M8,-5 Q110,-120 235,-165 M8,-5 Q130,-60 245,-95 M8,0 L130,10 M8,0 Q110,60 178,120 M8,0 Q70,90 110,180",
        "#221d22",
        6,
    )
    spots = "".join(
        disc(x, y, 5, WHITE)
        for x, y in ((250, -172), (264, -140), (256, -104), (236, -68), (187, 92), (172, 146), (132, 181))
    )
    half = wing + veins + spots + line("M4,-70 Q20,-140 55,-165", "#221d22", 4)
    yield moved(
        400, 300, half, f'<g transform="scale(-1 1)">{half}</g>', oval(0, 25, 15, 105, "#221d22"), scale=1.2, turn=-8
    )


@drawing("An energy pyramid of a food chain, from producers at the base to top predators.")
def energy_pyramid() -> Shapes:
    levels = [
        ("Producers", "100%", GREEN),
        ("Herbivores", "10%", "#d9a032"),
        ("Carnivores", "1%", "#e07b39"),
        ("Top predators", "0.1%", RED),
    ]
    yield label(400, 58, "Energy in a food chain", size=29)
    for level, (name, share, colour) in enumerate(levels):
        y = 555 - 115 * level
        half = 280 - 70 * level
        yield area(f"M{320 - half},{y} h{2 * half} l-67,-110 H{387 - half}Z", colour)
        yield label(320, y - (40 if level < 3 else 18), share, WHITE, 26) + label(
            315 + half, y - 50, name, size=25, anchor="start"
        )
