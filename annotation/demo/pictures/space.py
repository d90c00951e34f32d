"""Drawings of the Sun, the planets and the Moon."""

import math

from .canvas import (
    AMBER,
    BLUE,
    WHITE,
    Shapes,
    area,
    disc,
    drawing,
    globe,
    label,
    line,
    moved,
    oval,
    plot,
    polar,
    rect,
    scatter,
    stars,
    sun,
)

MOONLIGHT = "#ecebe2"


def ringed_planet(x: float, y: float, radius: float) -> str:
    rings = [(150, 34, "#b79d6c", 13), (180, 43, "#ead8ab", 17), (205, 51, "#a8956f", 7)]
    behind, in_front = (
        "".join(line(f"M{-rx},0 A{rx},{ry} 0 0 {far} {rx},0", colour, width * 0.7) for rx, ry, colour, width in rings)
        for far in (1, 0)
    )
    bands = line("M-76,-56 Q0,-36 76,-56 M-91,-24 Q0,0 91,-24 M-68,66 Q0,84 68,66", "#cda765", 10)
    ball = disc(0, 0, 100, "#e9cd92") + bands + disc(0, 0, 100, "shade")
    return moved(x, y, behind, ball, in_front, scale=radius / 100, turn=-18)


@drawing("The Sun and the eight planets of the solar system in their orbits, not to scale.", "space")
def solar_system() -> Shapes:
    yield stars() + sun(-20, 300, 120)
    planets = [
        ("Mercury", 160, 360, 9, "#b5aca3"), ("Venus", 220, 225, 17, "#ecc987"), ("Earth", 285, 365, 19, BLUE),
        ("Mars", 345, 230, 13, "#d9704a"), ("Jupiter", 440, 385, 52, "#dcae80"), ("Saturn", 555, 190, 38, AMBER),
        ("Uranus", 660, 390, 27, "#9adfe3"), ("Neptune", 738, 255, 26, "#5b7fe8"),
    ]  # fmt: skip
    for _, x, y, _, _ in planets:
        yield disc(-20, 300, math.hypot(x + 20, y - 300), "none", stroke=WHITE, opacity=0.25)
    for name, x, y, radius, colour in planets:
        plain = disc(x, y, radius, colour) + disc(x, y, radius, "shade")
        yield {"Earth": globe(x, y, radius), "Saturn": ringed_planet(x, y, radius)}.get(name, plain)
        yield label(x, y + radius + 30, name, WHITE, 20)
    yield line("M394,366 H486 M392,394 H488 M404,416 H476", "#a9744f", 6, opacity=0.6)


@drawing("The giant planet Saturn, circled by its rings of ice.", "space")
def saturn() -> Shapes:
    yield stars() + ringed_planet(400, 300, 165)


@drawing("A comet with a long glowing tail crosses the night sky above dark hills.", "space")
def comet() -> Shapes:
    yield stars()
    for spread in range(10, 130, 8):
        tail = area(
            f"M0,-12 Q300,{-spread / 2} 720,{-spread} V{spread} Q300,{spread / 2} 0,12Z", "#a9dcff", opacity=0.05
        )
        yield moved(210, 360, tail, turn=-27)
    yield disc(210, 360, 44, "glow") + disc(210, 360, 16, WHITE)
    yield area("M0,540 Q160,460 330,530 T800,500 V600 H0Z", "#080b1e")


@drawing("Earth's tilted axis at four points of its orbit around the Sun causes the seasons.", "space")
def earth_orbit() -> Shapes:
    yield stars() + oval(400, 290, 300, 175, "none", stroke=WHITE, stroke_width=2, opacity=0.45) + sun(400, 290, 58)
    places = {"June": (100, 290), "September": (400, 465), "December": (700, 290), "March": (400, 115)}
    for month, (x, y) in places.items():
        yield moved(x, y, line("M0,-64 V64", WHITE, 3), turn=23.4) + globe(x, y, 44, 23.4)
        yield label(x, y + (-76 if month == "March" else 92), month, WHITE)


@drawing("Sunlight falls on one half of the Earth, making day there and night on the other half.", "space")
def day_and_night() -> Shapes:
    yield stars() + sun(-50, 300, 150) + globe(510, 290, 200)
    yield area("M510,89 A201,201 0 0 1 510,491Z", "#060920", opacity=0.68)
    yield from (line(f"M180,{y} H280", AMBER, 5, stroke_dasharray="16 14") for y in range(170, 420, 60))
    yield label(420, 545, "Day", WHITE, 28) + label(600, 545, "Night", WHITE, 28)


@drawing("A graph of the hours of daylight through the year at latitude 50° north.")
def daylight_hours() -> Shapes:
    tilts = (math.radians(-23.4 * math.cos(2 * math.pi * (day + 10) / 365)) for day in range(365))
    daylight = [math.acos(-math.tan(math.radians(50)) * math.tan(tilt)) / math.pi for tilt in tilts]
    months = ["Jan", "Apr", "Jul", "Oct", "Jan"]
    hours = ["0 h", "6 h", "12 h", "18 h", "24 h"]
    yield from plot("Hours of daylight at 50° north", daylight, months, hours, "#e08a1e")


