"""What the Explore page asks: what a formulation needs, a table's rows, and a solution to draw."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from svmopt import _catalog
from svmopt._algebra import sets
from svmopt._algebra.sources import sources_of
from svmopt._data import Dataset, dense, read_data
from svmopt._errors import InputError, OptionError, TooLargeError, option_spelling
from svmopt._fitting import uses_of
from svmopt._model import Solution, contest
from svmopt._model.solution import plain
from svmopt._notation.writing import is_general, show
from svmopt._report import summary
from svmopt._report.pictures.scene import Scene
from svmopt._web.jobs.outlines import outlines
from svmopt._web.jobs.solving import solved
from svmopt._web.requests import MOST_POINTS, Explore, Form, Table, never_a_path

_MOST_COLUMNS = 200
_KERNELS = ("linear", "rbf:0.5", "rbf:5")
_FIELDS = {
    "target": "Target column",
    "features": "Feature columns",
    "drop_missing": "Drop rows with gaps",
    "one_hot": "Encode text columns",
}


def describe(request: Form) -> dict[str, Any]:
    """The controls that a formulation needs, with `kernels` if it has several feature maps."""
    formulation = _catalog.load(never_a_path(request.form))
    problems = [part.problem for part in formulation.problems]
    capped = {limit.parameter for limit in formulation.limits if limit.relation == "<="}
    images = (s for problem in problems for s in problem.symbols if isinstance(s.rule, sets.Image))
    maps = len(formulation.letters.maps)
    # A family of feature maps may have any number of members.
    several = 3 if any(len(image.axes) == 3 for image in images) else maps * (maps > 1)
    return {
        "kernels": ",".join(islice(cycle(_KERNELS), several)),
        "task": formulation.task,
        "has_samples": not is_general(formulation.problem.symbols),
        "has_unlabelled": any(sets.UNLABELLED in sources_of(problem) for problem in problems),
        "parameters": [
            {
                "name": name,
                "label": show(name),
                "default": formulation.defaults.get(name),
                "is_capped": name in capped,
            }
            for name in formulation.parameters
        ],
        "bound": [
            {"name": name, "label": show(name), "holds": use.holds, "axes": len(use.sample_axes)}
            for name, use in uses_of(formulation).items()
        ],
    }


def table(request: Table) -> dict[str, Any]:
    dataset = read_data(request.source) if request.source else _uploaded(request)
    if dataset.n_samples > MOST_POINTS or dataset.n_features > _MOST_COLUMNS:
        raise TooLargeError(
            f"Explore takes {MOST_POINTS:,} rows of {_MOST_COLUMNS} columns, and this table has "
            f"{dataset.n_samples:,} of {dataset.n_features:,}.",
            advice="Take a sample, or use svmopt solve with --plot.",
        )
    names = dataset.feature_names or [f"feature {k}" for k in range(dataset.n_features)]
    rows, notes = dense(dataset.features), list(dataset.warnings)
    if dataset.kept:
        notes.append(f"{dataset.n_samples} of the {dataset.kept[1]} rows are kept.")
    return plain({"names": names, "rows": rows, "targets": dataset.targets, "notes": notes})


def explore(request: Explore) -> dict[str, Any]:
    left, right, bottom, top = request.view
    if not (left < right and bottom < top and np.isfinite([right - left, top - bottom]).all()):
        raise OptionError("The view must be left < right and bottom < top.")
    if isinstance(request.problem.X, list) and len(request.problem.X) > MOST_POINTS:
        raise TooLargeError(f"Explore takes at most {MOST_POINTS:,} points.")
    result = solved(request.problem)
    assert result._setup
    scene = Scene(result._setup, result)
    tables = (summary._certificate, _subproblems, summary._failures, summary._model)
    return plain(
        {
            "status": result.status,
            "certified": result.certified,
            "verdict": summary.verdict(result),
            "warnings": result.warnings,
            "facts": [row for rows in tables for row in rows(result)],
            "support": result.support,
            "witness": _witness(scene),
            "scores": scene.scores[:, 0]
            if scene.predictor and not scene.scores[0, 1:].size
            else None,
            "multipliers": dict(_multipliers(scene)),
            **outlines(scene, request.view, request.own),
        }
    )


def _uploaded(request: Table) -> Dataset:
    """Only the suffix of the user's name for the file is used, since it tells the format."""
    suffixes = re.search(r"(\.[A-Za-z0-9]{1,8}){0,2}\Z", request.name)
    with TemporaryDirectory() as folder:
        path = Path(folder, f"table{suffixes[0] if suffixes else ''}")
        path.write_bytes(request.content)
        spelling = option_spelling.set(_as_field)
        try:
            return read_data(
                path, **{name: getattr(request, name) for name in _FIELDS if getattr(request, name)}
            )
        except InputError as error:
            raise error.at(replace(error.place, file=request.name)) from None
        finally:
            option_spelling.reset(spelling)


def _as_field(keyword: str, value: Any) -> str:
    """An option in a message, as the page offers it."""
    return f"“{_FIELDS[keyword]}”" if keyword in _FIELDS else f"{keyword}, in svmopt solve"


def _subproblems(solution: Solution) -> Iterator[tuple[str, str]]:
    for part in solution.subproblems or ():
        objectives = "primal {0.primal_objective:.8g}, dual {0.dual_objective:.8g}"
        yield contest(part), part.status if part.relative_gap is None else objectives.format(part)


def _witness(scene: Scene) -> list[int]:
    """Rows of two classes whose hulls meet, if that is why there is no solution."""
    witnesses = (part.witness for part in scene.solution.subproblems or [scene.solution])
    return next((witness["rows"] for witness in witnesses if witness and "rows" in witness), [])


def _multipliers(scene: Scene) -> Iterator[tuple[str, np.ndarray]]:
    """Each family's value for each row, or NaN. A row's values for all classes are added up."""
    for part, margin in scene.margins:
        pairing, rows = margin.pairing, part.subproblem.rows
        present = part.evaluator.value(pairing.constraint.where, pairing.indices) != 0
        own = np.where(present, part.evaluator.value(pairing.atom, pairing.indices), 0)
        present, own = (array[: len(rows)].reshape(len(rows), -1) for array in (present, own))
        values = np.full(scene.setup.dataset.n_samples, np.nan)
        values[rows] = np.where(present.any(axis=1), own.sum(axis=1), np.nan)
        whose = f" ({contest(part.solution)})" if scene.solution.subproblems else ""
        if present.any():
            yield f"{'Σ ' * (own.shape[1] > 1)}{show(pairing.multiplier)}{whose}", values
