"""The record of one run: all that its metrics and its page are made from, in one file."""

from bisect import bisect_right
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from segreplay.errors import SegreplayError
from segreplay.files import write_text

# A record may come from someone else, and its page must still load nothing from the network.
DataUri = Annotated[str, StringConstraints(pattern=r"^data:image/(jpeg|png);base64,[A-Za-z0-9+/=]*$")]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Prediction(_Record):
    """A validation photo, and what the models of the first and the last step see in it."""

    id: str
    photo: DataUri
    truth: DataUri
    before: DataUri
    after: DataUri


class ReplayCount(_Record):
    """What selection did for one old class at one step."""

    step: int
    class_id: int
    candidates: int
    accepted: int  # passed the threshold
    replayed: int
    topped_up: int  # replayed although under the threshold
    shortfall: int  # how many the class lacks of its budget


class Candidate(_Record):
    thumbnail: DataUri
    query: str
    score: float | None
    verdict: str
    url: str  # for a folder source, the file's name
    title: str | None
    page: str | None
    author: str | None
    licence: str | None


class Histogram(_Record):
    """Candidates by score, in equal bins from `low` to `high`."""

    low: float
    high: float
    replayed: list[int]
    accepted: list[int]  # passed the threshold, but not replayed
    rejected: list[int]
    threshold: float | None


class Gallery(_Record):
    """One class's candidates at the last step. A selector without scores has no histogram."""

    class_id: int
    histogram: Histogram | None
    accepted: list[Candidate]
    rejected: list[Candidate]


class Run(_Record):
    format: Literal[1] = 1
    settings: dict[str, str]
    classes: list[str]  # in learning order, the background first
    known: list[int]  # how many of them each step ends with
    iou: dict[int, list[float | None]]  # by scored step, then by known class; percent, None when absent
    validation_images: int
    predictions: list[Prediction]
    replay: list[ReplayCount]
    galleries: list[Gallery]
    notice: str | None  # what the source requires on a page with its photos

    @property
    def last(self) -> int:
        return len(self.known) - 1

    @property
    def last_replay(self) -> dict[int, ReplayCount]:
        """The last step's counts, by class."""
        return {count.class_id: count for count in self.replay if count.step == self.last}

    def learned_at(self, class_id: int) -> int:
        return bisect_right(self.known, class_id)


def write_run(path: Path, run: Run) -> None:
    write_text(path, run.model_dump_json())


def parse_run(data: bytes, origin: object) -> Run:
    try:
        return Run.model_validate_json(data)
    except ValidationError as error:
        raise SegreplayError(
            f"{origin}: not a run record that this version reads ({error.errors()[0]['msg']}). "
            "Write it again with `dvc repro --force --single-item report`."
        ) from None


def read_run(path: Path) -> Run:
    return parse_run(path.read_bytes(), path)
