"""Faults that a user can mend. Each message names the file, the cause and the remedy."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class SegreplayError(Exception):
    """Shown as a message, without a traceback."""


class ParamsError(SegreplayError):
    pass


class DatasetError(SegreplayError):
    pass


class SourceError(SegreplayError):
    pass


class ModelError(SegreplayError):
    pass


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the program with one message and status 1 on bad input or a failing disk."""
    try:
        yield
    except (SegreplayError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
