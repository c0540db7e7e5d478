"""A queue of jobs for worker processes, which holds each job to the limits."""

import os
import queue
import threading
import time
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import psutil

from svmopt._errors import InputError, TooLargeError
from svmopt._files import MIB
from svmopt._pool import CrashError, TimeLimitError, Worker
from svmopt._web import jobs

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")
_WATCH_SECONDS = 0.2
# A job that only waits is stopped after so many times its seconds.
_PATIENCE = 5


class BusyError(InputError):
    """The workbench has no room for the job now."""

    code = "busy"


class JobTimeError(InputError):
    """The job was stopped at the time limit."""

    code = "time_limit"


@dataclass(frozen=True)
class Limits:
    """Seconds are the processor's, so that a busy computer delays jobs and does not fail them.

    A job is slow after `quick_seconds`. Slow jobs get half the workers.
    """

    workers: int = min(max(os.cpu_count() or 1, 4), 8)
    waiting: int = 100
    seconds: float = 30.0
    quick_seconds: float = 4.0
    memory: int = 1024 * MIB


@dataclass
class Job:
    """Set `is_abandoned` once nobody waits for the `result`."""

    name: str
    arguments: tuple[Any, ...]
    result: Future[Any] = field(default_factory=Future)
    is_abandoned: bool = False


class Pool:
    """A thread for each worker takes jobs from the one queue, whenever its worker is ready."""

    def __init__(self, limits: Limits) -> None:
        self._limits, self._is_closed = limits, False
        self._queue: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._slow = threading.Semaphore(limits.workers // 2)
        # Workers start two at a time, so that the first is soon ready on a small computer.
        self._starting = threading.Semaphore(2)
        self._threads = [
            threading.Thread(target=self._work, daemon=True) for _ in range(limits.workers)
        ]
        for thread in self._threads:
            thread.start()

    def submit(self, name: str, *arguments: Any) -> Job:
        """Queue a call of the function of `jobs` that has this name, such as "deriving:derive"."""
        if self._queue.qsize() >= self._limits.waiting:
            raise BusyError("The workbench is busy. Try again in a moment.")
        self._queue.put(job := Job(name, arguments))
        return job

    def close(self) -> None:
        self._is_closed = True
        for _ in self._threads:
            self._queue.put(None)
        for thread in self._threads:
            thread.join(timeout=0.5)

    def _work(self) -> None:
        worker = Worker(environment=_ONE_THREAD)
        while not self._is_closed:
            if worker.pid is None:
                # If the worker cannot start, the next job fails in the same way, and says so.
                with self._starting, suppress(Exception):
                    self._require_open()
                    worker.call(jobs.warm_up, watch=self._require_open)
            job = self._queue.get()
            if job and not job.is_abandoned and job.result.set_running_or_notify_cancel():
                try:
                    job.result.set_result(self._run(worker, job))
                except Exception as error:
                    job.result.set_exception(error)
        worker.stop()

    def _require_open(self) -> None:
        if self._is_closed:
            raise CancelledError

    def _run(self, worker: Worker, job: Job) -> Any:
        limits = self._limits
        worker.wait_until_ready()
        process, looked = psutil.Process(worker.pid), time.monotonic()
        start, is_slow = None, False

        def watch() -> None:
            nonlocal looked, start, is_slow
            self._require_open()
            if time.monotonic() < looked + _WATCH_SECONDS:
                return
            looked, (seconds, memory) = time.monotonic(), _usage(process)
            start = seconds if start is None else start
            if memory > limits.memory:
                cause = f"This needs more than the workbench's limit of {limits.memory // MIB} MiB."
                raise TooLargeError(cause, advice="Make it smaller, or use the command line.")
            if seconds - start > limits.seconds:
                raise TimeLimitError
            # Stopping a worker costs its replacement's start, so a quick job is left to finish.
            if seconds - start > limits.quick_seconds:
                if job.is_abandoned:
                    raise CancelledError
                if not (is_slow := is_slow or self._slow.acquire(blocking=False)):
                    raise BusyError("Other long jobs are running. Try again when they are done.")

        deadline = time.monotonic() + _PATIENCE * limits.seconds
        try:
            return worker.call(jobs.run, job.name, job.arguments, deadline=deadline, watch=watch)
        except TimeLimitError:
            cause = f"This was stopped at the workbench's limit of {limits.seconds:g} s."
            raise JobTimeError(cause, advice="Make it smaller, or use the command line.") from None
        except CrashError as crash:
            raise RuntimeError(f"The worker ended during {job.name}: {crash}") from None
        finally:
            if is_slow:
                self._slow.release()


def _usage(process: psutil.Process) -> tuple[float, int]:
    """The processor seconds and the bytes in memory of a worker, with the processes it started."""
    seconds, memory = 0.0, 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            seconds += sum(member.cpu_times()[:4])
            memory += member.memory_info().rss
    return seconds, memory
