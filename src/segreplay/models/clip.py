"""CLIP vectors of photos and texts, each computed once and kept in the store. A warm store needs no torch."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np

from segreplay.distributed import map_shared
from segreplay.files import text_hash
from segreplay.images import Photo
from segreplay.models.photo_arrays import PhotoArrays
from segreplay.models.pixels import centre_square, whole_photo
from segreplay.models.precision import asked_precision
from segreplay.progress import progress
from segreplay.store import Store

DIMENSIONS = 512
PATCH = 32
_PHOTO_BATCH = 8
_TEXT_BATCH = 48

Batches = Iterator[tuple[Sequence[str], np.ndarray]]  # keys, and a vector for each


class Clip:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.name = f"clip-b32-{asked_precision()}"

    def images(self, photos: Sequence[Photo]) -> np.ndarray:
        """(N, 512) float32 unit vectors."""
        by_key = {photo.sha256: photo for photo in photos}
        keys = [photo.sha256 for photo in photos]
        return self._vectors("image", keys, lambda missing: _encode_photos([by_key[key] for key in missing]))

    def texts(self, texts: Sequence[str]) -> np.ndarray:
        """(N, 512) float32 unit vectors. A text is cut after 77 tokens."""
        keys = [text_hash(text) for text in texts]
        by_key = dict(zip(keys, texts, strict=True))
        return self._vectors(
            "text", keys, lambda missing: _encode_texts({key: by_key[key] for key in missing})
        )

    def patches(self, side: int) -> PhotoArrays:
        """For each photo, (rows, columns, 512) float16 unit vectors, comparable with those of texts."""

        def encoder() -> Callable[[Photo], np.ndarray]:
            import torch

            from segreplay.models.clip_towers import image_tower

            tower = image_tower()

            def encode(photo: Photo) -> np.ndarray:
                colours = torch.from_numpy(whole_photo(photo.path, side, PATCH)).to(tower.projection.device)
                vectors = tower.dense(colours[None])[0].unflatten(0, (len(colours) // PATCH, -1))
                return vectors.half().cpu().numpy()

            return encode

        return PhotoArrays(f"{self.name}-patches-{side}", "CLIP maps", encoder, self.store)

    def _vectors(self, kind: str, keys: list[str], encode: Callable[[Sequence[str]], Batches]) -> np.ndarray:
        space = f"{self.name}-{kind}"

        def share(wanted: Sequence[str]) -> list[bytes]:
            found = self.store.get(space, wanted)
            missing = [key for key in wanted if key not in found]
            for batch, vectors in encode(missing) if missing else ():
                fresh = {key: vector.tobytes() for key, vector in zip(batch, vectors, strict=True)}
                self.store.put(space, fresh)
                found |= fresh
            return [found[key] for key in wanted]

        distinct = list(dict.fromkeys(keys))
        values = dict(zip(distinct, map_shared(share, distinct), strict=True))
        return np.frombuffer(bytearray().join(values[key] for key in keys), np.float32).reshape(
            -1, DIMENSIONS
        )


def _encode_photos(photos: Sequence[Photo]) -> Batches:
    import torch

    from segreplay.models.clip_towers import image_tower
    from segreplay.models.devices import device, map_on_cores

    tower = image_tower()

    def encode(batch: Sequence[Photo]) -> tuple[Sequence[str], np.ndarray]:
        colours = torch.from_numpy(np.stack([centre_square(photo.path, 224) for photo in batch]))
        return [photo.sha256 for photo in batch], tower(colours.to(device())).cpu().numpy()

    batches = [photos[start : start + _PHOTO_BATCH] for start in range(0, len(photos), _PHOTO_BATCH)]
    return progress(map_on_cores(encode, batches), f"CLIP, {len(photos):,} photos", len(batches))


def _encode_texts(texts: dict[str, str]) -> Batches:
    import torch

    from segreplay.models.clip_towers import text_tower, tokenise
    from segreplay.models.devices import device, map_on_cores

    tower = text_tower()
    tokens = dict(zip(texts, tokenise(list(texts.values())), strict=True))

    def length(key: str) -> int:
        return len(tokens[key])

    def encode(batch: Sequence[str]) -> tuple[Sequence[str], np.ndarray]:
        return batch, tower(torch.stack([tokens[key] for key in batch]).to(device())).cpu().numpy()

    # Texts of one length need no padding, and most are a seventh as long as the padded 77 tokens.
    groups = [list(group) for _, group in groupby(sorted(tokens, key=length), length)]
    batches = [
        keys[start : start + _TEXT_BATCH] for keys in groups for start in range(0, len(keys), _TEXT_BATCH)
    ]
    return progress(map_on_cores(encode, batches), f"CLIP, {len(texts):,} texts", len(batches))
