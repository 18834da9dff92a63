"""Each stage under real DVC: a run on an empty store, then a selector experiment, then a run with no change.

With --dataset, the scenario is 10-1. A stage's time runs until DVC starts the next, so it holds DVC's own
work. Memory is the peak of all processes together, DVC's too, with shared pages counted once.
The baseline is the plain DINOv2 loop over every photo of both folders, timed on a sample.
"""

import os
import sys
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from threading import Thread
from time import perf_counter, sleep

import psutil

from benchmarks.harness import Options, header, options, row, scratch, timed
from segreplay.images import list_photos
from tests.pipeline.project import SHORT, Project, ran, roots


@dataclass
class Watched:
    seconds: dict[str, float] = field(default_factory=dict)
    peak: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    dvc_seconds: float = 0  # processor time of DVC's own process

    @property
    def total(self) -> float:
        return sum(self.seconds.values())


def watch(project: Project, *arguments: str) -> Watched:
    watched, stage, start, printed = Watched(), "start-up", perf_counter(), ""

    def sample() -> None:
        while dvc.returncode is None:
            memory = 0
            for pid in psutil.pids():
                with suppress(psutil.Error, ProcessLookupError):
                    if os.getpgid(pid) == dvc.pid:
                        memory += psutil.Process(pid).memory_full_info().pss
            watched.peak[stage] = max(watched.peak[stage], memory)
            with suppress(psutil.Error):
                watched.dvc_seconds = sum(psutil.Process(dvc.pid).cpu_times()[:2])
            sleep(0.5)

    with project.start("dvc", *arguments) as dvc:
        (sampler := Thread(target=sample)).start()
        for line in dvc.stdout:
            printed += line
            for begun in ran(line):
                watched.seconds[stage] = perf_counter() - start
                stage, start = begun, perf_counter()
    watched.seconds[stage] = perf_counter() - start
    sampler.join()
    if dvc.returncode:
        sys.exit(printed[-4000:])
    return watched


def plain_loop_seconds(given: Options) -> tuple[int, float]:
    """The number of photos, and the time that the loop would take over them all."""
    from benchmarks.encoders import dino_shape, plain_dino

    paths = list_photos(given.dataset / "JPEGImages") + list_photos(given.web)
    sample = sorted(Random(0).sample(paths, 8 if given.quick else 96), key=dino_shape)
    list(plain_dino(sample[:2]))  # loads the model
    return len(paths), timed(lambda: list(plain_dino(sample)))[0] * len(paths) / len(sample)


def main() -> None:
    given = options(__doc__)
    overrides = [*roots(*given.real), "scenario=${presets.10-1}"] if given.real else []
    project = Project.new(scratch() / "project", scratch(), [*overrides, *(SHORT if given.quick else ())])
    cold = watch(project, "repro")
    project.commit()
    miou = project.summary["miou"]["all"]
    warm = watch(project, "exp", "run", "-S", "selector.n=-1")
    idle = watch(project, "repro")

    header("Stage", "Runs", "Cold, s", "Peak, GiB", "Selector experiment, s")
    for group, runs in Counter(stage.partition("@")[0] for stage in cold.seconds).items():
        own = [stage for stage in cold.seconds if stage.partition("@")[0] == group]
        first, again = (sum(run.seconds.get(stage, 0) for stage in own) for run in (cold, warm))
        peak = max(cold.peak[stage] for stage in own) / 2**30
        row(group, runs, f"{first:.1f}", f"{peak:.1f}" if peak else "-", f"{again:.1f}" if again else "-")
    highest = max(*cold.peak.values(), *warm.peak.values()) / 2**30
    row("all", len(cold.seconds) - 1, f"{cold.total:.1f}", f"{highest:.1f}", f"{warm.total:.1f}")
    row("of which DVC's own", "", f"{cold.dvc_seconds:.1f}", "", f"{warm.dvc_seconds:.1f}")

    photos, plain = plain_loop_seconds(given)
    header("Work", "Seconds", "Baseline", "Seconds", "Share")
    for work, ours, baseline, theirs in (
        ("Cold run", cold.total, f"Plain DINOv2 loop over {photos:,} photos", plain),
        ("Selector experiment", warm.total, "Cold run", cold.total),
        ("`dvc repro` with no change", idle.total, "Cold run", cold.total),
    ):
        row(work, f"{ours:.1f}", baseline, f"{theirs:.1f}", f"{ours / theirs:.2f}")
    print(f"\nmIoU: {miou} by default, {project.summary['miou']['all']} with selector.n=-1.")


if __name__ == "__main__":
    main()
