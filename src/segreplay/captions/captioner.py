"""From the `caption` parameters to captions."""

from collections.abc import Sequence

from segreplay.captions.vocabulary import vocabulary_captions
from segreplay.images import Photo
from segreplay.params.caption import CaptionParams
from segreplay.store import Store


def caption_photos(
    photos: Sequence[Photo], params: CaptionParams, store: Store, web: bool = False
) -> list[str]:
    """A caption for each photo, in order."""
    return vocabulary_captions(photos, store)


def check_captions(params: CaptionParams, photos: Sequence[Photo]) -> None:
    """Raise now, without loading a model, what would stop `caption_photos` on these training photos."""
