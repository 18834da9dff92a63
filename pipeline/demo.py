"""Draws the demo's dataset and its stand-in for the web."""

from segreplay import layout
from segreplay.datasets.demo import write_demo
from segreplay.files import write_text
from segreplay.params.settings import Settings


def main(settings: Settings) -> None:
    if any(root.is_relative_to(layout.DEMO) for root in (settings.dataset.root, settings.source.root)):
        write_demo(layout.DEMO)
    write_text(layout.DEMO / "README.txt", "The demo is drawn here when params.yaml points at it.\n")
