"""Choosing the device and the arithmetic, and keeping every core busy."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

import torch

from segreplay.models.precision import asked_precision


@cache
def device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device("cpu")


def precision() -> str:
    """The fastest arithmetic that the device has in hardware: emulated bfloat16 is slower than float32."""
    if (asked := asked_precision()) != "auto":
        return asked
    if device().type == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"
    return "bfloat16" if torch.cpu.get_capabilities().get("avx512_bf16") else "float32"


def compute_type() -> torch.dtype:
    return torch.float32 if precision() == "float32" else torch.bfloat16


def autocast() -> torch.autocast:
    return torch.autocast(device().type, torch.bfloat16, enabled=precision() != "float32")


def map_on_cores[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` without gradients, one single-threaded worker to a core, a few items ahead of the reader.

    Whole photos in parallel beat parallel kernels: decoding overlaps inference, no core waits at the
    end of a small operation, and the result does not depend on the number of cores.
    """
    cores = torch.get_num_threads()
    work = torch.no_grad()(function)
    pending: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,))
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * cores:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)
