"""One attempt at one image URL, within the source's hosts, pace and limits."""

import asyncio
from collections.abc import Iterable

import aiohttp
from yarl import URL

from segreplay.params.source import SourceParams
from segreplay.sources.pace import Pace, retry_after
from segreplay.sources.table import PLACEHOLDER, Outcome, Status

MAX_REDIRECTS = 5
_OPT_OUTS = {"noai", "noimageai", "noindex", "noimageindex", "none"}
_DIRECTIVES_WITH_VALUES = {"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}


class FetchError(Exception):
    def __init__(self, status: Status, reason: str) -> None:
        self.outcome = Outcome(status, reason)


def allowed_url(text: str, hosts: Iterable[str], base: URL | None = None) -> URL:
    """The URL, or a FetchError unless it is http(s) on one of the hosts or a subdomain of one."""
    try:
        url = base.join(URL(text)) if base else URL(text)
        host = url.host_port_subcomponent or ""  # with its port, unless that is the scheme's own
        host.encode("idna")  # an empty or overlong label fails here, not in the resolver
    except ValueError:
        raise FetchError(Status.REFUSED_URL, "not a valid URL") from None
    if "photo_unavailable" in url.path:
        raise FetchError(Status.GONE, PLACEHOLDER)
    if url.scheme not in ("http", "https") or "@" in url.raw_authority:
        raise FetchError(Status.REFUSED_URL, "not a plain http(s) URL")
    if not any(f".{host}".endswith(f".{allowed.lower()}") for allowed in hosts):
        raise FetchError(Status.REFUSED_URL, f"{host} is not among the source's image_hosts")
    return url


def opt_out(headers: Iterable[str]) -> str | None:
    """The directive among X-Robots-Tag values that forbids our use, if any."""
    for header in headers:
        binds = True
        for part in header.lower().split(","):
            agent, _, directive = (word.strip() for word in part.rpartition(":"))
            if agent and agent.partition(":")[0] not in _DIRECTIVES_WITH_VALUES:
                binds = agent in ("*", "segreplay", "segreplay-bot")
            if binds and directive in _OPT_OUTS and agent not in _DIRECTIVES_WITH_VALUES:
                return directive
    return None


class Fetcher:
    def __init__(self, session: aiohttp.ClientSession, source: SourceParams) -> None:
        self._session, self._service, self._limits = session, source.service, source.limits
        # One pace for all of a service's hosts, since they share its limits.
        self.pace = Pace(f"The {source.name} image host", self._service.images_per_second)

    async def reply(self, url: str, backoff: float) -> bytes | Outcome:
        """The bytes at the URL, or why not. After a 429 the whole host rests for `backoff` seconds."""
        try:
            return await self._follow(url, backoff)
        except FetchError as error:
            return error.outcome

    async def _follow(self, text: str, backoff: float) -> bytes:
        url = allowed_url(text, self._service.image_hosts)
        for _ in range(MAX_REDIRECTS + 1):
            while wait := self.pace.claim():
                await asyncio.sleep(wait)
            try:
                async with (
                    asyncio.timeout(self._limits.seconds),
                    self._session.get(url, allow_redirects=False) as response,
                ):
                    if response.status not in (301, 302, 303, 307, 308):
                        self._check(response, backoff)
                        return await self._read(response)
                    url = allowed_url(response.headers.get("Location", ""), self._service.image_hosts, url)
            except TimeoutError:
                raise FetchError(Status.TIMEOUT, f"not finished in {self._limits.seconds:g} s") from None
            except aiohttp.ClientError as error:
                cut = isinstance(error, aiohttp.ClientPayloadError)
                unreachable = isinstance(error, aiohttp.ClientConnectorError)
                reason = "cannot connect" if unreachable else "body cut short" if cut else "connection lost"
                raise FetchError(Status.UNAVAILABLE, reason) from None
        raise FetchError(Status.HTTP_ERROR, f"more than {MAX_REDIRECTS} redirects")

    def _check(self, response: aiohttp.ClientResponse, backoff: float) -> None:
        code = f"HTTP {response.status}"
        if response.status in (408, 429) or response.status >= 500:
            wait = retry_after(response.headers)
            if wait is not None or response.status == 429:
                self.pace.pause(backoff if wait is None else wait, code)
            raise FetchError(Status.UNAVAILABLE, code)
        if response.status != 200:
            raise FetchError(Status.GONE if response.status in (404, 410) else Status.HTTP_ERROR, code)
        if directive := opt_out(response.headers.getall("X-Robots-Tag", ())):
            raise FetchError(Status.OPTED_OUT, f"X-Robots-Tag: {directive}")

    async def _read(self, response: aiohttp.ClientResponse) -> bytes:
        body = bytearray()
        while max(len(body), response.content_length or 0) <= self._limits.bytes:
            chunk = await response.content.readany()
            if not chunk:
                return bytes(body)
            body += chunk
            self.pace.spend(8 * len(chunk) / (1e6 * self._service.megabits_per_second))
        raise FetchError(Status.TOO_LARGE, f"over {self._limits.bytes:,} bytes")
