"""A study's rows summed up: a cell for each method on each data set, and rankings over them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median, pstdev

import numpy as np

from svmopt._bench.caveats import UNLIKE_MACHINES
from svmopt._bench.study.record import FoldRow, StoredStudy, StudyManifest
from svmopt._bench.study.significance import Ranking, ranking, ranks_of
from svmopt._model.metrics import METRICS, Metric


@dataclass(frozen=True)
class Cell:
    """One method on one data set, over the outer folds of all repeats.

    mean: None unless every fold has a model, since a mean of the others would flatter it.
    std: None for a single fold. rank: None unless every method has a mean.
    further: the means of the other metrics.
    support_vectors, nonzero_weights: mean shares, of the training rows and of all weights.
    seconds: the median time of one fit at the chosen setting.
    """

    method: str
    data: str
    label_noise: float
    folds: int
    certified: bool
    mean: float | None
    std: float | None
    rank: float | None
    further: dict[str, float | None]
    support_vectors: float | None
    nonzero_weights: float | None
    seconds: float | None


@dataclass(frozen=True)
class Block:
    """The results at one level of label noise. `lines` has each data set's cells, by method."""

    label_noise: float
    lines: dict[str, list[Cell]]
    ranking: Ranking | None

    @property
    def cells(self) -> list[Cell]:
        return [cell for line in self.lines.values() for cell in line]

    def overall(self, measure: str) -> list[float | None]:
        """Each method's mean of a field of its cells, over the data sets that are ranked."""
        lines = [self.lines[name] for name in self.ranking.data] if self.ranking else None
        columns = zip(*(lines or self.lines.values()), strict=True)
        return [_mean(getattr(cell, measure) for cell in column) for column in columns]


@dataclass(frozen=True)
class Findings:
    manifest: StudyManifest
    rows: list[FoldRow]
    blocks: list[Block]

    @property
    def methods(self) -> list[str]:
        return list(self.manifest.methods)

    @property
    def metric(self) -> Metric:
        return METRICS[self.manifest.metric]

    @property
    def cells(self) -> list[Cell]:
        return [cell for block in self.blocks for cell in block.cells]

    @property
    def certified(self) -> bool:
        return all(cell.certified and cell.mean is not None for cell in self.cells)

    def caveats(self) -> Iterator[str]:
        """What a reader must know before trusting the figures."""
        manifest, rows = self.manifest, self.rows
        if len(rows) < manifest.size:
            yield f"The study is not complete: it has {len(rows)} of {manifest.size} outer folds."
        faults = defaultdict(list)
        for row in rows:
            if fault := _fault(row, manifest.metric):
                faults[row.method, row.data, fault].append(row)
        for (method, data, fault), (first, *more) in faults.items():
            folds = f"{len(more) + 1} outer fold{'s' * bool(more)}"
            yield f"{method} on {data}, in {folds}: {fault} {first.note}".strip()
        if len({row.machine for row in rows if row.machine}) > 1:
            yield UNLIKE_MACHINES
        has_tests = len(manifest.data) > 1 and any(block.ranking for block in self.blocks)
        if has_tests and self.metric.is_loss:
            yield (
                f"The {self.metric.words} is in each data set's own units, so Wilcoxon's test "
                "weighs most those with large targets. The ranks and Friedman's test do not."
            )
        yield from manifest.notes


def _fault(row: FoldRow, metric: str) -> str:
    if not row.scores:
        return "It has no score."
    if row.status != "optimal":
        return f"The last fit is not certified: it ended as {row.status}."
    if row.scores[metric] is None:
        return (
            f"The held-out rows have no {metric}, as when they are of one class, and are left out."
        )
    return "" if row.certified and not row.note else "Not every setting could be scored."


def findings_of(record: StoredStudy) -> Findings:
    """The rows are put in the order of the study's file, whichever finished first."""
    manifest = record.manifest
    methods, data = (
        {name: place for place, name in enumerate(own)} for own in (manifest.methods, manifest.data)
    )
    rows = sorted(record.rows, key=lambda r: (methods[r.method], data[r.data], r.identity))
    by_cell = defaultdict(list)
    for row in rows:
        by_cell[row.method, row.data, row.label_noise].append(row)
    blocks = []
    for noise in manifest.label_noise:
        lines = {
            name: [_cell(manifest, m, name, noise, by_cell[m, name, noise]) for m in methods]
            for name in data
        }
        blocks.append(_ranked(manifest, noise, lines))
    return Findings(manifest, rows, blocks)


def _cell(
    manifest: StudyManifest, method: str, data: str, noise: float, rows: Sequence[FoldRow]
) -> Cell:
    is_whole = (
        sum(bool(row.scores) for row in rows) == manifest.data[data]["folds"] * manifest.repeats
    )
    scored = rows if is_whole else ()
    known = [score for row in scored if (score := row.scores[manifest.metric]) is not None]
    return Cell(
        method,
        data,
        noise,
        folds=len(known),
        certified=all(row.certified for row in rows),
        mean=_mean(known),
        std=pstdev(known) if len(known) > 1 else None,
        rank=None,
        further={
            m: _mean(row.scores[m] for row in scored) for m in manifest.protocol["metrics"][1:]
        },
        support_vectors=_mean(_share(row.support_vectors, row.training_rows) for row in scored),
        nonzero_weights=_mean(_share(row.nonzero_weights, row.all_weights) for row in scored),
        seconds=median(row.seconds or 0.0 for row in scored) if scored else None,
    )


def _ranked(manifest: StudyManifest, noise: float, lines: dict[str, list[Cell]]) -> Block:
    whole = [name for name, line in lines.items() if all(cell.mean is not None for cell in line)]
    if not whole or len(manifest.methods) < 2:
        return Block(noise, lines, None)
    sign = 1 if METRICS[manifest.metric].is_loss else -1
    losses = sign * np.array([[cell.mean for cell in lines[name]] for name in whole])
    for name, ranks in zip(whole, ranks_of(losses).tolist(), strict=True):
        lines[name] = [replace(cell, rank=r) for cell, r in zip(lines[name], ranks, strict=True)]
    return Block(noise, lines, ranking(noise, list(manifest.methods), whole, losses))


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _share(part: int | None, whole: int | None) -> float | None:
    return None if part is None or not whole else part / whole
