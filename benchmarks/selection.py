"""Selection beside a loop over candidates, as the thesis writes it, on made-up vectors.

Both sides give every candidate a score and pick the same replay set, which is checked. "score and pick"
starts from results already matched to their queries. "whole" starts from the crawl's table, and ends
with the table of all candidates.
"""

import numpy as np

from benchmarks.harness import header, options, row, timed
from segreplay.replay.candidates import gather_candidates, memory_queries
from segreplay.replay.picking import pick_first
from segreplay.replay.selectors import BEST_N, BEST_THRESHOLD, Evidence, score_candidates
from tests.replay.plain import PlainSelector, assert_same, results_by_query, trial_table
from tests.replay.world import World, default, random_world

SELECTORS = ("prototype_image", "pca_image", "image_image")
STEPS = (10, 5, 4)  # classes
RESULTS = 20
BUDGET = 100


def compare(world: World, name: str) -> dict[str, tuple[float, float]]:
    """The loop's seconds and ours, for each extent of the work."""
    plain = PlainSelector(world, name, (BEST_N | BEST_THRESHOLD)[name])
    crawl, memories, web, captioner = world.crawl, world.memories, world.web.images, world.captioner
    matching, results = timed(lambda: results_by_query(crawl))
    looping, (trials, replay) = timed(lambda: plain.select(results, BUDGET, seed=0))
    listing, table = timed(lambda: trial_table(trials))

    queries = memory_queries(memories, "captions", "first", default("replay.queries"))
    evidence = Evidence(memories, world.pca, gather_candidates(queries, crawl, web), web.matrix, captioner)

    def score_and_pick() -> None:
        accepted = score_candidates(evidence, default("selector", name=name), seed=0).accepted
        pick_first(evidence.candidates, accepted, BUDGET, 1, np.random.default_rng(0))

    core, _ = timed(score_and_pick, runs=5)
    whole, selection = timed(lambda: world.select(name, method={"pick": "first"}, per_class=BUDGET), runs=5)
    assert_same(selection, table, replay)
    return {"score and pick": (looping, core), "whole": (matching + looping + listing, whole)}


def main() -> None:
    quick = options(__doc__).quick
    header("Candidates", "Selector", "Work", "Loop, ms", "segreplay, ms", "Times faster")
    for size in (5_000,) if quick else (5_000, 200_000):
        images = round(size / RESULTS / 2.5)  # for each of three steps; a sixth ask nothing of their own
        world = random_world(0, sizes=STEPS, images=images, results=RESULTS, web=size)
        world.pca_dimensions = min(images - 1, default("replay").pca_dimensions)
        for name in SELECTORS:
            for work, (loop, ours) in compare(world, name).items():
                times = f"{1000 * loop:,.0f}", f"{1000 * ours:,.1f}", f"{loop / ours:.0f}"
                row(f"{len(world.rows):,}", name, work, *times)


if __name__ == "__main__":
    main()
