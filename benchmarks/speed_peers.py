"""The other solvers of the speed benchmark, each with the true gap of what it returns."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning

import svmopt

warnings.simplefilter("ignore", ConvergenceWarning)

PENALISED_BIAS = """
minimize over w, b, xi:  1/2 ||w||^2 + 1/2 b^2 + sum_i xi_i
subject to  y_i (w^T x_i + b) >= 1 - xi_i,  xi_i >= 0
"""


@dataclass(frozen=True)
class Problem:
    form: str
    X: Any
    y: np.ndarray
    kernel_name: str
    params: dict[str, float]

    @property
    def kernel(self) -> svmopt.Kernel:
        return svmopt.Kernel(self.kernel_name, gamma=1 / self.X.shape[1])

    @cached_property
    def protected(self) -> np.ndarray:
        """A group's indicator, less its mean. The group goes with the label and a feature."""
        group = self.X[:, 0] + self.y > 0
        return group - group.mean()

    def solve(self) -> svmopt.Result:
        bind = {"z": self.protected} if "z_i" in self.form else {}
        return svmopt.solve(
            self.form, self.X, self.y, params=self.params, kernel=self.kernel, bind=bind
        )


# A peer solves, and hands back a way from the optimum to its relative gap, so that this is not
# timed. It raises ImportError if it is not installed.
Gap = Callable[[float], float]
Peer = Callable[[Problem], Gap]


def libsvm(problem: Problem, library: Any = svm) -> Gap:
    X, y, kernel, C = problem.X, problem.y, problem.kernel, problem.params.get("C", 1)
    epsilon = problem.params.get("epsilon")
    estimator = library.SVC if epsilon is None else library.SVR
    model = estimator(kernel=kernel.name, gamma=kernel.gamma, cache_size=2000, **problem.params)
    model.fit(X, y)

    def gap(optimum: float) -> float:
        u = np.zeros(len(y))
        u[model.support_] = model.dual_coef_[0]
        scores = kernel.product(X, X, u)
        f = scores + model.intercept_[0]
        loss = np.maximum(0, 1 - y * f if epsilon is None else abs(y - f) - epsilon).sum()
        return float((u @ scores / 2 + C * loss) / optimum - 1)

    return gap


def onedal(problem: Problem) -> Gap:
    import daal4py
    from sklearnex import svm as library

    daal4py.daalinit(1)
    return libsvm(problem, library)


def linear_svc(tol: float) -> Peer:
    """It penalises the bias, so that problem's optimum is its judge."""

    def peer(problem: Problem) -> Gap:
        X, y = problem.X, problem.y
        model = svm.LinearSVC(loss="hinge", tol=tol, max_iter=100_000, random_state=0).fit(X, y)

        def gap(_: float) -> float:
            w, b = model.coef_[0], model.intercept_[0]
            optimum = svmopt.solve(PENALISED_BIAS, X, y, tol=1e-9).primal_objective or np.nan
            return float(((w @ w + b * b) / 2 + _hinge(y * (X @ w + b)).sum()) / optimum - 1)

        return gap

    return peer


def crammer_singer(problem: Problem) -> Gap:
    X, y, C = problem.X, problem.y, problem.params["C"]
    model = svm.LinearSVC(multi_class="crammer_singer", C=C, fit_intercept=False, random_state=0)
    w = model.fit(X, y).coef_

    def gap(optimum: float) -> float:
        scores, is_own = X @ w.T, y[:, None] == np.arange(len(w))
        loss = ((scores + ~is_own).max(axis=1) - scores[is_own]).sum()
        return float((np.vdot(w, w) / 2 + C * loss) / optimum - 1)

    return gap


def cvxpy_primal(solver: str, variant: str = "") -> Peer:
    def peer(problem: Problem) -> Gap:
        import cvxpy as cp

        X, y = problem.X, problem.y
        w, b, xi = cp.Variable(X.shape[1]), cp.Variable(), cp.Variable(len(y))
        margins = cp.multiply(y, X @ w + b)
        rows = [margins >= 1 - xi, margins <= 1 + xi / 0.3 if variant == "pinball" else xi >= 0]
        if variant == "fair":
            rows.append(cp.abs(problem.protected @ X / len(y) @ w) <= 0.02)
        norm = {"l1": cp.norm1(w), "fair": cp.sum_squares(w)}.get(variant, cp.sum_squares(w) / 2)
        value = cp.Problem(cp.Minimize(norm + cp.sum(xi)), rows).solve(solver)
        return lambda optimum: value / optimum - 1

    return peer


def rehline(name: str, constraint: str | None = None, is_elastic: bool = False) -> Peer:
    def peer(problem: Problem) -> Gap:
        from rehline import plqERM_ElasticNet, plqERM_Ridge

        X, y = problem.X, problem.y
        rows: list[dict[str, Any]] = [{"name": constraint}] if constraint else []
        if constraint == "fair":
            covariance = problem.protected @ X / len(y)
            rows = [{"name": "custom", "A": np.outer([1, -1], covariance), "b": np.full(2, 0.02)}]
        settings = {"loss": {"name": name, "qt": 0.3, "epsilon": 0.1}, "constraint": rows}
        if is_elastic:  # its objective is then half of ours
            model = plqERM_ElasticNet(**settings, C=0.5, l1_ratio=0.5, max_iter=100_000)
        else:
            model = plqERM_Ridge(**settings, max_iter=100_000)
        model.fit(X, y)

        def gap(optimum: float) -> float:
            w = model.coef_
            loss = _LOSSES[name](y * (X @ w), y - X @ w).sum()
            return float((w @ w / 2 + is_elastic * abs(w).sum() + loss) / optimum - 1)

        return gap

    return peer


def _hinge(margins: np.ndarray) -> np.ndarray:
    return np.maximum(0, 1 - margins)


def _huber(sizes: np.ndarray) -> np.ndarray:
    return np.where(sizes < 1, sizes**2 / 2, sizes - 0.5)


_LOSSES: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "hinge": lambda margins, _: _hinge(margins),
    "squared hinge": lambda margins, _: _hinge(margins) ** 2,
    "smooth hinge": lambda margins, _: _huber(_hinge(margins)),
    "QR": lambda _, residuals: np.maximum(0.3 * residuals, -0.7 * residuals),
    "huber": lambda _, residuals: _huber(abs(residuals)),
    "SVR": lambda _, residuals: np.maximum(0, abs(residuals) - 0.1),
    "MSE": lambda _, residuals: residuals**2,
}
