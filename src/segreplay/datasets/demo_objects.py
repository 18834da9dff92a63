"""The objects of the demo. Look-alikes share their colours, so that only shape tells them apart."""

import math
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from segreplay.datasets.demo_pen import Pen, mix

PAINTS = ("#e5403a", "#2f86e0", "#f7c02e", "#35ad68", "#f5862b", "#25b5c4", "#9a63d6")
SKINS = ("#e0302e", "#c9252f", "#9ccb3b", "#b9d445", "#ecc93c", "#e5592f")
GLASS, INK, WOOD, LEAF = "#c9e8f7", "#23262e", "#6b4423", "#3f9b3a"


def apple(pen: Pen, rng: Random) -> None:
    skin, belly = rng.choice(SKINS), rng.uniform(0, 6)
    right = [(50, 32), (60, 22), (80, 22), (92 + belly, 42), (88 + belly, 72), (72, 95), (58, 95), (50, 90)]
    pen.blob(skin, *_mirrored(right))
    pen.shade(38, 45, 62)
    pen.blob(mix(skin, "white", 0.55), 19, 54, 19, 38, 32, 31, 34, 37, 25, 44)
    pen.oval(mix(skin, "black", 0.4), 50, 32, 8, 0.3)
    _stalk(pen, rng, 33)


def pear(pen: Pen, rng: Random) -> None:
    skin, belly = rng.choice(SKINS[2:]), rng.uniform(0, 5)
    pen.blob(skin, *_mirrored([(50, 17), (61, 18), (64, 42), (78 + belly, 60), (81 + belly, 85), (64, 99)]))
    pen.shade(40, 58, 55)
    pen.blob(mix(skin, "white", 0.55), 26, 78, 27, 62, 38, 52, 38, 60, 32, 68)
    for _ in range(25):
        pen.oval(mix(skin, WOOD, 0.5), rng.uniform(36, 72), rng.uniform(60, 90), 0.5)
    _stalk(pen, rng, 21)


def car(pen: Pen, rng: Random) -> None:
    paint, roof, back = rng.choice(PAINTS), rng.uniform(25, 31), rng.uniform(12, 24)
    pen.blob(paint, back - 6, 56, back - 4, 48, back + 6, roof, 45, roof - 1, 62, roof, 75, 48, 78, 56)
    pen.blob(paint, 2, 68, 1, 62, 3, 46, 30, 46, 70, 46, 96, 49, 99, 62, 98, 68, 80, 68, 20, 68)
    pen.shade(50, 38, 75)
    pen.polygon(GLASS, back + 2, 47, back + 9, roof + 4, 44, roof + 3, 44, 47)
    pen.polygon(GLASS, 47, 47, 47, roof + 3, 59, roof + 4, 69, 47)
    pen.line(mix(paint, "black", 0.4), 0.6, 45.5, 48, 45.5, 65, 66, 65, 70, 48)
    pen.box("#e6e6e6", 48, 51, 5, 1.5, 0.7)
    pen.oval("#fff3b0", 94.5, 55, 3, 0.8)
    pen.box("#9c1616", 2, 52, 3, 5, 1)
    for x in (22, 78):
        _wheel(pen, x, 67, 10)


def bus(pen: Pen, rng: Random) -> None:
    paint, roof, windows = rng.choice(PAINTS), rng.uniform(24, 30), rng.choice((4, 5, 6))
    pen.box(paint, 1, roof, 98, 69 - roof, 5)
    pen.box(mix(paint, "white", 0.75), 1, 53, 98, 3)
    pen.shade(50, 35, 80)
    for index in range(windows):
        pen.box(GLASS, 5 + index * 70 / windows, roof + 6, 70 / windows - 2, 43 - roof, 1.5)
    pen.box(INK, 75, roof + 5, 12, 62 - roof, 1)
    for x in (76, 81.5):
        pen.box(GLASS, x, roof + 6, 4.5, 57 - roof, 1)
    pen.box(GLASS, 89, roof + 6, 9, 46 - roof, 2)
    pen.oval("#fff3b0", 96, 61, 2.2)
    for x in (19, 64):
        _wheel(pen, x, 68, 7.5)


