"""What a benchmark and a study must have to be run, here or on a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol

from svmopt._errors import MismatchError
from svmopt._files.toml import Key

# By entrant, and then by package.
Versions = Mapping[str, Mapping[str, str]]


class Work(Protocol):
    """A job, which makes one row. It holds no path to open, so it can run on any machine."""

    @property
    def entrant(self) -> Any:
        """The solver or the method that is measured. It has a `name`."""

    @property
    def samples(self) -> str:
        """The key of its data among the plan's."""

    @property
    def identity(self) -> tuple[Any, ...]:
        """What tells it from all other jobs. Its row has the same."""


class Plan(Protocol):
    """A suite or a study, checked and expanded."""

    @property
    def entrants(self) -> Sequence[tuple[Any, Key]]:
        """Each with the key to blame if it cannot run."""

    @property
    def samples(self) -> Mapping[str, bytes]:
        """Each data set, pickled."""

    def jobs(self) -> Sequence[Work]: ...


class Runner(ABC):
    """Does one job at a time. Until its first, it can be sent to another machine."""

    @abstractmethod
    def versions(self, entrant: Any) -> dict[str, str]:
        """The versions of the packages that an entrant uses. It is an error if it cannot run."""

    @abstractmethod
    def crashed(self, job: Any, note: str) -> Any:
        """The row of a job that ended its process."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _row(self, job: Any, samples: bytes) -> Any: ...

    def rows(
        self, jobs: Sequence[Work], samples: Mapping[str, bytes], versions: Versions
    ) -> Iterator[Any]:
        for job in jobs:
            yield self.measure(job, samples[job.samples], versions[job.entrant.name])

    def measure(self, job: Work, samples: bytes, expected: Mapping[str, str]) -> Any:
        """The job's row, if the packages here are those that the run began with."""
        for package, version in self.versions(job.entrant).items():
            if version != expected.get(package):
                raise MismatchError(
                    f"{job.entrant.name} has {package} {version} on one worker, and the run began "
                    f"with {expected.get(package)}. Give all workers the same versions."
                )
        return self._row(job, samples)
