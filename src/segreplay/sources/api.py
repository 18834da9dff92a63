"""What the search services share: results, faults, and a paced HTTP client with bounded retries."""

import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

import requests
import urllib3

from segreplay.errors import SourceError
from segreplay.params.source import SourceParams
from segreplay.sources.identity import user_agent
from segreplay.sources.pace import Pace, retry_after

PAGE_SIZE = 50  # Commons resolves no more thumbnails than this in one request
SLOW_REPLY = 1.0  # seconds
MAX_TEXT = 500  # characters of a title or a name
FIRST_ATTEMPTS = 3


class Hit(NamedTuple):
    id: str
    url: str
    title: str
    page: str
    author: str
    licence: str  # as shown to people
    family: str | None  # as in source.licences; None for any other licence


def web_text(value: object) -> str:
    """Bounded, and without the halves of emoji that JSON can hold and a table cannot."""
    return str(value)[:MAX_TEXT].encode(errors="replace").decode()


class Page(NamedTuple):
    hits: list[Hit]
    following: dict[str, Any] | None  # the position of the next page; None after the last


class SearchService(Protocol):
    depth: int  # how many results of one query the service can tell apart

    def page(self, words: str, position: dict[str, Any]) -> Page:
        """One page of results, best first. The first page's position is empty."""


class RejectedError(Exception):
    """The service will not answer these words, though it may answer others."""


class TransientError(Exception):
    """Worth another attempt, after `wait` seconds if the service says so."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


class Reply(NamedTuple):
    status_code: int
    headers: Mapping[str, str]
    content: bytes


class Api:
    """Sends one request at a time. No message quotes a request or a reply's body, which may hold the key."""

    def __init__(self, source: SourceParams, pause_after_slow: bool = False) -> None:
        self._source = source
        self._pause_after_slow = pause_after_slow
        self._pace = Pace(f"The {source.name} search", source.service.searches_per_second)
        self._session = requests.Session()
        self._session.headers["User-Agent"] = user_agent(source)
        self._is_up = False

    def patiently[T](self, ask: Callable[[], T]) -> T:
        """Call `ask`, which sends one request and parses its reply, until that works."""
        for attempt in range(1, self._source.limits.attempts + 1):
            try:
                answer = ask()
                self._is_up = True
                return answer
            except TransientError as error:
                fault = error
            except ValueError, LookupError, TypeError, AttributeError:
                fault = TransientError("a reply that is not the service's JSON")
            self._is_up |= fault.wait is not None
            # A service that has not once answered is down or misnamed: do not keep the user waiting.
            if attempt == self._source.limits.attempts or (attempt == FIRST_ATTEMPTS and not self._is_up):
                break
            backoff = self._source.service.backoff_seconds * 2 ** (attempt - 1)
            self._pace.pause(max(backoff, fault.wait or 0), str(fault))
        raise SourceError(
            f"{self._source.service.endpoint}: the search failed {attempt} times ({fault}). Check your "
            "connection, or run again later; finished searches and downloads are kept."
        )

    def post(self, url: str, **options: Any) -> Reply:
        """What flickrapi calls on its session."""
        return self.send("POST", url, **options)

    def send(self, method: str, url: str, **options: Any) -> Reply:
        while wait := self._pace.claim():
            time.sleep(wait)
        started = time.monotonic()
        options |= {"timeout": self._source.limits.seconds, "stream": True, "allow_redirects": False}
        try:
            with self._session.request(method, url, **options) as response:
                self._check_status(response)
                return Reply(response.status_code, response.headers, self._body(response, started))
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise TransientError(type(error).__name__) from None
        finally:
            if self._pause_after_slow and time.monotonic() - started > SLOW_REPLY:
                self._pace.pause(self._source.service.backoff_seconds)

    def _check_status(self, response: requests.Response) -> None:
        code = response.status_code
        if code in (408, 429) or code >= 500:
            raise TransientError(f"HTTP {code}", retry_after(response.headers))
        if code != 200:
            name = self._source.name
            identity = "FLICKR_API_KEY" if name == "flickr" else "SEGREPLAY_CONTACT"
            raise SourceError(
                f"{self._source.service.endpoint}: answered HTTP {code}. "
                f"Check {identity} and source.{name}.endpoint."
            )

    def _body(self, response: requests.Response, started: float) -> bytes:
        # The timeout of requests covers each read alone, so a drip would never trip it.
        limits, body = self._source.limits, bytearray()
        while chunk := response.raw.read1(2**16, decode_content=True):
            body += chunk
            if len(body) > limits.bytes or time.monotonic() - started > limits.seconds:
                raise TransientError("a reply past source.limits")
        return bytes(body)
