"""Has a study's cases run by a concurrent.futures executor, or by a Dask cluster."""

import os
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from threading import Lock
from typing import Any

from robsim._native import InputError, _Worker

_UNPACKING = Lock()
# The last study that this process has worked for, by its parcel.
_LAST: dict[bytes, _Worker] = {}


def run_cases(parcel: bytes, job: str) -> str:
    with _UNPACKING:
        if parcel not in _LAST:
            _LAST.clear()
            _LAST[parcel] = _Worker(parcel)
        worker = _LAST[parcel]
    return worker.run(job)


class Pool:
    def __init__(self, executor: Executor) -> None:
        self.executor = executor
        self.parcel: Any = None
        self.pending: set[Future[str]] = set()

    def begin(self, parcel: bytes) -> None:
        self.parcel = parcel

    def width(self) -> int:
        return getattr(self.executor, "_max_workers", None) or os.cpu_count() or 1

    def submit(self, job: str) -> None:
        self.pending.add(self.executor.submit(run_cases, self.parcel, job))

    def collect(self) -> list[str]:
        done, self.pending = wait(self.pending, timeout=0.5, return_when=FIRST_COMPLETED)
        return [own.result() for own in done]

    def close(self) -> None:
        for own in self.pending:
            own.cancel()


class DaskPool(Pool):
    def __init__(self, client: Any, is_own: bool = False) -> None:
        super().__init__(client.get_executor(pure=False))
        self.client, self.is_own = client, is_own

    def begin(self, parcel: bytes) -> None:
        # As a task's result it goes to each worker once, and is made again if the one that has it dies.
        self.parcel = self.client.submit(bytes, parcel, pure=False)

    def width(self) -> int:
        return int(sum(self.client.nthreads().values()))

    def close(self) -> None:
        super().close()
        if self.is_own:
            self.client.close()


def pool(executor: Any) -> Pool:
    if hasattr(executor, "get_executor"):
        return DaskPool(executor)
    if not hasattr(executor, "submit"):
        raise InputError("`executor` must be one of concurrent.futures, or a Dask client")
    return Pool(executor)


def connect(address: str) -> Pool:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--dask needs Dask: pip install 'robsim[dask]'") from None
    try:
        return DaskPool(Client(address, set_as_default=False, timeout="10s"), is_own=True)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at `{address}`: {error}") from None
