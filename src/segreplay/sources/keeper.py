"""What the store keeps of downloads: each URL's outcome, and the bytes if they are a whole photo."""

import hashlib
import io
import json
from collections.abc import Iterable, Mapping
from typing import Any

from PIL import Image

from segreplay.files import atomic_path, text_hash
from segreplay.params.source import SourceParams
from segreplay.sources.fingerprints import FINGERPRINTS, fingerprint
from segreplay.sources.removed import REMOVED_OUTCOME, Removed
from segreplay.sources.table import DOWNLOADS, PLACEHOLDER, URLS, Outcome, Status
from segreplay.store import Store

MIN_SIDE = 32
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF")


class Keeper:
    def __init__(self, source: SourceParams, store: Store) -> None:
        self._source, self._store = source, store
        self._space = URLS.format(source=source.name)
        # A refusal holds only under the limits that caused it.
        self._rules = text_hash(source.limits.bytes, source.limits.pixels, source.service.image_hosts)[:16]
        self._removed = Removed(store)

    def recall(self, urls: Iterable[str]) -> dict[str, Outcome]:
        """The stored outcomes that still hold."""
        records = self._store.get(self._space, urls).items()
        return {url: outcome for url, record in records if (outcome := self._still_true(json.loads(record)))}

    def keep(self, replies: Mapping[str, bytes | Outcome]) -> dict[str, Outcome]:
        """Judge and store what each URL gave: a body, or the reason for none."""
        outcomes, bodies, prints = {}, {}, {}
        for url, reply in replies.items():
            if isinstance(reply, Outcome):
                outcomes[url] = reply
            elif isinstance(found := self._inspect(reply), Outcome):
                outcomes[url] = found
            elif (sha256 := hashlib.sha256(reply).hexdigest()) in self._removed or self._removed.has_copy(
                found
            ):
                outcomes[url] = REMOVED_OUTCOME
            else:
                outcomes[url], bodies[sha256], prints[sha256] = Outcome(Status.OK, None, sha256), reply, found
        # Records go first: after a kill, a file without one could not be pruned by source.
        self._store.put(self._space, {url: self._record(outcome) for url, outcome in outcomes.items()})
        for sha256, body in bodies.items():
            with atomic_path(self._store.path(DOWNLOADS, sha256)) as partial:
                partial.write_bytes(body)
        self._store.put(FINGERPRINTS, prints)
        return outcomes

    def _record(self, outcome: Outcome) -> bytes:
        return json.dumps(outcome._asdict() | {"rules": self._rules}).encode()

    def _still_true(self, record: dict[str, Any]) -> Outcome | None:
        outcome = Outcome(Status(record["status"]), record["reason"], record["sha256"])
        if outcome.sha256 in self._removed:
            return REMOVED_OUTCOME
        if outcome.sha256:
            return outcome if self._store.path(DOWNLOADS, outcome.sha256).exists() else None
        by_rule = outcome.status in (Status.TOO_LARGE, Status.REFUSED_URL)
        return None if by_rule and record["rules"] != self._rules else outcome

    def _inspect(self, body: bytes) -> bytes | Outcome:
        """The photo's fingerprint, or its fault. Its size is checked before any pixel is decoded."""
        try:
            with Image.open(io.BytesIO(body), formats=_FORMATS) as image:
                return self._fault_in_header(image) or fingerprint(io.BytesIO(body))
        except MemoryError:
            raise
        except Exception:  # Pillow's decoders raise many kinds, and one bad file must not end a crawl
            return Outcome(Status.NOT_AN_IMAGE, "does not decode" if body else "empty body")

    def _fault_in_header(self, image: Image.Image) -> Outcome | None:
        size, limit = f"{image.width}x{image.height}", self._source.limits.pixels
        if image.width * image.height > limit:
            return Outcome(Status.TOO_LARGE, f"{size} is over {limit:,} pixels")
        if min(image.size) < MIN_SIDE:
            return Outcome(Status.NOT_AN_IMAGE, f"only {size} pixels")
        # Flickr's resized photos are all JPEG; its stand-in for a removed one is not.
        if self._source.name == "flickr" and image.format in ("PNG", "GIF"):
            return Outcome(Status.GONE, PLACEHOLDER)
        return None