def bird(pen: Pen, rng: Random) -> None:
    paint, tail = rng.choice(PAINTS), rng.uniform(38, 66)
    dark = mix(paint, "black", 0.35)
    for x in (46, 56):
        pen.line("#8a5a2b", 1.8, x, 70, x - 1, 87, x + 6, 88, x - 5, 88)
    pen.polygon(dark, 34, 52, 2, tail - 5, 7, tail + 1, 3, tail + 7, 34, 67)
    pen.polygon("#f2a127", 82, 26, 98, 33, 82, 37)
    pen.blob(paint, 20, 60, 20, 60, 38, 42, 58, 30, 84, 34, 82, 60, 62, 78, 38, 74)
    pen.oval(paint, 70, 32, 15)
    pen.blob(mix(paint, "white", 0.7), 40, 70, 62, 60, 76, 42, 82, 50, 73, 68, 56, 77)
    pen.shade(62, 38, 70)
    tip = rng.choice((64, 58, 22))
    pen.blob(dark, 22, tip, 22, tip, 50, 38, 66, 46, 60, 62, 42, 64)
    for y in (49, 54):
        pen.line(paint, 0.8, 56, y, 36, (y + 2 * tip) / 3)
    _eye(pen, 75, 29, 3.2)


def fish(pen: Pen, rng: Random) -> None:
    paint, girth = rng.choice(PAINTS), rng.uniform(22, 30)
    dark = mix(paint, "black", 0.25)
    pen.blob(dark, 32, 50, 20, 36, 2, 27, 2, 27, 12, 50, 2, 73, 2, 73, 20, 64)
    pen.blob(dark, 34, 42, 38, 36 - girth, 38, 36 - girth, 62, 40 - girth, 72, 38)
    pen.blob(dark, 44, 60, 44, 59 + girth, 44, 59 + girth, 66, 64)
    pen.blob(paint, 18, 50, 40, 50 - girth, 76, 50 - girth, 99, 48, 99, 54, 76, 50 + girth, 40, 50 + girth)
    for column in range(4):
        for row in range(-column // 2 - 1, column // 2 + 2):
            x, y = 62 - 8 * (3 - column), 50 + 6.5 * row + 3 * (column % 2 == 0)
            pen.line(mix(paint, "white", 0.5), 0.9, x + 2, y - 2.6, x, y - 1, x, y + 1, x + 2, y + 2.6)
    pen.shade(68, 42, 70)
    pen.line(dark, 1.2, 74, 35, 70, 45, 70, 55, 74, 65)
    pen.blob(dark, 68, 54, 54, 54, 55, 67)
    pen.line(INK, 1, 98, 53, 91, 55)
    _eye(pen, 84, 45, 4)


def tree(pen: Pen, rng: Random) -> None:
    pen.polygon(WOOD, 45, 50, 55, 50, 58, 98, 42, 98)
    for index in range(16):
        green = mix(LEAF, "#b5d94a", index / 30)
        pen.oval(green, rng.uniform(27, 73), rng.uniform(20, 54), rng.uniform(12, 18))
    pen.shade(40, 25, 80)


def house(pen: Pen, rng: Random) -> None:
    pen.box(mix(rng.choice(PAINTS), "white", 0.7), 14, 46, 72, 46)
    pen.box("#8c5040", 66, 16, 9, 22)
    pen.polygon(rng.choice(("#b8432f", "#4b5568")), 4, 48, 50, 12, 96, 48)
    pen.box(WOOD, 43, 63, 14, 29, 1)
    for x in (20, 64):
        pen.box("white", x, 57, 16, 16)
        for pane in range(4):
            pen.box("#6aa9d6", x + 1 + 7.5 * (pane % 2), 58 + 7.5 * (pane // 2), 6.5, 6.5)
    pen.shade(40, 40, 110)


def flower(pen: Pen, rng: Random) -> None:
    paint, petals = rng.choice(("#f27bb0", "#ffffff", "#f7c02e", "#9a63d6")), rng.randint(6, 9)
    pen.line(LEAF, 3, 50, 40, 48, 70, 50, 99)
    pen.blob(LEAF, 49, 86, 49, 86, 56, 68, 76, 66, 76, 66, 68, 84)
    for index in range(petals):
        angle = math.tau * index / petals
        x, y = 50 + 19 * math.cos(angle), 33 + 19 * math.sin(angle)
        pen.oval(mix(paint, "black", 0.15), x, y, 11)
        pen.oval(paint, x, y, 10)
    pen.oval("#e89b1c", 50, 33, 10)


def balloon(pen: Pen, rng: Random) -> None:
    paint = rng.choice(PAINTS)
    pen.line(INK, 0.8, 50, 64, 47, 76, 53, 88, 49, 99)
    pen.polygon(paint, 50, 60, 46, 68, 54, 68)
    pen.blob(paint, *_mirrored([(50, 2), (72, 4), (79, 34), (64, 58), (50, 65)]))
    pen.shade(42, 22, 55)
    pen.oval(mix(paint, "white", 0.6), 38, 19, 4, 1.7)


def boat(pen: Pen, rng: Random) -> None:
    pen.line(WOOD, 2, 52, 4, 52, 78)
    pen.polygon("#fbf7ee", 49, 8, 49, 70, 12, 70)
    pen.polygon(rng.choice(PAINTS), 55, 16, 55, 70, 86, 70)
    pen.polygon(rng.choice(PAINTS), 5, 75, 96, 75, 80, 92, 17, 92)
    pen.shade(50, 30, 100)


def mushroom(pen: Pen, rng: Random) -> None:
    pen.blob("#f4ead2", *_mirrored([(50, 44), (60, 44), (61, 66), (68, 96), (50, 97)]))
    pen.blob(rng.choice(("#e0302e", "#b9763a")), *_mirrored([(50, 8), (78, 12), (98, 52), (80, 56)]))
    for x, y in ((26, 38), (42, 20), (52, 41), (66, 24), (78, 42)):
        pen.oval("white", x, y, rng.uniform(3, 6))
    pen.shade(42, 28, 80)


class Thing(NamedTuple):
    draw: Callable[[Pen, Random], None]
    places: tuple[str, ...]
    length: float  # the largest it is drawn, as a share of the picture's height
    tilt: float  # degrees either way


THINGS = {
    "apple": Thing(apple, ("table", "meadow", "studio"), 0.72, 18),
    "car": Thing(car, ("street", "meadow", "beach", "studio"), 1.05, 4),
    "bird": Thing(bird, ("meadow", "beach", "street", "studio"), 0.85, 14),
    "pear": Thing(pear, ("table", "meadow", "studio"), 0.8, 18),
    "bus": Thing(bus, ("street", "meadow", "beach", "studio"), 1.1, 3),
    "fish": Thing(fish, ("water", "water", "beach", "studio"), 0.9, 18),
    "tree": Thing(tree, ("meadow", "street"), 0.85, 3),
    "house": Thing(house, ("meadow", "street", "beach"), 0.85, 0),
    "flower": Thing(flower, ("meadow", "studio"), 0.8, 15),
    "balloon": Thing(balloon, ("street", "beach", "studio"), 0.85, 15),
    "boat": Thing(boat, ("beach", "studio"), 0.8, 8),
    "mushroom": Thing(mushroom, ("meadow", "table"), 0.7, 10),
}


def _mirrored(right: Sequence[tuple[float, float]]) -> list[float]:
    """The outline of a symmetric shape, from its right half."""
    left = [(100 - x, y) for x, y in reversed(right) if x != 50]
    return [value for point in (*right, *left) for value in point]


def _stalk(pen: Pen, rng: Random, y: float) -> None:
    pen.line(WOOD, 3, 50, y, 51, y - 9, 55, y - 17)
    if rng.random() < 0.8:
        pen.blob(LEAF, 52, y - 9, 52, y - 9, 60, y - 22, 78, y - 19, 78, y - 19, 68, y - 6)


def _wheel(pen: Pen, x: float, y: float, radius: float) -> None:
    for colour, share in ((INK, 1), ("#cfd4da", 0.58), ("#707780", 0.22)):
        pen.oval(colour, x, y, radius * share)


def _eye(pen: Pen, x: float, y: float, radius: float) -> None:
    pen.oval("white", x, y, radius)
    pen.oval(INK, x + 0.5, y, radius * 0.65)
