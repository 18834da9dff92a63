"""An HTTP server on a thread of its own, which notes what it is asked."""

import asyncio
import threading
import time
from typing import NamedTuple

from aiohttp import web
from multidict import CIMultiDict


class Request(NamedTuple):
    time: float
    method: str
    path: str
    headers: CIMultiDict
    fields: dict  # of the query string and the form


class Server:
    """Answers 404 until a subclass says otherwise."""

    def __init__(self):
        self.requests = []
        self.latency = 0
        self.most_at_once = self._at_once = 0
        # Handlers, such as those of faults.py, for the next requests; None lets one through.
        self.script = iter(())
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.host = f"127.0.0.1:{self._call(self._start())}"
        self.url = f"http://{self.host}"

    async def answer(self, request, fields):
        return web.Response(status=404)

    def close(self):
        if not self._loop.is_closed():
            self._call(self._runner.cleanup())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _start(self):
        server = web.Server(self._handle, handler_cancellation=True, access_log=None)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048).start()
        return self._runner.addresses[0][1]

    async def _handle(self, request):
        fields = {**request.query, **await request.post()}
        self.requests.append(Request(time.monotonic(), request.method, request.path, request.headers, fields))
        self._at_once += 1
        self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            await asyncio.sleep(self.latency)
            scripted = next(self.script, None)
            return await (scripted(request) if scripted else self.answer(request, fields))
        except ConnectionError:  # the client hung up, as it should on a body without end
            return web.Response()
        finally:
            self._at_once -= 1
