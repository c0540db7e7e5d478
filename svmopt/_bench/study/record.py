"""What is stored of a study. Add fields with defaults, and never rename one."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from svmopt._bench.store import Record


@dataclass(frozen=True)
class FoldRow:
    """One method on one outer fold. A figure that is missing, or is not finite, is None.

    scores: of the held-out rows, by metric; empty if there is no model.
    inner_score: the mean over the inner folds at the chosen `settings`.
    certified: whether every fit is, or is proved to have no solution, and the last has one.
    all_weights: how many weights could be non-zero: the features, or under a kernel the samples.
    """

    method: str
    data: str
    label_noise: float
    repeat: int
    fold: int
    status: str
    certified: bool = False
    scores: dict[str, float | None] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    inner_score: float | None = None
    relative_gap: float | None = None
    training_rows: int | None = None
    test_rows: int | None = None
    support_vectors: int | None = None
    nonzero_weights: int | None = None
    all_weights: int | None = None
    seconds: float | None = None
    search_seconds: float | None = None
    machine: str = ""
    note: str = ""

    @property
    def identity(self) -> tuple[Any, ...]:
        return self.method, self.data, self.label_noise, self.repeat, self.fold


@dataclass(frozen=True)
class StudyManifest:
    """The content of a study's run.json.

    methods: by name, the `formulation`'s text, the values `searched`, and the `options`.
    data: by name, `n`, `d`, the `folds` of one repeat, the `options`, and a `digest` of the rows.
    notes: defaults and guesses that were taken in reading those.
    """

    command: ClassVar[str] = "study"
    format: ClassVar[int] = 1

    title: str
    date: str
    protocol: dict[str, Any]
    repeats: int
    label_noise: list[float]
    methods: dict[str, dict[str, Any]]
    data: dict[str, dict[str, Any]]
    versions: dict[str, str]
    notes: list[str]

    @property
    def metric(self) -> str:
        return str(self.protocol["metrics"][0])

    @property
    def size(self) -> int:
        """The rows of the whole study."""
        folds = sum(entry["folds"] for entry in self.data.values())
        return folds * self.repeats * len(self.label_noise) * len(self.methods)

    def changes(self, now: Self) -> Iterator[str]:
        """A study may gain methods, data sets, repeats and levels of noise, and keep its rows."""
        for key, value in self.protocol.items():
            if value != now.protocol[key]:
                yield f"the study's {key} was {value}, and is now {now.protocol[key]}"
        if now.repeats < self.repeats:
            yield f"the study had {self.repeats} repeats, and now has {now.repeats}"
        for key in ("label_noise", "methods", "data"):
            lost = (item for item in getattr(self, key) if item not in getattr(now, key))
            yield from (f"{item} is no longer among the study's {key}" for item in lost)
        for before, after in ((self.methods, now.methods), (self.data, now.data)):
            for name, entry in before.items():
                parts = (part for part, value in entry.items() if value != after[name][part])
                yield from (f"the {_PARTS.get(part, 'rows')} of {name} changed" for part in parts)
        for package, version in self.versions.items():
            if version != (current := now.versions.get(package)):
                yield f"it ran with {package} {version}, which is now {current}"


_PARTS = {"formulation": "formulation", "searched": "grid", "options": "options", "folds": "folds"}

StoredStudy = Record[StudyManifest, FoldRow]
