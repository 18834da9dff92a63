"""Which images and labels each step gets."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from segreplay.datasets.classes import ClassInfo, name_key, nearest_name
from segreplay.datasets.runs import Runs
from segreplay.datasets.scan import Record
from segreplay.datasets.steps import IGNORE, Example, StepData, Supervision
from segreplay.errors import ParamsError
from segreplay.params.scenario import Protocol, ScenarioParams


@dataclass(frozen=True)
class Scenario:
    """`order` lists the dataset's class ids as channels, from 0; step k ends before channel `ends[k]`."""

    classes: tuple[ClassInfo, ...]
    order: tuple[int, ...]
    ends: tuple[int, ...]
    protocol: Protocol

    @classmethod
    def of(cls, params: ScenarioParams, classes: tuple[ClassInfo, ...]) -> Scenario:
        """`classes` are the dataset's, background first."""
        sizes = params.sizes(len(classes) - 1)
        if sum(sizes) >= len(classes):
            raise ParamsError(
                f"scenario {params.name} learns {sum(sizes)} classes, but the dataset has "
                f"{len(classes) - 1}. Lower scenario.base or the steps' sizes, or pick another preset."
            )
        ends = tuple(1 + total for total in accumulate(sizes))
        return cls(classes, (0, *_order(params.order, classes)), ends, params.protocol)

    def step(self, number: int, records: Sequence[Record], supervision: Supervision) -> StepData:
        start, end = self.ends[number - 1] if number else 1, self.ends[number]
        new, future = set(self.order[start:end]), set(self.order[end:])
        first_labelled = 1 if self.protocol == "sequential" and supervision == "masks" else start
        table = self._table(first_labelled, end, IGNORE if self.protocol == "sequential_masked" else 0)
        examples = []
        for record in records if supervision != "names" else ():
            known = record.drawn | record.tags
            if self.protocol != "overlapped" and not future.isdisjoint(known):
                continue
            if supervision == "masks" and not new.isdisjoint(record.drawn):
                examples.append(example_of(record, table))
            elif supervision == "tags" and not new.isdisjoint(known):
                tags = tuple(sorted(int(table[class_id]) for class_id in known & new))
                examples.append(Example(record.id, record.photo, record.width, record.height, tags))
        return StepData(number, self._channels(end), start, supervision, self.protocol, tuple(examples))

    def validation(self, records: Sequence[Record]) -> StepData:
        """Every class that the scenario learns. The pixels of any other are ignored."""
        table = self._table(1, self.ends[-1], IGNORE)
        table[0] = IGNORE if self.protocol == "sequential_masked" else 0
        examples = tuple(example_of(record, table) for record in records)
        return StepData(
            len(self.ends) - 1, self._channels(self.ends[-1]), 1, "masks", self.protocol, examples
        )

    def _channels(self, end: int) -> tuple[ClassInfo, ...]:
        return tuple(self.classes[class_id] for class_id in self.order[:end])

    def _table(self, start: int, end: int, others: int) -> np.ndarray:
        table = np.full(len(self.classes) + 1, others)
        table[list(self.order[start:end])] = range(start, end)
        table[IGNORE] = IGNORE
        return table


def example_of(record: Record, table: np.ndarray) -> Example:
    """`table` gives the label of each class id, and has a last entry for IGNORE."""
    assert record.mask
    runs = Runs.unpack(record.mask)
    classes = tuple(sorted(int(table[class_id]) for class_id in record.drawn if table[class_id] > 0))
    mask = runs.with_values(table[runs.values]).pack()
    return Example(record.id, record.photo, record.width, record.height, classes, mask)


def _order(order: str | tuple[str, ...], classes: tuple[ClassInfo, ...]) -> list[int]:
    ids = {name_key(info.name): number for number, info in enumerate(classes) if number}
    if isinstance(order, str):
        return sorted(ids.values(), reverse=order == "reversed")
    first: list[int] = []
    for name in order:
        if name_key(name) not in ids:
            if any(name_key(name) == name_key(classes[number].name) for number in first):
                raise ParamsError(f"the class {name} is named twice. Name it once.")
            raise ParamsError(
                f"the dataset has no class {name} (did you mean {nearest_name(name, classes[1:])}?). "
                f"Its classes are {', '.join(info.name for info in classes[1:])}."
            )
        first.append(ids.pop(name_key(name)))
    return [*first, *ids.values()]
