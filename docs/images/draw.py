"""Draws the README's two pictures from two runs of the demo, with Chromium.

dvc exp run --name with-replay
dvc exp run --name no-replay -S replay.per_class=0
python docs/images/draw.py with-replay no-replay
"""

import shutil
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import StrictUndefined, Template
from playwright.sync_api import sync_playwright

from segreplay import api
from segreplay.datasets.palette import palette

HERE = Path(__file__).parent


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("runs", nargs=2, metavar="RUN", help="with replay, then without")
    with TemporaryDirectory() as folder:
        run, forgetful = api.report(parser.parse_args().runs, Path(folder, "report.html")).values()
    template = Template(
        (HERE / "pictures.html").read_text("utf-8"), autoescape=True, undefined=StrictUndefined
    )
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content(template.render(run=run, forgetful=forgetful, colours=palette(len(run.classes))))
        for name in ("pipeline", "result"):
            page.locator(f"#{name}").screenshot(path=HERE / f"{name}.jpg", quality=88)


if __name__ == "__main__":
    main()
