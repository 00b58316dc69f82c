"""Running jobs in other processes, here or on a Dask cluster, so that a crash costs one file."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from tqdm import tqdm

from arfx.errors import ArfxError
from arfx.offline.jobs import Job, Result, run

_ATTEMPTS = 2  # a worker may be killed through no fault of its file
_CONNECT_SECONDS, _WORKER_SECONDS = 10, 60


def run_here(jobs: Sequence[Job], count: int) -> Generator[Result, None, None]:
    waiting = deque((job, 1) for job in jobs)
    idle: list[_Worker] = []
    busy: dict[Any, tuple[_Worker, Job, int]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < count:
                worker, (job, attempt) = idle.pop() if idle else _Worker(), waiting.popleft()
                busy[worker.pipe] = worker, job, attempt
                with suppress(OSError):  # if it has died, `wait` says so
                    worker.pipe.send(job)
            for pipe in wait(list(busy)):
                worker, job, attempt = busy.pop(pipe)
                try:
                    result = worker.pipe.recv()
                except (EOFError, OSError):
                    status = worker.stop()
                    if attempt < _ATTEMPTS:
                        waiting.append((job, attempt + 1))
                    else:
                        yield job.failure(f"{job.source}: its worker crashed (status {status})")
                else:
                    idle.append(worker)
                    yield result
    finally:
        for worker in (*idle, *(worker for worker, _, _ in busy.values())):
            worker.stop()


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # OpenGL and threads don't survive a fork
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def stop(self) -> int | None:
        self._process.kill()
        self._process.join()
        self.pipe.close()
        return self._process.exitcode


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers and tidies up
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a stopped worker would leak
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(run(pipe.recv()))


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def run_on_cluster(jobs: Sequence[Job], address: str) -> Generator[Result, None, None]:
    """The scheduler gives a dead worker's job to another, a few times at the most."""
    try:
        import distributed
    except ImportError as error:
        raise ArfxError("--cluster needs Dask: pip install 'arfx[cluster]'") from error
    dask: Any = distributed
    try:  # the client takes a long time, and many tracebacks, to find this out
        dask.comm.get_address_host_port(address, strict=False)
    except ValueError as error:
        raise ArfxError(f"--cluster {address}: write an address such as tcp://host:8786") from error
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ArfxError(f"--cluster {address}: no Dask scheduler answers: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError as error:
            raise ArfxError(f"--cluster {address}: the scheduler has no workers") from error
        futures = dict(zip(client.map(run, jobs, pure=False), jobs, strict=True))
        for future in dask.as_completed(futures, loop=client.loop):
            job = futures[future]
            try:
                yield future.result()
            except dask.KilledWorker:
                yield job.failure(f"{job.source}: every worker that took it crashed")
            except Exception as error:  # arfx is missing there, or the scheduler is gone
                yield job.failure(f"{job.source}: the cluster could not run it: {error!r}")
