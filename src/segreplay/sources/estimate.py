"""What a crawl will cost, worked out before it starts."""

from collections.abc import Iterable
from math import ceil
from typing import NamedTuple

from tqdm import tqdm

from segreplay.params.source import Service
from segreplay.sources.api import PAGE_SIZE

# Assumed, not measured: a JPEG of 500 to 640 px, and a round trip to a distant server.
PHOTO_BYTES = 100_000
ROUND_TRIP = 0.3


class Estimate(NamedTuple):
    searches: int
    downloads: int
    bytes: int
    seconds: float

    def __str__(self) -> str:
        return (
            f"{self.searches + self.downloads:,} requests ({self.searches:,} searches, {self.downloads:,} "
            f"downloads), {tqdm.format_sizeof(self.bytes, 'B')}, {ceil(self.seconds / 60):,} min"
        )


def estimate(wanted: Iterable[int], service: Service) -> Estimate:
    """For queries that each want so many results, if no query is shortened and no request repeated."""
    counts = list(wanted)
    searches, downloads = sum(ceil(count / PAGE_SIZE) for count in counts), sum(counts)
    per_search = max(1 / service.searches_per_second, ROUND_TRIP)
    per_download = max(
        1 / service.images_per_second,
        8 * PHOTO_BYTES / (1e6 * service.megabits_per_second),
        ROUND_TRIP / service.connections,
    )
    seconds = searches * per_search + downloads * per_download
    return Estimate(searches, downloads, downloads * PHOTO_BYTES, seconds)
