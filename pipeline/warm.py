"""Imports torch once for a whole `dvc repro`, where each of twenty stages would take seconds over it.

The first stage that trains or evaluates leaves a copy of itself behind, which lives as long as DVC does.
Each later stage hands its arguments and streams to that copy, which forks to do the work.
"""

import hashlib
import json
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from segreplay import layout

Work = Callable[[list[str]], int]  # from a stage's arguments to its exit status

_STREAMS = (0, 1, 2)


def possible() -> bool:
    # macOS's libraries do not survive a fork, and torchrun's processes need their own ranks.
    return sys.platform == "linux" and "DVC_STAGE" in os.environ and "RANK" not in os.environ


def delegate(arguments: list[str]) -> int | None:
    """The stage's exit status, or None when no copy is waiting."""
    with socket.socket(socket.AF_UNIX) as connection:
        if connection.connect_ex(str(_address())):
            return None
        socket.send_fds(connection, [json.dumps(arguments).encode()], _STREAMS)
        if status := connection.recv(1):
            return status[0]
    sys.exit(f"error: {' '.join(arguments)} was killed, perhaps for lack of memory. Run again to carry on.")


def leave_copy(work: Work) -> None:
    """Call it after the imports, but before torch has started a thread or touched a GPU."""
    address, dvc = _address(), os.getppid()
    with socket.socket(socket.AF_UNIX) as listener, suppress(OSError):  # some file systems have no sockets
        address.unlink(missing_ok=True)
        listener.bind(str(address))
        address.chmod(0o600)
        listener.listen()
        if os.fork() == 0:
            try:
                _serve(listener, dvc, work)
            finally:
                address.unlink(missing_ok=True)
                os._exit(0)


def _address() -> Path:
    """Equal only for processes that one parent starts alike, on the same code."""
    environment = sorted(pair for pair in os.environ.items() if pair[0] != "DVC_STAGE")
    code = [path.read_bytes() for path in sorted(layout.CODE.glob("*"))]
    alike = hashlib.sha256(repr((sys.executable, environment, code)).encode()).hexdigest()[:16]
    return Path(f".dvc/tmp/warm-{os.getppid()}-{alike}")


def _serve(listener: socket.socket, dvc: int, work: Work) -> NoReturn:
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in _STREAMS:
        os.dup2(nothing, stream)  # or whoever reads DVC's output would wait for this process too
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener.settimeout(0.2)
    while True:
        os.kill(dvc, 0)  # raises once DVC has gone
        with suppress(TimeoutError), listener.accept()[0] as connection:
            if os.fork() == 0:
                try:
                    listener.close()
                    _answer(connection, work)
                finally:
                    os._exit(0)


def _answer(connection: socket.socket, work: Work) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    message, streams, _, _ = socket.recv_fds(connection, 65536, len(_STREAMS))
    for own, theirs in zip(_STREAMS, streams, strict=True):
        os.dup2(theirs, own)

    def end_with_the_stage() -> None:
        connection.recv(1)
        os._exit(1)

    threading.Thread(target=end_with_the_stage, daemon=True).start()
    connection.send(bytes([work(json.loads(message))]))
