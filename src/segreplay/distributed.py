"""Sharing work among the processes that torchrun starts. A lone process never imports torch here."""

import atexit
import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any


def rank() -> int:
    return int(os.environ.get("RANK", 0))


def world_size() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def is_main() -> bool:
    """Whether this process writes the stage's outputs."""
    return rank() == 0


@cache
def join() -> None:
    """Connect to the other processes, once."""
    import torch
    import torch.distributed as dist

    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    dist.init_process_group("cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo")
    atexit.register(dist.destroy_process_group)


def gather[T](value: T) -> list[T]:
    """Every process's value, in rank order."""
    if world_size() == 1:
        return [value]
    import torch.distributed as dist

    join()
    values: list[Any] = [None] * world_size()
    dist.all_gather_object(values, value)
    return values


def map_shared[T, R](function: Callable[[Sequence[T]], Sequence[R]], items: Sequence[T]) -> list[R]:
    """`function(items)`, with each process computing a share. All must call it with the same items."""
    size = world_size()
    shares = gather(function(items[rank() :: size]))
    return [shares[index % size][index // size] for index in range(len(items))]
