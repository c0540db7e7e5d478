"""Jobs on a Dask cluster. Data and code travel with them, and Dask reruns a lost worker's."""

import logging
import os
import signal
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any
from uuid import uuid4

from distributed import Client, KilledWorker, LocalCluster, as_completed

from svmopt._bench.runner import Runner, Versions, Work
from svmopt._errors import OptionError, UnsupportedError

_LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 10
_WORKER_SECONDS = 120

# On a Dask worker: each run's runner, and a lock, so that the worker solves one job at a time.
_runners: dict[str, Runner] = {}
_ended: set[str] = set()
_turn = threading.Lock()


@dataclass(frozen=True)
class _Run:
    """One run as it is sent to Dask's workers. Its methods are called there."""

    token: str
    runner: Runner

    def versions(self, entrant: Any) -> dict[str, str]:
        with _turn:
            return self._runner().versions(entrant)

    def measure(self, job: Work, samples: bytes, expected: Mapping[str, str]) -> Any:
        with _turn:
            row = self._runner().measure(job, samples, expected)
        return replace(row, machine=f"{row.machine}, Dask worker")

    def close(self) -> None:
        _ended.add(self.token)
        if runner := _runners.pop(self.token, None):
            runner.close()

    def _runner(self) -> Runner:
        if self.token in _ended:  # a job that was waiting for its turn would leave a process behind
            raise CancelledError
        # Dask sets this for its workers, and it would slow every allocation of a solver.
        os.environ.pop("MALLOC_TRIM_THRESHOLD_", None)
        return _runners.setdefault(self.token, self.runner)


@dataclass(frozen=True)
class Cluster:
    client: Any
    run: _Run

    def versions(self, entrant: Any) -> dict[str, str]:
        return self.client.submit(self.run.versions, entrant, pure=False).result()

    def rows(
        self, jobs: Sequence[Work], samples: Mapping[str, bytes], versions: Versions
    ) -> Iterator[Any]:
        # Scattered data die with their worker. The scheduler can run a task again.
        needed = {job.samples for job in jobs}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            sent = {key: self.client.submit(bytes, samples[key], pure=False) for key in needed}
        pending = {
            self.client.submit(
                self.run.measure,
                job,
                sent[job.samples],
                dict(versions[job.entrant.name]),
                pure=False,
                priority=-place,
            ): job
            for place, job in enumerate(jobs)
        }
        try:
            for future in as_completed(list(pending), loop=self.client.loop):
                yield _row(future, pending.pop(future), self.run.runner)
        finally:
            with suppress(OSError, RuntimeError):
                self.client.cancel(list(pending))


def _row(future: Any, job: Work, runner: Runner) -> Any:
    try:
        return future.result()
    except KilledWorker:
        return runner.crashed(job, "Each worker that took this job was lost.")
    except (CancelledError, OSError):
        raise OptionError("The scheduler was lost. Run the command again to resume.") from None
    finally:
        future.release()


@contextmanager
def open_cluster(runner: Runner, workers: int | None, scheduler: str | None) -> Iterator[Cluster]:
    run = _Run(uuid4().hex, runner)
    with ExitStack() as stack:
        address = scheduler if workers is None else stack.enter_context(local_cluster(workers))
        client = stack.enter_context(_connected(address))
        _require_svmopt(client)
        try:
            yield Cluster(client, run)
        finally:
            with suppress(OSError, RuntimeError):
                client.run(run.close, on_error="ignore")


def local_cluster(workers: int) -> Any:
    try:
        return LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host=_LOOPBACK,
            dashboard_address=None,
            # Even without a dashboard the scheduler serves HTTP, by default on a fixed port.
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
            memory_limit=None,
            silence_logs=logging.CRITICAL,
            preload=[__name__],
        )
    except RuntimeError as error:
        raise UnsupportedError(
            f"The local cluster did not start: {error} In a script, call svmopt under "
            'if __name__ == "__main__":, since each worker imports the script.'
        ) from None


def dask_setup(worker: Any) -> None:
    """Dask calls this in each local worker. Ctrl-C is for the run, which then closes them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _require_svmopt(client: Any) -> None:
    """Workers need svmopt to unpickle a task, and so does the scheduler."""
    found = {"The scheduler": client.run_on_scheduler(find_spec, "svmopt")}
    found |= {f"The worker {name}": spec for name, spec in client.run(find_spec, "svmopt").items()}
    if lacking := [name for name, spec in found.items() if spec is None]:
        raise UnsupportedError(
            f'{lacking[0]} has no svmopt. Install "svmopt[cluster]" for the scheduler and for '
            "every worker."
        )


def _connected(address: Any) -> Any:
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise OptionError(
            f"No Dask scheduler answers at {address!r}. Give the address that `dask scheduler` "
            "prints, such as tcp://127.0.0.1:8786."
        ) from None
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError:
        client.close()
        raise OptionError("The scheduler has no worker. Start one with `dask worker`.") from None
    return client
