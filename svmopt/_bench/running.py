"""Run the jobs of a suite or a study that have no row yet: here, in turn, or on a Dask cluster."""

from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, closing
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeVar

from svmopt._bench.runner import Plan, Runner, Versions
from svmopt._bench.store import M, R, Record, Store
from svmopt._errors import OptionError, UnsupportedError, option

if TYPE_CHECKING:
    from svmopt._bench.cluster import Cluster

P = TypeVar("P", bound=Plan)

_MOST_WORKERS = 256


def require_cluster_options(workers: int | None, scheduler: str | None) -> None:
    if workers is not None and scheduler is not None:
        choices = f"{option('workers')} for a new cluster or {option('scheduler')} for yours"
        raise OptionError(f"Give {choices}, not both.")
    if workers is not None and not (type(workers) is int and 1 <= workers <= _MOST_WORKERS):
        raise OptionError(
            f"{option('workers')} must be from 1 to {_MOST_WORKERS}, not {workers!r}."
        )
    if (workers, scheduler) != (None, None) and find_spec("distributed") is None:
        raise UnsupportedError('A cluster needs Dask. Try: pip install "svmopt[cluster]"')


def _open_executor(
    runner: Runner, workers: int | None, scheduler: str | None
) -> AbstractContextManager["Runner | Cluster"]:
    if (workers, scheduler) == (None, None):
        return closing(runner)
    from svmopt._bench.cluster import open_cluster

    return open_cluster(runner, workers, scheduler)


def run(
    plan: P,
    runner: Runner,
    manifest_of: Callable[[P, Versions], M],
    store: Store[M, R],
    workers: int | None,
    scheduler: str | None,
) -> Generator[Record[M, R], None, None]:
    """Yield the stored record, and yield it again each time that a new row is on the disk."""
    with _open_executor(runner, workers, scheduler) as executor:
        versions = {}
        for entrant, key in plan.entrants:
            with key.blamed():
                versions[entrant.name] = executor.versions(entrant)
        record = store.resume(manifest_of(plan, versions))
        yield record
        done = {row.identity for row in record.rows}
        jobs = [job for job in plan.jobs() if job.identity not in done]
        for row in executor.rows(jobs, plan.samples, versions):
            store.add(row)
            record.rows.append(row)
            yield record
