"""Formulations that the native solver takes, from the catalog and as users might write them."""

import numpy as np

from tests.backends.problems import samples

MARGIN = "subject to y_i (w^T x_i + b) >= 1 - xi_i, xi_i >= 0"

WRITTEN = {
    "two-costs": f"""minimize over w, b, xi:
        1/2 ||w||^2 + 3 sum_{{i: y_i = +1}} xi_i + 1/2 sum_{{i: y_i = -1}} xi_i
        {MARGIN}""",
    "penalised-bias": f"minimize over w, b, xi: 1/2 ||w||^2 + 2 b^2 + sum_i xi_i\n{MARGIN}",
    "mean-hinge": "minimize over w: 1/10 ||w||^2 + 1/n sum_i max(0, 1 - y_i w^T x_i)",
    "maximised": f"maximize over w, b, xi: -3 ||w||^2 - sum_i xi_i\n{MARGIN}",
    "positive-bias": f"minimize over w, b, xi: 1/2 ||w||^2 + sum_i xi_i\n{MARGIN}, b >= 0",
    "negative-bias": f"minimize over w, b, xi: 1/2 ||w||^2 + sum_i xi_i\n{MARGIN}, b <= 0",
    "one-class-hard": """minimize over w, b, xi: 1/2 ||w||^2 + sum_{i: y_i = -1} xi_i
        subject to w^T x_i + b >= 1 for all i: y_i = +1
        w^T x_i + b <= -1 + xi_i for all i: y_i = -1
        xi_i >= 0 for all i: y_i = -1""",
    "quantile": """minimize over w, b, u, v: 1/2 ||w||^2 + sum_i (0.3 u_i + 0.7 v_i)
        subject to y_i - w^T x_i - b <= u_i, w^T x_i + b - y_i <= v_i, u_i >= 0, v_i >= 0""",
    "absolute-loss": """minimize over w, b: 1/2 ||w||^2 + sum_i |y_i - w^T x_i - b|
        where y_i ∈ ℝ""",
    "explicit-surplus": """minimize over w, b, xi, s: 1/2 ||w||^2 + sum_i xi_i
        subject to y_i (w^T x_i + b) = 1 - xi_i + s_i, xi_i >= 0, s_i >= 0""",
    "unpenalised-features": """minimize over w, b, v, xi: 1/2 ||w||^2 + sum_i xi_i
        subject to y_i (w^T x_i + v^T z_i + b) >= 1 - xi_i, xi_i >= 0
        where w ∈ ℝ^d, x_i ∈ ℝ^d, v ∈ ℝ^p, z_i ∈ ℝ^p""",
}
NAMED = (
    *("hard-margin", "c-svm", "c-svm-nobias", "l2-svm", "ls-svm", "nu-svm", "kernel-hinge"),
    *("one-class", "svdd", "eps-svr", "nu-svr"),
)
REGRESSIONS = ("eps-svr", "nu-svr", "quantile", "absolute-loss")
PARAMETERS = {"svdd": {"C": 0.1}, "nu-svr": {"C": 30}}


def problem(name, n=60, d=3):
    """The arguments of `svmopt.solve`."""
    task = "regression" if name in REGRESSIONS else "binary"
    X, y = samples(task, n, d, apart=3 if name == "hard-margin" else 0.6)
    arguments = {"form": WRITTEN.get(name, name), "X": X, "y": y}
    if name in ("one-class", "svdd"):
        arguments |= {"X": X + 2, "y": None}
    if name == "unpenalised-features":
        arguments["bind"] = {"z": np.random.default_rng(1).normal(size=(n, 2))}
    return arguments | {"params": PARAMETERS.get(name, {})}
