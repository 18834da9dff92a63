"""Flickr's photo search."""

import logging
from typing import Any

from flickrapi import FlickrAPI, FlickrError

from segreplay.errors import SourceError
from segreplay.params.source import SourceParams
from segreplay.sources.api import PAGE_SIZE, Api, Hit, Page, RejectedError, TransientError, web_text
from segreplay.sources.identity import flickr_key

_CC_IDS = {
    "by": (4, 11),
    "by-sa": (5, 12),
    "by-nd": (6, 13),
    "by-nc": (2, 14),
    "by-nc-sa": (1, 15),
    "by-nc-nd": (3, 16),
}
_LICENCES: dict[str, tuple[str, str | None]] = {
    "0": ("All rights reserved", None),
    "7": ("No known copyright restrictions", "public-domain"),
    "8": ("United States Government work", "public-domain"),
    "9": ("CC0 1.0", "cc0"),
    "10": ("Public Domain Mark 1.0", "public-domain"),
} | {
    str(number): (f"CC {family.upper()} {version}", family)
    for family, numbers in _CC_IDS.items()
    for number, version in zip(numbers, ("2.0", "4.0"), strict=True)
}
_SIZES = ("url_z", "url_m", "url_c")  # 640, 500 and 800 px; a photo lacks the sizes above its own
_BAD_KEY = (96, 97, 98, 99, 100)
_UNAVAILABLE = (0, 10, 105, 201)


class Flickr:
    depth = 4000

    def __init__(self, source: SourceParams) -> None:
        self._api = Api(source)
        # A public search needs no secret.
        self._client = FlickrAPI(flickr_key(), "", format="parsed-json", store_token=False)
        self._client.REST_URL = source.service.endpoint
        # flickrapi's own session drops Retry-After, and logs error pages, which may quote the key.
        self._client.flickr_oauth.session = self._api
        self._licences = [number for number, (_, family) in _LICENCES.items() if family in source.licences]
        # At the level DEBUG these libraries log the key.
        for name in ("flickrapi", "oauthlib", "requests_oauthlib"):
            logging.getLogger(name).setLevel(logging.INFO)

    def page(self, words: str, position: dict[str, Any]) -> Page:
        return self._api.patiently(lambda: self._ask(words, position.get("page", 1)))

    def _ask(self, words: str, number: int) -> Page:
        try:
            photos = self._client.photos.search(
                text=words,
                sort="relevance",
                license=",".join(self._licences),
                content_types="0",
                media="photos",
                safe_search=1,
                extras=",".join(("license", "owner_name", *_SIZES)),
                per_page=PAGE_SIZE,
                page=number,
            )["photos"]
        except FlickrError as error:
            raise _fault(error.code) from None
        hits = [hit for row in photos.get("photo", []) if (hit := _hit(row))]
        return Page(hits, {"page": number + 1} if number < int(photos["pages"]) else None)


def _fault(code: int) -> Exception:
    if code in _BAD_KEY:
        return SourceError(
            f"Flickr refused the key in FLICKR_API_KEY (error {code}): it is wrong, expired or disabled. "
            "Export a valid key, or use the wikimedia source, which needs none."
        )
    return (TransientError if code in _UNAVAILABLE else RejectedError)(f"Flickr error {code}")


def _hit(row: dict[str, Any]) -> Hit | None:
    url = next((row[size] for size in _SIZES if row.get(size)), None)
    if url is None:
        return None
    licence, family = _LICENCES.get(str(row.get("license")), ("unknown", None))
    page = f"https://www.flickr.com/photos/{row['owner']}/{row['id']}"
    title, author = web_text(row.get("title") or ""), web_text(row.get("ownername") or row["owner"])
    return Hit(str(row["id"]), str(url), title, page, author, licence, family)
