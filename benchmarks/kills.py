"""The demo on a loopback Flickr, killed at 20 random moments and starved of disk, beside an undisturbed run.

Both start from an empty store, with short training. This benchmark always uses the demo.
"""

import sys
from collections import Counter
from pathlib import Path
from random import Random
from time import sleep

from benchmarks.harness import header, options, row, scratch
from benchmarks.stages import watch
from segreplay.datasets.demo import write_demo
from tests.fakes.web import ENVIRONMENT, FakeWeb
from tests.pipeline.disturb import RUN, Downloads, kill, run_on_a_full_disk
from tests.pipeline.project import SHORT, Project, ran, roots


def new_project(web: FakeWeb, photos: Path, store: Path) -> Project:
    overrides = [*SHORT, *roots(photos / "dataset", photos / "web"), *web.overrides("flickr")]
    return Project.new(scratch() / "project", store, overrides, **ENVIRONMENT)


def main() -> None:
    wanted, rng = 4 if options(__doc__).quick else 20, Random(0)
    write_demo(photos := scratch(), size=0.25)
    write_demo(full := scratch())
    with FakeWeb() as web:
        web.add_demo(full / "web")
        web.images["flickr"].latency = 0.3
        calm = new_project(web, photos, scratch())
        seconds = watch(calm, "repro").seconds
        project = new_project(web, photos, store := scratch())
        downloads = Downloads(web.images["flickr"], store)
        stages: Counter[str] = Counter()
        summaries, printed = [], ""

        def now(stage: str) -> bool:
            if stage == "crawl" and not downloads.finished():
                downloads.wait_for(rng.randint(1, 10))  # one kill always lands among the downloads
            elif rng.random() < 0.6:
                sleep(rng.uniform(0, seconds[stage]))
            else:
                return False
            return True

        while stages.total() < wanted:
            output, killed = kill(project, now)
            printed += output
            downloads.note()
            if killed:
                stages[ran(output)[-1].partition("@")[0]] += 1
            else:
                summaries.append(project.summary)
                project = new_project(web, photos, store)
        starved = [run_on_a_full_disk(project, kilobytes)[1] for kilobytes in (4, 200)]
        printed += project.run(*RUN)
        same = all(summary == calm.summary for summary in [*summaries, project.summary])

    header(
        "Kills",
        "Stops for lack of disk",
        "Same metrics",
        "Finished downloads",
        "Repeated",
        "DVC files mended",
    )
    finished, repeated = len(downloads.asked_when_finished), downloads.repeated()
    row(stages.total(), sum(map(bool, starved)), same, finished, repeated, printed.count("which was damaged"))
    print("\nKilled in: " + ", ".join(f"{stage} ({count})" for stage, count in stages.items()))
    if repeated or not same:
        sys.exit("The disturbed run differs from the undisturbed one.")


if __name__ == "__main__":
    main()
