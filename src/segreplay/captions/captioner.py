"""From the `caption` parameters to captions."""

from collections.abc import Sequence
from importlib.util import find_spec

from segreplay.captions.generated import generated_captions
from segreplay.captions.supplied import supplied_captions
from segreplay.captions.vocabulary import vocabulary_captions
from segreplay.errors import ModelError
from segreplay.images import Photo
from segreplay.params.caption import CaptionParams
from segreplay.store import Store

FLAMINGO_INSTALL = "pip install --no-deps open_flamingo==2.0.1 einops einops-exts"


def caption_photos(
    photos: Sequence[Photo], params: CaptionParams, store: Store, web: bool = False
) -> list[str]:
    """A caption for each photo, in order, never empty. A captions file says nothing of `web` photos."""
    if params.file is not None and not web:
        return supplied_captions(params.file, photos)
    if params.name in ("vocabulary", "file"):
        return vocabulary_captions(photos, store)
    if params.name == "openflamingo" and not all(map(find_spec, ("open_flamingo", "einops", "einops_exts"))):
        raise ModelError(f"caption.name is openflamingo, which is not installed. Run `{FLAMINGO_INSTALL}`.")
    captions = generated_captions(photos, params, store)
    # An empty caption could be neither searched for nor compared.
    lacking = [photo for photo, caption in zip(photos, captions, strict=True) if not caption]
    composed = iter(vocabulary_captions(lacking, store))
    return [caption or next(composed) for caption in captions]
