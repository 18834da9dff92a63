"""The search APIs of Flickr and Wikimedia Commons, with their real quirks."""

import json
import re
from html import escape
from math import ceil
from typing import NamedTuple

from aiohttp import web

from tests.fakes import faults
from tests.fakes.server import Server

KEY = "5ec2e7f11c42a9d0b7e3c6f48a1d9b02"


class Licence(NamedTuple):
    flickr_id: int
    slug: str
    short_name: str


LICENCES = {
    "by": Licence(4, "cc-by-2.0", "CC BY 2.0"),
    "by-sa": Licence(12, "cc-by-sa-4.0", "CC BY-SA 4.0"),
    "by-nc": Licence(2, "cc-by-nc-2.0", "CC BY-NC 2.0"),
    "cc0": Licence(9, "cc0", "CC0"),
    "other": Licence(0, "gfdl", "GFDL"),
}


class Listing(NamedTuple):
    number: int
    title: str
    author: str
    licence: str
    url: str | None  # None when the service has no copy of a usable size


def flickr_error(code, message="Failed"):
    return _json({"stat": "fail", "code": code, "message": message})


def commons_error(code, retry_after=None):
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return _json({"error": {"code": code, "info": "Failed"}}, headers)


def _json(value, headers=()):
    return faults.reply(200, json.dumps(value).encode(), headers, "application/json")


class Service(Server):
    def __init__(self, depth):
        super().__init__()
        self.depth = depth
        self._by_word = {}

    def list(self, listing):
        for word in set(re.findall(r"\w+", listing.title.lower())):
            self._by_word.setdefault(word, {})[listing.number] = listing

    def matches(self, text):
        """Every word must be in the title. Earlier listings rank higher."""
        first, *others = (self._by_word.get(word, {}) for word in text.lower().split())
        return [listing for number, listing in first.items() if all(number in other for other in others)]


class Flickr(Service):
    def __init__(self):
        super().__init__(depth=4000)
        self.endpoint = f"{self.url}/services/rest/"
        self.filters_licences = True

    async def answer(self, request, fields):
        if f'oauth_consumer_key="{KEY}"' not in request.headers.get("Authorization", ""):
            return await flickr_error(100, "Invalid API Key (Key has invalid format)")(request)
        if fields["method"] != "flickr.photos.search":
            return await flickr_error(112)(request)
        if not fields.get("text", "").strip():
            return await flickr_error(3)(request)
        found = self.matches(fields["text"])
        if self.filters_licences and "license" in fields:
            allowed = fields["license"].split(",")
            found = [one for one in found if str(LICENCES[one.licence].flickr_id) in allowed]
        size, page = min(int(fields.get("per_page", 100)), 500), int(fields.get("page", 1))
        start = (page - 1) * size % self.depth  # pages past the cap repeat earlier ones
        rows = [self._row(one, fields["extras"].split(",")) for one in found[start : start + size]]
        counts = {"page": page, "pages": ceil(len(found) / size), "perpage": size, "total": str(len(found))}
        return web.json_response({"photos": counts | {"photo": rows}, "stat": "ok"})

    def _row(self, listing, extras):
        number, licence = listing.number, LICENCES[listing.licence].flickr_id
        row = {"id": str(number), "owner": f"{number}@N00", "title": listing.title, "ispublic": 1}
        if "license" in extras:
            row["license"] = str(licence) if number % 2 else licence
        if "owner_name" in extras:
            row["ownername"] = listing.author
        sizes = ("url_m", "url_z") if number % 3 else ("url_m",)
        return row | {size: listing.url for size in sizes if size in extras and listing.url}


class Commons(Service):
    def __init__(self):
        super().__init__(depth=10_000)
        self.endpoint = f"{self.url}/w/api.php"

    async def answer(self, request, fields):
        if not re.search(r"\(\S*(@|://)\S+\)", request.headers.get("User-Agent", "")):
            return web.Response(status=403, text="Please set a user-agent")
        text = fields["gsrsearch"].replace("filetype:bitmap", "")
        if not text.strip():
            return await commons_error("missingparam")(request)
        if len(fields["gsrsearch"]) > 300:
            return await commons_error("cirrussearch-query-too-long")(request)
        found = self.matches(text)[: self.depth]
        start = int(fields.get("gsroffset", 0))
        end = start + int(fields["gsrlimit"])
        pages = [self._page(one, start + i + 1, i < 50) for i, one in enumerate(found[start:end])]
        body = {"batchcomplete": True}
        if pages:
            body["query"] = {"pages": pages[::-1]}  # not in rank order
        if end < len(found):
            body["continue"] = {"gsroffset": end, "continue": "gsroffset||"}
        return web.json_response(body)

    def _page(self, listing, index, resolved):
        page = {"pageid": listing.number, "ns": 6, "title": f"File:{listing.title}", "index": index}
        if not resolved or not listing.url:
            return page
        licence = LICENCES[listing.licence]
        notes = {
            "LicenseShortName": licence.short_name,
            "Artist": f'<a href="/wiki/User:Example">{escape(listing.author)}</a>',
        } | ({"License": licence.slug} if listing.number % 2 else {})
        info = {
            "thumburl": f"{listing.url}?utm_source=search{len(self.requests)}",
            "descriptionurl": f"{self.url}/wiki/File:{listing.number}.jpg",
            "extmetadata": {name: {"value": value} for name, value in notes.items()},
        }
        return page | {"imageinfo": [info]}