@drawing("The same tree in the four seasons: spring, summer, autumn and winter.")
def four_seasons() -> Shapes:
    seasons = [
        ("Spring", "#e3f3ea", "#a5d47c", "#f5b3cb"), ("Summer", "#bfe3f8", "#63ad55", "#3f8f4c"),
        ("Autumn", "#fde6c4", "#cfa457", "#e57a2e"), ("Winter", "#cdd9e8", WHITE, "none"),
    ]  # fmt: skip
    for place, (season, sky, ground, leaves) in enumerate(seasons):
        wood = line("M100,470 V340", "#654834", 15) + line(
            "M100,370 L58,305 48,255 M100,345 L140,285 148,245 M100,345 L96,215 M97,280 L72,235 M98,262 L124,220",
            "#654834",
            7,
        )
        crown = (
            disc(*polar(100, 262, 62 * size**0.5, x), 19, leaves, opacity=0.8)
            for x, _, size in scatter(46, 0, 0, 360, 0)
        )
        scene = rect(0, 0, 200, 600, sky) + rect(0, 460, 200, 140, ground) + label(100, 110, season, size=28)
        yield moved(200 * place, 0, scene, wood, *crown)


@drawing("The phases of the Moon, from new moon through crescent and quarter to full moon and back.", "space")
def moon_phases() -> Shapes:
    yield stars() + globe(400, 300, 66)
    for step in range(8):
        edge = 46 * math.cos(math.pi * step / 4)
        lit = area(f"M0,-46 A46,46 0 0 1 0,46 A{abs(edge)},46 0 0 {int(edge < 0)} 0,-46Z", MOONLIGHT)
        yield moved(*polar(400, 300, 195, -45 * step), disc(0, 0, 46, "#39406b"), lit, turn=180 * (step > 4))
    yield label(710, 307, "New", WHITE) + label(95, 307, "Full", WHITE)
    yield label(400, 42, "First quarter", WHITE) + label(400, 574, "Last quarter", WHITE)


@drawing("The full Moon, with its craters and dark plains of old lava.", "space")
def full_moon() -> Shapes:
    yield stars() + disc(400, 300, 235, MOONLIGHT)
    plains = (320, 195, 78, 56), (440, 205, 50, 44), (490, 280, 58, 48), (262, 295, 54, 84), (560, 225, 28, 24)
    yield from (oval(*plain, "#c3c4c2", -20) for plain in plains)
    for angle, distance, size in scatter(34, 0, 40, 360, 205):
        x, y = polar(400, 300, distance, angle)
        yield disc(x, y, 5 + 17 * size**3, "#a9aaa9") + disc(x + 2, y + 2, 3 + 16 * size**3, "#d6d6d0")
    yield disc(400, 300, 235, "shade", opacity=0.6)


@drawing("A total solar eclipse: the Moon hides the Sun and the corona shines around it.", "#070a1c")
def solar_eclipse() -> Shapes:
    yield stars() + disc(400, 300, 255, "glow")
    for angle, _, size in scatter(90, 0, 0, 360, 0):
        yield moved(400, 300, area(f"M130,-20 L{185 + 100 * size},0 130,20Z", WHITE, opacity=0.13), turn=angle)
    yield disc(400, 300, 149, WHITE) + disc(400, 300, 145, "#05060f")


@drawing("A graph of sea level over one day, with two high tides and two low tides.")
def tides() -> Shapes:
    level = [0.5 + 0.36 * math.sin(2 * math.pi * step / 124.2) for step in range(241)]
    hours = ["0:00", "6:00", "12:00", "18:00", "24:00"]
    yield from plot("A day of tides in a harbour", level, hours, ["0 m", "2 m", "4 m"], BLUE)


@drawing("A satellite with solar panels and a dish antenna in orbit above the Earth.", "space")
def satellite() -> Shapes:
    yield stars() + disc(470, 930, 545, "#8fd0ff", opacity=0.3) + globe(470, 930, 530, 20)
    panels = (
        rect(side * 165 - 90 + 46 * column, -46 + 47 * row, 42, 43, "#4a78d9", stroke="#bcd0ff")
        for side in (-1, 1)
        for column in range(4)
        for row in range(2)
    )
    body = rect(-42, -62, 84, 120, "#e2b450", rx=10) + rect(-42, -20, 84, 26, "#b98a2e")
    dish = area("M-52,104 A54,48 0 0 1 52,104Z", "#e6e9ef") + line("M0,104 V132", WHITE, 4)
    yield moved(380, 215, line("M-90,0 H90", "#c8ceda", 8), *panels, body, dish, turn=-18)
