"""Ways in which any server fails. Each is a handler: it takes a request and gives the response."""

import asyncio

from aiohttp import web


def reply(status=200, body=b"", headers=(), content_type="text/html"):
    async def handler(request):
        return web.Response(status=status, body=body, headers=headers, content_type=content_type)

    return handler


def redirect(location):
    return reply(302, headers={"Location": location})


def too_many_requests(retry_after=None):
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return reply(429, b"<html><body>Too Many Requests</body></html>", headers)


def echo(status):
    """An error page that quotes the request's headers, as some gateways' do."""

    async def handler(request):
        return web.Response(status=status, text=str(dict(request.headers)))

    return handler


def stream(chunk, pause):
    async def handler(request):
        response = web.StreamResponse(headers={"Content-Type": "image/jpeg"})
        await response.prepare(request)
        while True:
            await response.write(chunk)
            await asyncio.sleep(pause)

    return handler


endless = stream(b"\xff" * 2**16, 0)
drip = stream(b"\xff", 0.05)
html = reply(body=b"<!doctype html><html><body>Please sign in</body></html>")


async def hang(request):
    await asyncio.Event().wait()


async def reset(request):
    request.transport.abort()
    return web.Response()


async def cut_short(request):
    response = web.StreamResponse(headers={"Content-Length": "5000"})
    await response.prepare(request)
    await response.write(b"\xff\xd8" * 500)
    request.transport.close()
    return response
