"""What the product says today on the catalog and on the sample answers.

After a change that is meant to alter a result, run `make snapshots` and read the diff.
"""

import csv
import json
from pathlib import Path

import numpy as np

import svmopt
from tests.catalog.entries import bound_data

HERE = Path(__file__).parent
ANSWERS = next(HERE.parent.glob("*/answers/labels.csv")).parent
TASKS = {entry["name"]: entry["task"] for entry in svmopt.list()["formulations"]}
CASES = [
    f"{name} {side} {kernel}"
    for name in TASKS
    for side, kernel in [
        ("primal", "linear"),
        ("wolfe", "linear"),
        ("dual", "linear"),
        ("auto", "rbf"),
    ]
]

_GRID = np.arange(24)
FEATURES = np.c_[np.sin(1.7 * _GRID) + _GRID % 2, np.cos(0.9 * _GRID), np.sin(_GRID**2)].round(3)
TARGETS = {
    "binary": np.where(_GRID % 2, "yes", "no"),
    # With classes that no feature explains, Crammer–Singer's scores tie and rounding picks one.
    "multiclass": (FEATURES - [0.5, 0.0, 0.0]).argmax(axis=1),
    "regression": (FEATURES @ [1.0, -2.0, 0.5] + np.sin(5.0 * _GRID)).round(3),
    "outlier": None,
}


def solved(case):
    name, side, kernel = case.split()
    y, bind = TARGETS[TASKS[name]], bound_data(name, FEATURES)
    solver = "auto" if side == "auto" else "clarabel"
    try:
        result = svmopt.solve(name, FEATURES, y, solver=solver, side=side, kernel=kernel, bind=bind)
    except svmopt.InputError as error:
        return {"refused": str(error).split(". ")[0]}
    document = result.to_json()
    tasks = {"t": [0, 1]} if "t" in (bind or ()) else None
    kept = ("status", "solver", "side", "primal_objective", "support", "training", "warnings")
    return {key: document[key] for key in kept} | {
        "variables": list(result.variables),
        "multipliers": list(result.multipliers),
        "intervals": document["intervals"],
        "scores": result.decision_function(FEATURES[:2] + 0.25, bind=tasks).tolist()
        if result.certified
        else [],
    }


def marked(file):
    against = Path(file).stem.partition("-")[2]
    marks = svmopt.check(ANSWERS / file, against=against, time_limit=300)
    (submission,) = marks.to_json()["submissions"]
    return json.loads(json.dumps(submission).replace(f"{ANSWERS}/", ""))


def labels():
    """The first wrong step of each sample answer, or None. All are model-labelled."""
    with (ANSWERS / "labels.csv").open(encoding="utf-8") as rows:
        return {row["file"]: row["first_wrong_step"] or None for row in csv.DictReader(rows)}


def stored(name):
    lines = (HERE / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return dict(map(json.loads, lines))


if __name__ == "__main__":
    for name, record, keys in [("results", solved, CASES), ("marks", marked, labels())]:
        lines = (json.dumps([key, record(key)], ensure_ascii=False) + "\n" for key in keys)
        (HERE / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
