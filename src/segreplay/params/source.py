"""Where replay images come from, and the limits kept while fetching them."""

from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import Field, PositiveFloat, PositiveInt

from segreplay.params.base import Section

SourceName = Literal["folder", "flickr", "wikimedia"]
SOURCES = get_args(SourceName)
Licence = Literal["cc0", "public-domain", "by", "by-sa", "by-nd", "by-nc", "by-nc-sa", "by-nc-nd"]


class Limits(Section):
    bytes: PositiveInt
    pixels: Annotated[int, Field(ge=1, le=150_000_000)]
    seconds: PositiveFloat
    attempts: Annotated[int, Field(ge=1, le=10)]


class Service(Section):
    """Where a web service answers, and the pace that it allows."""

    endpoint: Annotated[str, Field(pattern=r"^https?://[^/\s]+/")]
    image_hosts: Annotated[tuple[str, ...], Field(min_length=1)]
    searches_per_second: PositiveFloat
    images_per_second: PositiveFloat
    megabits_per_second: PositiveFloat
    connections: Annotated[int, Field(ge=1, le=512)]
    backoff_seconds: PositiveFloat


class SourceParams(Section):
    name: SourceName
    root: Path
    licences: Annotated[tuple[Licence, ...], Field(min_length=1)]
    limits: Limits
    flickr: Service
    wikimedia: Service

    @property
    def service(self) -> Service:
        """The settings of the chosen web source."""
        return {"flickr": self.flickr, "wikimedia": self.wikimedia}[self.name]
