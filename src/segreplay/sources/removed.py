"""Photos removed for good, as when their owner asks. Only a hash and a fingerprint remain of each."""

from segreplay.sources.duplicates import copies_of
from segreplay.sources.fingerprints import stacked
from segreplay.sources.table import REMOVED, Outcome, Status, all_records
from segreplay.store import Store

REMOVED_OUTCOME = Outcome(Status.REMOVED, "removed from the store for good")


class Removed:
    def __init__(self, store: Store) -> None:
        self._by_hash = all_records(store, REMOVED)
        self._prints = stacked(self._by_hash.values())

    def __contains__(self, sha256: str | None) -> bool:
        return sha256 in self._by_hash

    def has_copy(self, fingerprint: bytes) -> bool:
        return bool(copies_of(stacked([fingerprint]), self._prints)[0])
