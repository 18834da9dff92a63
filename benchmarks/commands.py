"""The commands that have no benchmark of their own, each as a whole process, beside Python's own start-up."""

from benchmarks.command_line import python, segreplay, small_model
from benchmarks.harness import header, options, row, scratch
from segreplay.store import Store


def main() -> None:
    given = options(__doc__)
    header("Command", "Seconds")
    row("python -c pass", f"{python('-c', 'pass', runs=5)[0]:.2f}")
    row("segreplay --help", f"{segreplay('--help', runs=5)[0]:.2f}")
    row("segreplay init", f"{segreplay('init', scratch())[0]:.2f}")
    for count in (1000,) if given.quick else (10_000, 100_000):
        store = Store(scratch())
        store.put("vectors", {f"{key:064x}": bytes(2048) for key in range(count)})
        for action in (["size"], ["prune", "--older-than", "0"]):
            seconds, _ = segreplay("store", *action, store=store.root)
            row(f"segreplay store {action[0]}, {count:,} vectors", f"{seconds:.2f}")
    if not given.quick:
        row(
            "segreplay export", f"{segreplay('export', small_model(), '-o', scratch() / 'model.onnx')[0]:.2f}"
        )


if __name__ == "__main__":
    main()
