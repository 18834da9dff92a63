"""Results as plain tables."""

from collections.abc import Iterable, Mapping, Sequence

from segreplay.evaluation.drift import Drift
from segreplay.evaluation.run import Run
from segreplay.evaluation.summary import acceptance, forgetting, miou_by_step, summarise


def percent(value: float | None, missing: str = "-") -> str:
    return missing if value is None else f"{value:.1f}"


def text_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """The first column to the left, the others to the right."""
    lines = [[str(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:], strict=True)])
        for line in lines
    )


def results_table(run: Run) -> str:
    """Each class after the last step, then mIoU by step."""
    header = ["class", "step", "IoU", "forgot"]
    rows: list[list[object]] = [
        [name, run.learned_at(class_id), percent(iou, "absent"), percent(lost)]
        for class_id, (name, iou, lost) in enumerate(
            zip(run.classes, run.iou[run.last], forgetting(run), strict=True)
        )
    ]
    if counts := run.last_replay:
        header += ["candidates", "accepted %", "replayed", "topped up", "short by"]
        for class_id, row in enumerate(rows):
            if count := counts.get(class_id):
                row += [count.candidates, percent(acceptance([count]))]
                row += [count.replayed, count.topped_up, count.shortfall]
            else:
                row += ["-"] * 5
    steps = [[f"step {k}", *map(percent, means.values())] for k, means in miou_by_step(run).items()]
    return f"{text_table(header, rows)}\n\n{text_table(['mIoU', 'all', 'old', 'new'], steps)}"


def comparison_table(runs: Mapping[str, Run]) -> str:
    summaries = {name: summarise(run) for name, run in runs.items()}
    rows = [
        [name, *map(percent, (*one["miou"].values(), one["forgetting"])), one["replay"]["images"]]
        for name, one in summaries.items()
    ]
    return text_table(["run", "mIoU all", "old", "new", "forgetting", "replay images"], rows)


def iou_table(iou: Mapping[str, float | None], miou: Mapping[str, float | None], images: int) -> str:
    table = text_table(["class", "IoU"], [[name, percent(value, "absent")] for name, value in iou.items()])
    means = ", ".join(f"{group} {percent(value)}" for group, value in miou.items() if value is not None)
    return f"{table}\n\nmIoU on {images} images: {means}"


def drift_table(drift: Iterable[Drift], new_class: str) -> str:
    rows = [[one.name, one.photos, percent(one.agreement), percent(one.to_new_class)] for one in drift]
    return text_table(["class", "photos", "agreement (IoU)", f"% now {new_class}"], rows)
