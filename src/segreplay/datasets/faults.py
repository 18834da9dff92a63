"""Faults gathered over many files, so that a user mends them all after one run."""

from segreplay.errors import DatasetError

MAX_LISTED = 1000


class Faults:
    def __init__(self) -> None:
        self._messages: dict[str, None] = {}

    def add(self, message: str) -> None:
        self._messages[message] = None
        if len(self._messages) >= MAX_LISTED:
            self.refuse_any()

    def refuse_any(self) -> None:
        count = len(self._messages)
        if count == 1:
            raise DatasetError(*self._messages)
        if count:
            more = " or more" if count >= MAX_LISTED else ""
            lines = [f"the dataset has {count:,}{more} faults:", *self._messages]
            raise DatasetError("\n  ".join(lines))
