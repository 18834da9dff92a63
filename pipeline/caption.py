"""Captions every training photo, knowing nothing of classes or steps."""

from pipeline.links import linked_caption, training_photos
from segreplay import layout
from segreplay.captions.captioner import caption_photos
from segreplay.captions.table import write_captions
from segreplay.distributed import is_main
from segreplay.params.settings import Settings
from segreplay.store import Store


def main(settings: Settings) -> None:
    photos = training_photos()
    captions = caption_photos(photos, linked_caption(settings.caption), Store())
    if is_main():
        by_hash = {photo.sha256: caption for photo, caption in zip(photos, captions, strict=True)}
        write_captions(layout.CAPTIONS, by_hash)
