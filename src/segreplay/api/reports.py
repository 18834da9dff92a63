"""The page for runs named by project folder, record or DVC experiment."""

import os
from collections.abc import Iterable
from pathlib import Path

from segreplay import layout
from segreplay.api.places import StrPath, claim_file
from segreplay.errors import SegreplayError
from segreplay.evaluation.run import Run, parse_run, read_run


def report(runs: Iterable[StrPath], out: StrPath) -> dict[str, Run]:
    """Write one HTML page with the runs side by side, and return their records by name.

    A run is a project folder, a run.json, or else an experiment, branch or commit of the project here.
    """
    from segreplay.evaluation.page import write_page

    claim_file(Path(out), ".html")
    names = [os.fspath(run) for run in runs]
    records = {"workspace" if name == "." else name: _record(name) for name in names}
    write_page(Path(out), records)
    return records


def _record(name: str) -> Run:
    path = Path(name)
    if path.is_file():
        return read_run(path)
    if (path / layout.RECORD).is_file():
        return read_run(path / layout.RECORD)
    if name == "." or (path / "dvc.yaml").is_file():
        raise SegreplayError(
            f"{(path / layout.RECORD).absolute()}: missing. Run `dvc repro` in a project, or name a run."
        )
    import dvc.api
    from dvc.exceptions import DvcException

    try:
        return parse_run(dvc.api.read(layout.RECORD.as_posix(), rev=name, mode="rb"), name)
    except (DvcException, FileNotFoundError) as error:
        raise SegreplayError(
            f"{name}: no project folder or run record, and no experiment whose record is in DVC's cache "
            f"({error}). `dvc exp list` names the experiments."
        ) from error
