"""The figures by step and class, as lists of rows that `dvc plots` draws."""

import json
from pathlib import Path
from typing import Any

from segreplay.evaluation.run import Run
from segreplay.evaluation.summary import acceptance, forgetting, miou_by_step, rounded
from segreplay.files import write_text


def write_plots(folder: Path, run: Run) -> None:
    """Write four files, none of them empty.

    miou.json     step, all, old, new
    iou.json      step, class, iou
    classes.json  class, learned_at, iou, forgetting; at the last step
    replay.json   step, class, candidates, accepted, acceptance, replayed, topped_up, shortfall
    """
    _write_rows(folder / "miou.json", [{"step": k, **means} for k, means in miou_by_step(run).items()])
    _write_rows(
        folder / "iou.json",
        [
            {"step": step, "class": name, "iou": rounded(value)}
            for step, iou in run.iou.items()
            for name, value in zip(run.classes, iou, strict=False)
        ],
    )
    _write_rows(
        folder / "classes.json",
        [
            {"class": name, "learned_at": run.learned_at(k), "iou": rounded(iou), "forgetting": rounded(lost)}
            for k, (name, iou, lost) in enumerate(
                zip(run.classes, run.iou[run.last], forgetting(run), strict=True)
            )
        ],
    )
    replay = [
        {"step": count.step, "class": run.classes[count.class_id], "acceptance": acceptance([count])}
        | count.model_dump(exclude={"class_id"})
        for count in run.replay
    ]
    # `dvc plots` reports an error for a file without rows.
    _write_rows(
        folder / "replay.json", replay or [{"step": 0, "class": "", "acceptance": None, "replayed": 0}]
    )


def _write_rows(path: Path, rows: list[dict[str, Any]]) -> None:
    """One row a line, which keeps git's diffs readable."""
    write_text(path, "[\n" + ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows) + "\n]\n")
