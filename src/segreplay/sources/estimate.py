"""What a crawl will cost, worked out before it starts."""

from math import ceil

from tqdm import tqdm

from segreplay.params.source import Service

# Assumed, not measured: a JPEG of 500 to 640 px, and a round trip to a distant server.
PHOTO_BYTES = 100_000
ROUND_TRIP = 0.3


def estimate(searches: int, downloads: int, service: Service) -> str:
    """Requests, bytes and time at the service's pace, if no query is shortened and no request repeated."""
    per_search = max(1 / service.searches_per_second, ROUND_TRIP)
    per_download = max(
        1 / service.images_per_second,
        8 * PHOTO_BYTES / (1e6 * service.megabits_per_second),
        ROUND_TRIP / service.connections,
    )
    minutes = ceil((searches * per_search + downloads * per_download) / 60)
    size = tqdm.format_sizeof(downloads * PHOTO_BYTES, "B")
    return f"{searches + downloads:,} requests, {size} and {minutes:,} min"
