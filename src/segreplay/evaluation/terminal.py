"""Results as plain tables."""

from collections.abc import Sequence

from segreplay.evaluation.run import Run
from segreplay.evaluation.summary import acceptance, forgetting, miou_by_step


def percent(value: float | None, missing: str = "-") -> str:
    return missing if value is None else f"{value:.1f}"


def text_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """The first column to the left, the others to the right."""
    lines = [[str(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]) for line in lines
    )


def results_table(run: Run) -> str:
    """Each class after the last step, then mIoU by step."""
    header = ["class", "step", "IoU", "forgot"]
    rows: list[list[object]] = [
        [name, run.learned_at(class_id), percent(iou, "absent"), percent(lost)]
        for class_id, (name, iou, lost) in enumerate(
            zip(run.classes, run.iou[-1], forgetting(run), strict=True)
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
    steps = [[f"step {k}", *map(percent, means.values())] for k, means in enumerate(miou_by_step(run))]
    return f"{text_table(header, rows)}\n\n{text_table(['mIoU', 'all', 'old', 'new'], steps)}"
