"""Progress bars that stay out of the way of short work and of log files."""

import sys
import threading
from collections.abc import Iterable, Iterator

from tqdm import tqdm

# The default lock is a named semaphore, which Python reports as leaked when a stage ends with os._exit.
tqdm.set_lock(threading.RLock())


def progress[T](items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    interval = 0.2 if sys.stderr.isatty() else 15
    return iter(tqdm(items, desc=label, total=total, delay=2, mininterval=interval, leave=False))


def say(message: str) -> None:
    """Tell the user something, leaving standard output to results."""
    tqdm.write(message, file=sys.stderr)
