"""Smooth, shaded shapes for the demo's pictures."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageChops, ImageColor, ImageDraw, ImageFont


def mix(colour: str, other: str, share: float) -> str:
    """`colour` with a share of `other` in it."""
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(other), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in pairs)


class Pen:
    """Draws on a transparent sheet whose coordinates run from 0 to 100, rightwards and downwards."""

    def __init__(self, width: int, height: int) -> None:
        self.image = Image.new("RGBA", (width, height))
        self._draw = ImageDraw.Draw(self.image)
        self._x, self._y = width / 100, height / 100

    def oval(self, colour: str, x: float, y: float, radius: float, squash: float = 1) -> None:
        x, y, radius = x * self._x, y * self._y, radius * self._x
        self._draw.ellipse((x - radius, y - radius * squash, x + radius, y + radius * squash), colour)

    def box(self, colour: str, x: float, y: float, width: float, height: float, corner: float = 0) -> None:
        self._draw.rounded_rectangle(self._scale((x, y, x + width, y + height)), corner * self._x, colour)

    def line(self, colour: str, width: float, *xy: float) -> None:
        self._draw.line(self._scale(xy), colour, max(1, round(width * self._x)), joint="curve")

    def polygon(self, colour: str, *xy: float) -> None:
        self._draw.polygon(self._scale(xy), colour)

    def blob(self, colour: str, *xy: float) -> None:
        """A polygon with its corners cut until they are round. A point given twice stays sharp."""
        points = np.reshape(xy, (-1, 2))
        for _ in range(3):
            step = (np.roll(points, -1, axis=0) - points) / 4
            points = np.stack([points + step, points + 3 * step], axis=1).reshape(-1, 2)
        self.polygon(colour, *points.ravel())

    def text(self, colour: str, x: float, y: float, height: float, words: str) -> None:
        font = ImageFont.load_default(height * self._y)
        self._draw.text((x * self._x, y * self._y), words, colour, font)

    def gradient(self, upper: str, lower: str, top: float = 0) -> None:
        """Fill the sheet from `top` downwards."""
        start = round(top * self._y)
        ramp = np.linspace(ImageColor.getrgb(upper), ImageColor.getrgb(lower), self.image.height - start)
        column = Image.fromarray(ramp.astype(np.uint8)[:, None])
        self.image.paste(
            column.resize((self.image.width, column.height), Image.Resampling.NEAREST), (0, start)
        )

    def shade(self, x: float, y: float, reach: float) -> None:
        """Darken all that is drawn so far, the more the farther it is from a light at (x, y)."""
        rows, columns = np.ogrid[0:100:4, 0:100:4]
        distance = np.minimum(np.hypot(columns - x, rows - y) / reach, 1.2)
        light = Image.fromarray((255 - 95 * distance**2).astype(np.uint8))
        light = light.resize(self.image.size, Image.Resampling.BILINEAR)
        self.image.paste(ImageChops.multiply(self.image, light.convert("RGBA")))

    def _scale(self, xy: Sequence[float]) -> list[float]:
        return [value * (self._y if index % 2 else self._x) for index, value in enumerate(xy)]
