"""Captions that a language model writes: slow, so each batch is stored as soon as it is made."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PIL import Image

from segreplay.distributed import gather, map_shared
from segreplay.files import text_hash
from segreplay.images import Photo, read_photo
from segreplay.models.precision import asked_precision
from segreplay.params.caption import CaptionParams
from segreplay.progress import progress
from segreplay.store import Store

Describe = Callable[[list[Image.Image]], list[str]]
DECODED_SIDE = 1024  # no captioner looks at more, and a batch of full-size photos would fill the memory


def generated_captions(photos: Sequence[Photo], params: CaptionParams, store: Store) -> list[str]:
    """Under torchrun every process must call this with the same photos."""
    space = _space(params)
    unique = {photo.sha256: photo for photo in photos}
    captions = {key: value.decode() for key, value in store.get(space, unique).items()}
    # The processes must agree on what is left to do, though each machine may have a store of its own.
    for others in gather(captions.copy()):
        captions |= others
    missing = [photo for key, photo in unique.items() if key not in captions]
    # Whole batches are shared out, since rounding depends a little on a photo's companions.
    size = params.batch_size
    batches = [missing[start : start + size] for start in range(0, len(missing), size)]
    for made in map_shared(lambda share: _generate(share, params, store, space), batches):
        captions |= made
    return [captions[photo.sha256] for photo in photos]


def tidy(text: str) -> str:
    """The first line, without the quotes and the full stop that models add."""
    line = text.strip().partition("\n")[0].replace('"', "")
    return " ".join(line.split()).strip(" .:")


def _space(params: CaptionParams) -> str:
    model = params.model_dump()[params.name]
    # A model on disk may be trained again under the same name.
    named = [Path(model[key]) for key in ("model", "checkpoint") if key in model]
    files = [file for path in named for file in (path, *sorted(path.glob("*.safetensors"))) if file.is_file()]
    saved = [file.stat().st_mtime_ns for file in files]
    settings = text_hash(model, saved, params.beams, params.max_new_tokens, asked_precision())
    return f"caption-{params.name}-{settings[:12]}"


def _generate(
    batches: Sequence[list[Photo]], params: CaptionParams, store: Store, space: str
) -> list[dict[str, str]]:
    """Each batch's captions, by photo hash."""
    if not batches:
        return []
    describe, made = _load(params), []
    for batch in progress(batches, "captioning batches"):
        texts = describe([read_photo(photo.path, DECODED_SIDE) for photo in batch])
        made.append({photo.sha256: tidy(text) for photo, text in zip(batch, texts, strict=True)})
        store.put(space, {key: caption.encode() for key, caption in made[-1].items()})
    return made


def _load(params: CaptionParams) -> Describe:
    decoding = {"num_beams": params.beams, "max_new_tokens": params.max_new_tokens, "do_sample": False}
    if params.name == "openflamingo":
        from segreplay.captions.flamingo import Flamingo

        return Flamingo(params.openflamingo, decoding)
    from segreplay.captions.image_to_text import ImageToText

    return ImageToText(params.transformers, decoding)
