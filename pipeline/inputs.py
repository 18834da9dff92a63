"""Links to the user's files, from fixed places that dvc.yaml can depend on.

A path in dvc.yaml itself would have to exist even when unused, and a relative one would break in a
queued experiment's copy of the project.
"""

import os
from pathlib import Path

from pipeline.links import linked_source
from segreplay import layout
from segreplay.errors import ParamsError
from segreplay.files import write_json
from segreplay.params.settings import Settings
from segreplay.sources.crawl import check_source

LINKS = {
    "dataset.root": layout.DATASET_LINK,
    "source.root": layout.SOURCE_LINK,
    "caption.file": layout.CAPTIONS_LINK,
}
# DVC empties each of these before the stage that writes it.
_OUTPUT_FOLDERS = (
    layout.PREPARED,
    layout.STEPS,
    layout.MEMORY,
    layout.SELECTION,
    layout.REPLAY,
    layout.MODEL,
)


def main(settings: Settings) -> None:
    inputs = settings.inputs
    layout.INPUTS.parent.mkdir(parents=True, exist_ok=True)
    for key, path in inputs.items():
        LINKS[key].unlink(missing_ok=True)
        if path is None:
            LINKS[key].write_text("not used\n")
        else:
            LINKS[key].symlink_to(_target(key, path))
    check_source(linked_source(settings.source))
    write_json(layout.INPUTS, {key: path and str(path) for key, path in inputs.items()})


def _target(key: str, path: Path) -> Path:
    workspace = Path("." if path.is_relative_to(layout.DEMO) else os.environ.get("DVC_ROOT", "."))
    target, links = (workspace / path.expanduser()).resolve(), layout.INPUTS.parent.resolve()
    kind, exists = ("file", target.is_file()) if key == "caption.file" else ("folder", target.is_dir())
    if not exists:
        raise ParamsError(
            f"{layout.PARAMS}: {key} is {path}, but {target} is no {kind}. "
            "Give an absolute path, or one from the project's folder."
        )
    outputs = [(workspace / output).resolve() for output in _OUTPUT_FOLDERS]
    if any(output.is_relative_to(target) or target.is_relative_to(output) for output in outputs):
        raise ParamsError(
            f"{layout.PARAMS}: {key} is {path}, where the run writes its own outputs. Move it elsewhere."
        )
    # A relative link still holds when the project is moved.
    return target if path.expanduser().is_absolute() else Path(os.path.relpath(target, links))
