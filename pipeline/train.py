"""Trains one step, on its own photos, its replay set and the previous checkpoint."""

from pipeline.links import dataset_root, linked_source
from segreplay import layout
from segreplay.datasets.steps import read_step
from segreplay.distributed import is_main
from segreplay.models.checkpoint import load_checkpoint, save_checkpoint
from segreplay.params.settings import Settings
from segreplay.replay.replay_set import read_replay
from segreplay.store import Store
from segreplay.training.step import train_step


def main(settings: Settings, key: str) -> None:
    number, scenario, store = layout.step_number(key), settings.scenario.name, Store()
    step = read_step(layout.step_file(layout.STEPS if number else layout.PREPARED, number), dataset_root())
    replay, previous = [], None
    if number:
        replay = read_replay(layout.step_file(layout.REPLAY, number), linked_source(settings.source), store)
        previous = load_checkpoint(layout.checkpoint(scenario, number - 1))
    checkpoint = train_step(
        step,
        replay,
        previous,
        model=settings.model,
        method=settings.method,
        train=settings.train,
        seed=settings.seed,
        store=store,
    )
    if is_main():
        save_checkpoint(layout.checkpoint(scenario, number), checkpoint)
