"""Where a run keeps each file, from the project's folder. dvc.yaml names the same paths."""

from pathlib import Path

PARAMS = Path("params.yaml")

CODE = Path("data/code")
DEMO = Path("data/demo")

INPUTS = Path("data/inputs/links.json")
DATASET_LINK = Path("data/inputs/dataset")
SOURCE_LINK = Path("data/inputs/source")
CAPTIONS_LINK = Path("data/inputs/captions")

PREPARED = Path("data/prepared")
VALIDATION = Path("data/validation.parquet")
BLOCKED = Path("data/blocked.safetensors")
DATASET_COUNTS = Path("metrics/dataset.json")
CAPTIONS = Path("data/captions.parquet")
CRAWL = Path("data/crawl.parquet")
CRAWL_COUNTS = Path("metrics/crawl.json")
VECTORS = Path("data/vectors.parquet")
WEB_VECTORS = Path("data/web-vectors.parquet")
STEPS = Path("data/steps")
FOURIER = Path("data/fourier.safetensors")
PCA = Path("data/pca.safetensors")
MEMORY = Path("data/memory")
SELECTION = Path("data/selection")
REPLAY = Path("data/replay")

SUMMARY = Path("metrics/summary.json")
PLOTS = Path("metrics/plots")
RECORD = Path("data/run.json")
REPORT = Path("data/report.html")
ATTRIBUTION = Path("data/attribution.csv")
MODEL = Path("data/model")


def step_number(key: str) -> int:
    """3 for "step3", as stages and scenarios name it."""
    return int(key.removeprefix("step"))


def step_file(folder: Path, number: int, suffix: str = ".parquet") -> Path:
    return folder / f"step{number}{suffix}"


def step_files(folder: Path) -> list[Path]:
    """The files of a folder that one stage writes for all steps, in order."""
    return sorted(folder.glob("step*"), key=lambda path: step_number(path.stem))


# A folder for each scenario, so that a longer scenario's last steps are not taken for a shorter one's.
def checkpoint(scenario: str, number: int) -> Path:
    return step_file(Path("data/checkpoints", scenario), number, ".safetensors")


def scores(scenario: str, number: int) -> Path:
    return step_file(Path("data/scores", scenario), number, ".json")
