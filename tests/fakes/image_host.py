"""A host of photos. The first part of a URL's path says how it is answered."""

from collections import Counter
from functools import cache

from tests.fakes import faults
from tests.fakes.pictures import bomb, encode, picture
from tests.fakes.server import Server

# Each way of answering, and the status that its URL must end with.
STATUS_OF = {
    "fine": "ok",
    "moved": "ok",
    "busy_once": "ok",
    "failing_once": "ok",
    "reset_once": "ok",
    "other_robots": "ok",
    "html": "not_an_image",
    "empty": "not_an_image",
    "truncated": "not_an_image",
    "tracking_pixel": "not_an_image",
    "placeholder": "gone",
    "404": "gone",
    "410": "gone",
    "403": "http_error",
    "redirect_loop": "http_error",
    "endless": "too_large",
    "bomb": "too_large",
    "drip": "timeout",
    "hang": "timeout",
    "429": "unavailable",
    "500": "unavailable",
    "reset": "unavailable",
    "cut_short": "unavailable",
    "redirect_away": "refused_url",
    "redirect_ftp": "refused_url",
    "noai": "opted_out",
    "noimageai": "opted_out",
}
_ONCE = {
    "busy_once": faults.too_many_requests(0),
    "failing_once": faults.reply(503),
    "reset_once": faults.reset,
}
_ROBOTS = {
    "noai": ["noai"],
    "noimageai": ["nofollow", "max-snippet: 20, NoImageAI"],
    "other_robots": ["otherbot: noai, noindex"],
}
_bomb = cache(bomb)


class ImageHost(Server):
    def __init__(self, outsider):
        """`outsider` is a server that is not among any source's hosts."""
        super().__init__()
        self.bodies = {}  # by number; delete one to take its photo down
        self.asked = Counter()  # by number
        self._fixed = {
            "html": faults.html,
            "empty": faults.reply(content_type="image/jpeg"),
            "tracking_pixel": faults.reply(body=encode(picture(0, (1, 1))), content_type="image/jpeg"),
            "placeholder": faults.redirect(f"{outsider.url}/pw/images/en-us/photo_unavailable.png"),
            "redirect_away": faults.redirect(f"{outsider.url}/photo.jpg"),
            "redirect_ftp": faults.redirect(f"ftp://{self.host}/photo.jpg"),
            **{name: getattr(faults, name) for name in ("endless", "drip", "hang", "reset", "cut_short")},
            **{code: faults.reply(int(code)) for code in STATUS_OF if code.isdigit()},
        }

    def url_of(self, number, fault="fine"):
        return f"{self.url}/{fault}/{number}.jpg"

    async def answer(self, request, fields):
        _, fault, name = request.path.split("/")
        number = int(name.removesuffix(".jpg"))
        self.asked[number] += 1
        return await self._handler(fault, number)(request)

    def _handler(self, fault, number):
        if fault in self._fixed:
            return self._fixed[fault]
        if fault in _ONCE and self.asked[number] == 1:
            return _ONCE[fault]
        if fault in ("moved", "redirect_loop"):
            return faults.redirect(f"/{'fine' if fault == 'moved' else fault}/{number}.jpg")
        if number not in self.bodies:
            return faults.reply(404)
        body = _bomb() if fault == "bomb" else self.bodies[number]
        headers = [("X-Robots-Tag", value) for value in _ROBOTS.get(fault, ())]
        return faults.reply(200, body[:-200] if fault == "truncated" else body, headers, "image/jpeg")
