"""A sweep's points, a row each."""

from collections.abc import Iterator, Sequence
from typing import Any

from svmopt._model.metrics import METRICS
from svmopt._report.spreadsheet import as_csv
from svmopt._report.sweep.measures import ABSENT, assigned, measures, score, value
from svmopt._report.terminal import table
from svmopt._study.sweep import GridPoint, Study
from svmopt._study.validation import metric_of

_BRIEF = {"Support vectors": "SVs", "Non-zero weights": "Weights"}


def summary(study: Study) -> str:
    points, names, best = study.points, study.varied, study.best
    fixed = {n: v for point in points for n, v in point.settings.items() if n not in names}
    folds = f"{study.folds} folds, seed {study.seed}" if study.folds else "none"
    heading = [
        ("Formulation", study.formulation),
        ("Data", study.data),
        *([("Fixed", assigned(fixed))] if fixed else []),
        ("Cross-validation", folds),
    ]
    columns = {"": ["*" if point is best else "" for point in points]} if best else {}
    columns |= {name: [value(p.settings.get(name, ABSENT)) for p in points] for name in names}
    columns |= {_BRIEF.get(name, name): cells for name, cells in measures(points).items()}
    grid = table(zip(*columns.values(), strict=True), header=list(columns))
    return "\n\n".join([table(heading), grid, "\n".join(_verdict(study))])


def remarks(study: Study) -> Iterator[str]:
    """Each warning once, with the first point that it is about."""
    yield from study.warnings
    names, about = study.varied, dict[str, list[GridPoint]]()
    for point in study.points:
        for warning in (w for w in point.warnings if w not in study.warnings):
            about.setdefault(warning, []).append(point)
    for warning, (first, *more) in about.items():
        yield f"At {_place(first, names)}{f' and {len(more)} more' if more else ''}: {warning}"


def _verdict(study: Study) -> Iterator[str]:
    if study.best:
        yield f"* Best: {described(study.best, study.varied)}."
    certified = sum(point.all_certified for point in study.points)
    yield f"Certified optimal at {certified} of {len(study.points)} points."


def described(point: GridPoint, names: Sequence[str]) -> str:
    """One line: where the point is, and how it ended."""
    line = f"{_place(point, names)}: {point.status.replace('_', ' ')}"
    if point.cv is None:
        return line
    metric = metric_of(point.cv)
    return f"{line}, CV {METRICS[metric].words} {score(point.cv, metric)}"


def _place(point: GridPoint, names: Sequence[str]) -> str:
    return assigned({n: v for n, v in point.settings.items() if n in names} or point.settings)


def spreadsheet(points: Sequence[GridPoint]) -> str:
    """The JSON fields of the points as columns: `cv.accuracy` is `cv_accuracy`."""
    columns: dict[str, list[Any]] = {}
    documents = [point.to_json() for point in points]
    for field in dict.fromkeys(["settings", *documents[0]]):
        values = [document[field] for document in documents]
        if field in ("settings", "training", "cv"):
            prefix = "" if field == "settings" else f"{field}_"
            for key in dict.fromkeys(key for entry in values for key in entry or ()):
                columns[prefix + key] = [(entry or {}).get(key) for entry in values]
        elif field == "warnings":
            columns[field] = [" ".join(entry) for entry in values]
        elif field not in ("parameters", "kernel"):
            columns[field] = values
    return as_csv([list(columns), *zip(*columns.values(), strict=True)])
