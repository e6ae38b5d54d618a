"""Where a batch's jobs run: in processes on this machine, or on a Dask cluster. Both are standard executors."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from typing import Any

from trackfit.errors import InputError, UsageError
from trackfit.text import quoted

CLUSTER_PATIENCE_S = 20


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Processes(Executor):
    """A process pool in which a crash takes only its own job with it: each worker is a pool of one."""

    def __init__(self, workers: int) -> None:
        self._threads = ThreadPoolExecutor(workers)
        self._pools: dict[int, ProcessPoolExecutor] = {}
        self._is_interrupted = False

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._threads.submit(self._run, partial(function, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        self._threads.shutdown(cancel_futures=cancel_futures)
        for pool in self._pools.values():
            pool.shutdown(wait)

    def _run(self, call: Callable[[], Any]) -> Any:
        if self._is_interrupted:
            raise KeyboardInterrupt
        thread = threading.get_ident()
        if thread not in self._pools:
            # Forking is unsafe beside threads, and absent on Windows.
            self._pools[thread] = ProcessPoolExecutor(
                1, multiprocessing.get_context("spawn"), _set_up, gc.get_threshold()[:1]
            )
        try:
            return self._pools[thread].submit(_interruptible, call).result()
        except BrokenProcessPool:
            self._pools.pop(thread).shutdown()
            raise
        except KeyboardInterrupt:
            self._is_interrupted = True
            raise


def _set_up(collection_threshold: int) -> None:
    gc.set_threshold(collection_threshold)
    _end_with_parent()


def _end_with_parent() -> None:
    """Otherwise a worker whose parent was killed would wait for jobs for ever."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _interruptible(call: Callable[[], Any]) -> Any:
    """Ctrl-C reaches every process of the terminal. It should stop a job, but not make an idle worker complain."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return call()
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def cluster_executor(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--cluster needs Dask, which is not installed. In trackfit\'s folder, run: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=CLUSTER_PATIENCE_S, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise UsageError(f"--cluster {quoted(address)} is not an address. It looks like tcp://HOST:8786.") from error
    except OSError as error:
        raise InputError(f"No Dask scheduler answers at {quoted(address)}. Start one with: dask scheduler") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CLUSTER_PATIENCE_S)
        except TimeoutError:
            raise InputError(
                f"The scheduler at {quoted(address)} has no workers. Start some with: dask worker"
            ) from None
        executor = client.get_executor(pure=False)
        try:
            yield executor
        finally:
            executor.shutdown(wait=False)
