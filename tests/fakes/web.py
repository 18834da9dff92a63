"""Both services and their image hosts, listing the same photos."""

import json

from segreplay.params.source import SourceParams
from tests.fakes.image_host import ImageHost
from tests.fakes.pictures import encode, picture
from tests.fakes.server import Server
from tests.fakes.services import KEY, Commons, Flickr, Listing

CONTACT = "operator@example.org"
ENVIRONMENT = {"FLICKR_API_KEY": KEY, "SEGREPLAY_CONTACT": CONTACT, "no_proxy": "127.0.0.1"}


class FakeWeb:
    def __init__(self):
        self.outsider = Server()
        self.api = {"flickr": Flickr(), "wikimedia": Commons()}
        self.images = {name: ImageHost(self.outsider) for name in self.api}
        self._count = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for server in (self.outsider, *self.api.values(), *self.images.values()):
            server.close()

    def add(self, title, body=None, *, fault="fine", licence="by", author="Example author", url=None):
        """List a photo on both services, and return its number. `fault` is a key of image_host.STATUS_OF."""
        number = self._count = self._count + 1
        body = body or encode(picture(number))
        for name, host in self.images.items():
            host.bodies[number] = body
            address = host.url_of(number, fault) if url is None else url
            self.api[name].list(Listing(number, title, author, licence, address))
        return number

    def add_demo(self, folder):
        """List the pictures of the demo's `web` folder, titled with what they show."""
        from segreplay.datasets.demo import web_pictures

        for shown in web_pictures():
            self.add(" ".join([*shown.things, shown.place]), (folder / f"{shown.id}.jpg").read_bytes())

    def settings(self, name):
        """The service's section of the parameters: these servers, without politeness."""
        return {
            "endpoint": self.api[name].endpoint,
            "image_hosts": [self.images[name].host],
            "searches_per_second": 10**6,
            "images_per_second": 10**6,
            "megabits_per_second": 10**6,
            "connections": 8,
            "backoff_seconds": 0.001,
        }

    def overrides(self, name):
        """KEY=VALUE texts for `dvc exp run -S` or load_params."""
        settings = self.settings(name).items()
        return [
            f"source.name={name}",
            *(f"source.{name}.{key}={json.dumps(value)}" for key, value in settings),
        ]

    def source(self, name, limits=(), licences=("cc0", "public-domain", "by", "by-sa"), root=".", **service):
        return SourceParams(
            name=name,
            root=root,
            licences=licences,
            limits={"bytes": 500_000, "pixels": 10**6, "seconds": 20, "attempts": 3} | dict(limits),
            **{other: self.settings(other) | service for other in self.api},
        )
