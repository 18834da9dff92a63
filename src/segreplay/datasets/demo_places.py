"""The backgrounds of the demo, and its web pictures that show no object."""

from random import Random

from segreplay.datasets.demo_objects import LEAF, PAINTS
from segreplay.datasets.demo_pen import Pen, mix

SKIES = (("#5fb0ee", "#dff1fb"), ("#86c5f0", "#fdf3dc"), ("#8f9fe0", "#ffd3ae"), ("#a9bccd", "#eef2f4"))
WORDS = ("sale", "today", "welcome", "open", "news", "menu", "offer", "click", "here", "free", "page", "more")


def meadow(pen: Pen, rng: Random) -> None:
    horizon, grass = _sky(pen, rng), rng.choice(("#7cc254", "#94c95a", "#63b35c", "#c2c25e"))
    for haze in (0.55, 0.4, 0.25):
        pen.oval(mix(grass, "#bcd9ee", haze), rng.uniform(0, 100), horizon + 6, rng.uniform(30, 55), 0.3)
    pen.gradient(grass, mix(grass, "#1f6b35", 0.5), horizon)
    for _ in range(40):
        x, y = rng.uniform(0, 100), rng.uniform(horizon + 5, 100)
        pen.line(mix(grass, rng.choice(("#14501f", "white")), 0.3), 0.4, x - 1, y - 3, x, y, x + 1, y - 3)


def street(pen: Pen, rng: Random) -> None:
    horizon, x = _sky(pen, rng), rng.uniform(-10, 0)
    while x < 100:
        width, height = rng.uniform(9, 18), rng.uniform(12, 38)
        wall = mix("#b4bfd0", rng.choice(PAINTS), 0.12)
        pen.box(wall, x, horizon - height, width, height + 1)
        for floor in range(1, int(height / 6)):
            pen.box(mix(wall, "white", 0.45), x + 2, horizon - height + 6 * floor - 2, width - 4, 2)
        x += width + rng.uniform(0, 5)
    pen.gradient("#d5d2ca", "#b0ada5", horizon)
    pen.gradient("#80858f", "#555a64", horizon + 6)
    y = rng.uniform(84, 93)
    for left in range(rng.randint(-15, 0), 100, 22):
        pen.box("#f1efe4", left, y, 12, 1.6)


def beach(pen: Pen, rng: Random) -> None:
    horizon = _sky(pen, rng) - 8
    pen.gradient("#3490c9", "#9be8df", horizon)
    _ripples(pen, rng, "#d8f1f8", horizon + 2, horizon + 14)
    shore = [value for x in range(-20, 140, 20) for value in (x, horizon + rng.uniform(14, 24))]
    pen.blob(rng.choice(("#f0dba8", "#e6c992", "#f5e7c4")), *shore, 140, 140, -40, 140)
    _ripples(pen, rng, "#d4b980", horizon + 26, 100)


def water(pen: Pen, rng: Random) -> None:
    pen.gradient(rng.choice(("#8fdcec", "#7cc4f0", "#9ee3d5")), rng.choice(("#1f6fae", "#1d7f96")))
    pen.oval("#cdbf94", rng.uniform(20, 80), 108, 75, 0.2)
    for _ in range(rng.randint(3, 7)):
        x, top = rng.uniform(0, 100), rng.uniform(55, 80)
        pen.blob(mix(LEAF, "#1d7f96", rng.random()), x, 105, x - 4, 86, x + 1, top, x, 86, x + 4, 105)
    for _ in range(12):
        pen.oval("#c9eef8", rng.uniform(0, 100), rng.uniform(0, 70), rng.uniform(0.4, 1.4))


def table(pen: Pen, rng: Random) -> None:
    wall, edge = mix(rng.choice(PAINTS), "#f6f2ea", 0.82), rng.uniform(45, 62)
    pen.gradient(wall, mix(wall, "black", 0.12))
    for x in range(rng.randint(-10, 0), 100, rng.randint(9, 24)):
        pen.line(mix(wall, "white", 0.4), 1, x, 0, x, edge)
    wood = rng.choice(("#c8955c", "#a9713f", "#e0bd8a"))
    pen.gradient(wood, mix(wood, "black", 0.25), edge)
    for _ in range(14):
        y = rng.uniform(edge + 2, 100)
        pen.line(mix(wood, "black", rng.uniform(0.1, 0.3)), 0.3, 0, y, 100, y + rng.uniform(-2, 2))


def studio(pen: Pen, rng: Random) -> None:
    tint = rng.choice(PAINTS)
    pen.gradient(mix(tint, "white", 0.9), mix(tint, "white", rng.uniform(0.6, 0.8)))
    pen.gradient(mix(tint, "white", 0.85), mix(tint, "white", 0.7), rng.uniform(55, 75))


def notice(pen: Pen, rng: Random) -> None:
    studio(pen, rng)
    height = rng.randint(11, 22)
    for y in range(4, 100 - height, height + 3):
        pen.text(mix(rng.choice(PAINTS), "black", 0.5), 5, y, height, " ".join(rng.sample(WORDS, 4)))


def noise(pen: Pen, rng: Random) -> None:
    side = rng.randint(3, 5)
    for x in range(0, 100, side):
        for y in range(0, 100, side):
            pen.box(f"#{rng.getrandbits(24):06x}", x, y, side, side)


PLACES = {place.__name__: place for place in (meadow, street, beach, water, table, studio, notice, noise)}


def _sky(pen: Pen, rng: Random) -> float:
    """Returns the height of the horizon."""
    pen.gradient(*rng.choice(SKIES))
    for _ in range(rng.randint(1, 3)):
        x, y, size = rng.uniform(0, 100), rng.uniform(6, 28), rng.uniform(4, 7)
        pen.oval("#fbfdff", x, y, size * 1.9, 0.28)
        pen.oval("#fbfdff", x - size / 3, y - size / 2, size, 0.6)
    return rng.uniform(45, 60)


def _ripples(pen: Pen, rng: Random, colour: str, top: float, bottom: float) -> None:
    for _ in range(12):
        pen.oval(colour, rng.uniform(0, 100), rng.uniform(top, bottom), rng.uniform(1, 4), 0.1)
