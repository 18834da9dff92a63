"""Keeping to a host's pace, and to the waits that it asks for."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from email.utils import mktime_tz, parsedate_tz

from filelock import FileLock, Timeout

from segreplay.errors import SourceError
from segreplay.progress import say
from segreplay.store import Store

MAX_WAIT = 3600


class Pace:
    """When one host may get its next request."""

    def __init__(self, host: str, per_second: float) -> None:
        self.host = host
        self._gap = 1 / per_second
        self._next = 0.0
        self._bytes_paid = 0.0

    def claim(self) -> float:
        """Take the next turn and return 0, or return the seconds to sleep before asking again."""
        now = time.monotonic()
        if (wait := max(self._next, self._bytes_paid) - now) > 0:
            return wait
        self._next = now + self._gap
        return 0

    def spend(self, seconds: float) -> None:
        """Count bytes received, as the time that they take at the allowed bandwidth."""
        self._bytes_paid = max(self._bytes_paid, time.monotonic()) + seconds

    def pause(self, seconds: float, cause: str | None = None) -> None:
        if seconds > MAX_WAIT:
            raise SourceError(
                f"{self.host} asks for a wait of {seconds / 60:.0f} minutes. Run again after that; "
                "finished searches and downloads are kept."
            )
        until = time.monotonic() + seconds
        if cause and seconds >= 5 and until > self._next + 1:
            say(f"{self.host}: {cause}; waiting {seconds:.0f} s.")
        self._next = max(self._next, until)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a reply's Retry-After asks for; it may be a number or a date."""
    value = headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return float(value)
    try:
        date = parsedate_tz(value)
        return max(0, mktime_tz(date) - time.time()) if date else None
    except ValueError, OverflowError:
        return None


@contextmanager
def own_turn(store: Store, work: str) -> Iterator[None]:
    """Runs that share a store take turns: together they would pass a service's pace, and repeat requests."""
    lock = FileLock(store.root / "locks" / work)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        say(f"Waiting for another run on this store to finish its {work.replace('-', ' ')}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
