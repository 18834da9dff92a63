"""A run's headline figures, as metrics/summary.json holds them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from segreplay.evaluation.confusion import mean_ious, mean_present
from segreplay.evaluation.run import ReplayCount, Run
from segreplay.files import write_json


def rounded(percent: float | None) -> float | None:
    return None if percent is None else round(percent, 2)


def miou_by_step(run: Run) -> dict[int, dict[str, float | None]]:
    return {
        step: {group: rounded(value) for group, value in mean_ious(iou, run.known[0]).items()}
        for step, iou in run.iou.items()
    }


def forgetting(run: Run) -> list[float | None]:
    """For each class, its best IoU before the last step less its last.

    None if it has no earlier one, or if a step was not scored and may have had a better one.
    """
    drops = []
    for class_id, last in enumerate(run.iou[run.last]):
        steps = range(run.learned_at(class_id), run.last)
        earlier = [run.iou[step][class_id] if step in run.iou else None for step in steps]
        scored = [value for value in earlier if value is not None]
        drops.append(max(scored) - last if last is not None and scored and scored == earlier else None)
    return drops


def acceptance(counts: Iterable[ReplayCount]) -> float | None:
    """The percentage of candidates that passed the threshold."""
    pairs = [(count.accepted, count.candidates) for count in counts]
    candidates = sum(total for _, total in pairs)
    return rounded(100 * sum(accepted for accepted, _ in pairs) / candidates) if candidates else None


def summarise(run: Run) -> dict[str, Any]:
    """All figures are of the last step. A mean over no class is None."""
    replay = run.last_replay.values()
    return {
        "miou": miou_by_step(run)[run.last],
        "forgetting": rounded(mean_present(forgetting(run)[1:])) if len(run.iou) > run.last else None,
        "replay": {
            "images": sum(count.replayed for count in replay),
            "candidates": sum(count.candidates for count in replay),
            "acceptance": acceptance(replay),
            "topped_up": sum(count.topped_up for count in replay),
            "shortfall": sum(count.shortfall for count in replay),
        },
    }


def write_summary(path: Path, run: Run) -> None:
    write_json(path, summarise(run))
