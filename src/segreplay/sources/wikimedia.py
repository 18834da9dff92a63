"""Wikimedia Commons' file search."""

import html
import json
import re
from typing import Any

from segreplay.params.source import SourceParams
from segreplay.sources.api import PAGE_SIZE, Api, Hit, Page, RejectedError, TransientError, web_text
from segreplay.sources.pace import retry_after

_REQUEST = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "maxlag": 5,
    "generator": "search",
    "gsrnamespace": 6,
    "gsrlimit": PAGE_SIZE,
    "prop": "imageinfo",
    "iiprop": "url|size|mime|extmetadata",
    "iiurlwidth": 500,  # one of the few widths that Commons serves
    "iiextmetadatafilter": "License|LicenseShortName|Artist",
}
_BUSY = ("maxlag", "ratelimited", "cirrussearch-too-busy-error", "cirrussearch-backend-error")


class Wikimedia:
    depth = 10_000

    def __init__(self, source: SourceParams) -> None:
        self._api = Api(source, pause_after_slow=True)
        self._endpoint = source.service.endpoint

    def page(self, words: str, position: dict[str, Any]) -> Page:
        return self._api.patiently(lambda: self._ask(words, position))

    def _ask(self, words: str, position: dict[str, Any]) -> Page:
        request = _REQUEST | {"gsrsearch": f"filetype:bitmap {words}"} | position
        reply = self._api.send("GET", self._endpoint, params=request)
        body = json.loads(reply.content)
        if "error" in body:
            code = body["error"]["code"]
            if code in _BUSY or code.startswith("internal_api_error"):
                raise TransientError(f"Commons error {code}", retry_after(reply.headers))
            raise RejectedError(f"Commons error {code}")
        if not body.keys() & {"batchcomplete", "query"}:
            raise TransientError("a reply with neither results nor an error")
        files = sorted(body.get("query", {}).get("pages", []), key=lambda file: int(file["index"]))
        return Page([hit for file in files if (hit := _hit(file))], body.get("continue"))


def licence_family(name: str) -> str | None:
    """From a slug such as cc-by-sa-4.0 or a short name such as "CC BY-SA 4.0"."""
    slug = name.lower().replace(" ", "-")
    if match := re.match(r"cc-(by(?:-nc)?(?:-sa|-nd)?)(?:-\d|$)", slug):
        return match[1]
    if re.match(r"(cc0|cc-zero)\b", slug):
        return "cc0"
    return "public-domain" if re.match(r"(pd|public-domain)\b", slug) else None


def _hit(file: dict[str, Any]) -> Hit | None:
    info = (file.get("imageinfo") or [{}])[0]
    if "thumburl" not in info:
        return None
    notes = {name: _plain(note.get("value", "")) for name, note in (info.get("extmetadata") or {}).items()}
    slug, shown = notes.get("License", ""), notes.get("LicenseShortName", "")
    return Hit(
        id=str(file["pageid"]),
        url=str(info["thumburl"]),
        title=web_text(file["title"].removeprefix("File:")),
        page=str(info["descriptionurl"]),
        author=notes.get("Artist") or "unknown",
        licence=shown or slug or "unknown",
        family=licence_family(slug or shown),
    )


def _plain(markup: object) -> str:
    return web_text(" ".join(html.unescape(re.sub(r"<[^<>]*>", "", str(markup))).split()))
