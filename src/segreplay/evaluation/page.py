"""One self-contained HTML page for one run, or for several side by side."""

from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from segreplay.datasets.palette import palette
from segreplay.evaluation import charts
from segreplay.evaluation.run import Run
from segreplay.evaluation.summary import acceptance, forgetting, miou_by_step, summarise
from segreplay.evaluation.terminal import percent
from segreplay.files import write_text


def write_page(path: Path, runs: Mapping[str, Run]) -> None:
    """`runs` maps the name to show to each run's record."""
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": percent}
    templates.globals |= {
        "acceptance": acceptance,
        "charts": charts,
        "forgetting": forgetting,
        "palette": palette,
        "summarise": summarise,
    }
    keys = dict.fromkeys(key for run in runs.values() for key in run.settings)
    settings = {key: [run.settings.get(key, "-") for run in runs.values()] for key in keys}
    # Matched by name, since the runs may have learned their classes in different orders.
    galleries = {
        name: {run.classes[one.class_id]: one for one in run.galleries} for name, run in runs.items()
    }
    html = templates.get_template("page.html").render(
        runs=runs,
        curves=charts.miou_curves([miou_by_step(run) for run in runs.values()]),
        differing={key: values for key, values in settings.items() if len(set(values)) > 1},
        shared={key: values[0] for key, values in settings.items() if len(set(values)) == 1},
        galleries=galleries,
        replayed_classes=list(dict.fromkeys(name for found in galleries.values() for name in found)),
    )
    write_text(path, html)
