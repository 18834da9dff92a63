"""A small drawn dataset and a drawn web, so that the pipeline runs without a download or a key.

The demo forgets for the reasons that real data does: each later class resembles an earlier one,
and its pictures seldom show an earlier class.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFilter, ImageOps

from segreplay.datasets.demo_objects import INK, THINGS, Thing
from segreplay.datasets.demo_pen import Pen
from segreplay.datasets.demo_places import PLACES
from segreplay.datasets.palette import palette
from segreplay.files import atomic_path, write_text

CLASSES = {"apple": "", "car": "automobile", "bird": "songbird", "pear": "", "bus": "coach", "fish": ""}
DISTRACTORS = [name for name in THINGS if name not in CLASSES]
DATASET_SIZE = (224, 168)
WEB_SIZES = ((224, 168), (224, 168), (240, 160), (184, 184))
OVERSAMPLE = 2  # Pillow draws without anti-aliasing


class Picture(NamedTuple):
    id: str
    things: tuple[str, ...]
    place: str


def write_demo(folder: Path, size: float = 1) -> None:
    """Write folder/dataset, in the VOC layout, and folder/web. `size` scales the number of pictures."""
    dataset, colours = folder / "dataset", palette(len(CLASSES) + 1).tobytes()
    rows = [f"{name},{synonyms}\n" for name, synonyms in CLASSES.items()]
    write_text(dataset / "classes.csv", "name,synonyms\n" + "".join(rows))
    for split, per_class in (("train", 22), ("val", 6)):
        pictures = list(dataset_pictures(split, max(2, round(per_class * size))))
        for picture in pictures:
            image, mask = draw(picture, web=False)
            mask.putpalette(colours)
            _save(image, dataset / "JPEGImages" / f"{picture.id}.jpg", quality=92)
            _save(mask, dataset / "SegmentationClass" / f"{picture.id}.png", bits=8)
        write_text(dataset / f"ImageSets/Segmentation/{split}.txt", "".join(f"{p.id}\n" for p in pictures))
    for picture in web_pictures(size):
        _save(draw(picture, web=True)[0], folder / "web" / f"{picture.id}.jpg", quality=80)


def dataset_pictures(split: str, per_class: int) -> Iterator[Picture]:
    """Most show one object; some add an unlabelled one, or a second class."""
    rng = Random(split)
    for index, name in enumerate([*CLASSES] * per_class):
        turn, place = index // len(CLASSES), rng.choice(THINGS[name].places)
        things = [name]
        if turn % 4 == 2:
            things += _companion(DISTRACTORS, name, place, rng)
        elif turn % 20 == 3:
            things += _companion(list(CLASSES), name, place, rng)
        yield Picture(f"{split}_{index:04}", tuple(things), place)


def web_pictures(size: float = 1) -> list[Picture]:
    """One in five shows no class. The file names say nothing of the content.

    `replay.floor` takes half of what a class's searches return, whatever the threshold. So each class
    needs many pictures, and most of all those whose searches also return a look-alike.
    """
    rng = Random("web")
    counts = dict.fromkeys(DISTRACTORS, 4) | dict.fromkeys(CLASSES, 24) | {"apple": 36, "car": 36}
    names = [name for name, count in counts.items() for _ in range(max(1, round(count * size)))]
    scenes: list[tuple[tuple[str, ...], str]] = [((name,), rng.choice(THINGS[name].places)) for name in names]
    scenes += [((), place) for place in [*PLACES] * max(1, round(2 * size))]
    rng.shuffle(scenes)
    return [Picture(f"web_{index:04}", *scene) for index, scene in enumerate(scenes)]


def draw(picture: Picture, web: bool) -> tuple[Image.Image, Image.Image]:
    """The picture and its mask. Web pictures have other proportions, and inked outlines."""
    rng = Random(picture.id)
    width, height = rng.choice(WEB_SIZES) if web else DATASET_SIZE
    pen = Pen(width * OVERSAMPLE, height * OVERSAMPLE)
    PLACES[picture.place](pen, rng)
    image, mask = pen.image.convert("RGB").reduce(OVERSAMPLE), Image.new("P", (width, height))
    shadows = ImageDraw.Draw(image, "RGBA")
    slot = width / max(1, len(picture.things))
    for position, name in enumerate(rng.sample(picture.things, len(picture.things))):
        side = min(THINGS[name].length * height, 1.08 * slot) * rng.uniform(0.72, 1)
        sprite = _sprite(THINGS[name], round(side), rng, outlined=web)
        x = round(position * slot + (slot - sprite.width) * rng.uniform(0.1, 0.9))
        y = max(2, round(height * rng.uniform(0.76, 0.95)) - sprite.height)
        if picture.place != "water":
            floor, inset = y + sprite.height, sprite.width / 10
            shadows.ellipse((x + inset, floor - 6, x + sprite.width - inset, floor + 4), (0, 0, 0, 45))
        image.paste(sprite, (x, y), sprite)
        label = list(CLASSES).index(name) + 1 if name in CLASSES else 0
        mask.paste(label, (x, y), sprite.getchannel("A").convert("1", dither=Image.Dither.NONE))
    return image, mask


def _sprite(thing: Thing, side: int, rng: Random, outlined: bool) -> Image.Image:
    pen = Pen(side * OVERSAMPLE, side * OVERSAMPLE)
    thing.draw(pen, rng)
    sprite = pen.image.rotate(rng.uniform(-thing.tilt, thing.tilt), expand=True).reduce(OVERSAMPLE)
    sprite = ImageOps.expand(sprite.crop(sprite.getbbox()), 1)
    if outlined:
        outline = Image.new("RGBA", sprite.size, INK)
        outline.putalpha(sprite.getchannel("A").filter(ImageFilter.MaxFilter(3)))
        sprite = Image.alpha_composite(outline, sprite)
    return ImageOps.mirror(sprite) if rng.random() < 0.5 else sprite


def _companion(names: Sequence[str], subject: str, place: str, rng: Random) -> list[str]:
    """One of `names` that suits the place, if any does."""
    suitable = [name for name in names if name != subject and place in THINGS[name].places]
    return rng.sample(suitable, min(1, len(suitable)))


def _save(image: Image.Image, path: Path, **options: int) -> None:
    with atomic_path(path) as partial:
        image.save(partial, None, **options)
