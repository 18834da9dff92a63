"""A run on a loopback web, killed or starved of disk. The benchmark of kills uses it too."""

import os
import signal
import sys
from collections import Counter
from hashlib import sha256
from time import monotonic, sleep

from segreplay.sources.table import DOWNLOADS
from tests.pipeline.project import ran

# What `make run` does once it has set up. Without `exec`, a killed DVC may linger unreaped and hold its lock.
RUN = ("sh", "-c", f"'{sys.executable}' -m pipeline mend && exec dvc repro")


def kill(project, now):
    """Run, calling `now(stage)` as each stage begins. It may wait; if it returns true, all is killed.

    Returns what was printed, and whether the run was killed before its end.
    """
    printed = ""
    with project.start(*RUN) as process:
        for line in process.stdout:
            printed += line
            if any(map(now, ran(line))):
                os.killpg(process.pid, signal.SIGKILL)
                break
        printed += process.stdout.read()
    assert process.returncode in (0, -signal.SIGKILL), printed[-4000:]
    return printed, bool(process.returncode)


def run_on_a_full_disk(project, kilobytes):
    """No file may grow past that size, which fails a write as a full disk does."""
    with project.start("bash", "-c", f'ulimit -f {kilobytes}; exec "$@"', "bash", *RUN) as process:
        return process.communicate()[0], process.returncode


class Downloads:
    """Which photos a loopback image host was asked for after the store already had them."""

    def __init__(self, host, store):
        self.host, self.folder = host, store / "files" / DOWNLOADS
        self.asked_when_finished = {}

    def finished(self):
        return {path.name for path in self.folder.glob("*/[!.]*")}

    def wait_for(self, count):
        deadline = monotonic() + 60
        while len(self.finished()) < count and monotonic() < deadline:
            sleep(0.005)

    def note(self):
        """Call it after each kill."""
        sleep(0.1 + self.host.latency)  # for the requests that were still on their way
        finished, asked = self.finished(), Counter(self.host.asked)
        for number, body in self.host.bodies.items():
            if sha256(body).hexdigest() in finished:
                self.asked_when_finished.setdefault(number, asked[number])

    def repeated(self):
        return sum(self.host.asked[number] - count for number, count in self.asked_when_finished.items())
