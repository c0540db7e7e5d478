"""Time everyday work beside scikit-learn: small fits, many classes, a grid and a whole command."""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, make_classification
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import svmopt

# The peer's name, our run and the peer's.
Contest = tuple[str, Callable[[], object], Callable[[], object]]


def fit(X: np.ndarray, y: np.ndarray, kernel: str, C: float, gamma: float) -> Contest:
    def ours() -> None:
        result = svmopt.solve("c-svm", X, y, params={"C": C}, kernel=svmopt.Kernel(kernel, gamma))
        if not (result.certified and result.proved):
            sys.exit(f"A solve ended as {result.status}, and is not proved.")

    return "SVC", ours, lambda: SVC(kernel=kernel, C=C, gamma=gamma).fit(X, y)


def grid(X: np.ndarray, y: np.ndarray) -> Contest:
    costs, gammas = np.logspace(-2, 2, 5), np.logspace(-4, 0, 5)

    def ours() -> None:
        study = svmopt.sweep("c-svm", X, y, kernel="rbf", params={"C": costs}, gamma=gammas, cv=5)
        if not study.certified:
            sys.exit("A point of the sweep is not certified.")

    search = GridSearchCV(SVC(), {"C": costs, "gamma": gammas}, cv=5)
    return "GridSearchCV", ours, partial(search.fit, X, y)


def command(table: Path) -> Contest:
    def python(*arguments: str) -> Callable[[], object]:
        return partial(
            subprocess.run, [sys.executable, *arguments], check=True, capture_output=True
        )

    ours = python("-m", "svmopt", "solve", "c-svm", str(table))
    return "`import sympy`", ours, python("-c", "import sympy")


def generated(n: int, d: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = make_classification(
        n, d, n_informative=d // 2, n_redundant=0, flip_y=0.05, random_state=0
    )
    return scale(X), y


def contests(table: Path) -> dict[str, Contest]:
    cancer, digits = load_breast_cancer(), load_digits()
    X, y = scale(cancer.data), cancer.target
    return {
        "cancer-linear": fit(X, y, "linear", 1, 1 / 30),
        "cancer-rbf": fit(X, y, "rbf", 1, 1 / 30),
        "rbf-1k": fit(*generated(1000, 20), "rbf", 1, 1 / 20),
        "digits": fit(digits.data / 16, digits.target, "rbf", 10, 0.1),
        "grid": grid(X, y),
        "command": command(table),
    }


def cpu_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def medians(
    runs: list[Callable[[], object]], seconds: float, clock: Callable[[], float]
) -> list[float]:
    """The runs are interleaved, five times at least. The first two of each only warm it up."""
    times, end = [list[float]() for _ in runs], clock() + seconds
    while len(times[0]) < 5 or clock() < end:
        for run, own in zip(runs, times, strict=True):
            started = clock()
            run()
            own.append(clock() - started)
    return [statistics.median(own[2:]) for own in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="all by default")
    parser.add_argument("--table", type=Path, help="for the command; 208 × 60 is made by default")
    parser.add_argument("--seconds", type=float, default=3, help="to spend on a case, at least")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        made = Path(folder, "table.csv")
        np.savetxt(made, np.column_stack(generated(208, 60)), "%.4f", ",")
        cases = contests(arguments.table or made)
        if set(arguments.cases) - set(cases):
            parser.error(f"The cases are {', '.join(cases)}.")
        clock = cpu_time if arguments.cpu else time.perf_counter
        print("| Case | Peer | svmopt, ms | Peer, ms | Ours over theirs |\n|---|---|--:|--:|--:|")
        for name in arguments.cases or cases:
            peer, *runs = cases[name]
            ours, theirs = medians(runs, arguments.seconds, clock)
            times = f"{1e3 * ours:,.1f} | {1e3 * theirs:,.1f} | {ours / theirs:.2f}"
            print(f"| {name} | {peer} | {times} |", flush=True)


if __name__ == "__main__":
    main()
