"""LIBLINEAR's models, in its own files and in scikit-learn's LinearSVC and LinearSVR."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmopt._algebra import Task
from svmopt._data import dense
from svmopt._errors import FormatError, MismatchError
from svmopt._model.libsvm.reading import finite_numbers, parts_of

# A file's solver_type without its _DUAL, as a norm and one of scikit-learn's names for a loss.
_SOLVERS = {
    "L2R_L1LOSS_SVC": ("l2", "hinge"),
    "L2R_L2LOSS_SVC": ("l2", "squared_hinge"),
    "L1R_L2LOSS_SVC": ("l1", "squared_hinge"),
    "L2R_LR": ("l2", "logistic"),
    "L1R_LR": ("l1", "logistic"),
    "MCSVM_CS": ("l2", "crammer_singer"),
    "L2R_L1LOSS_SVR": ("l2", "epsilon_insensitive"),
    "L2R_L2LOSS_SVR": ("l2", "squared_epsilon_insensitive"),
}
_LOSSES = {
    "hinge": "sum_i max(0, 1 - y_i ({f}))",
    "squared_hinge": "sum_i max(0, 1 - y_i ({f}))^2",
    "logistic": "sum_i log(1 + exp(-y_i ({f})))",
    "epsilon_insensitive": "sum_i max(0, |y_i - ({f})| - epsilon)",
    "squared_epsilon_insensitive": "sum_i max(0, |y_i - ({f})| - epsilon)^2",
    "crammer_singer": "sum_i xi_i s.t. {own} - ({f}) >= 1 - Y_{{ik}} - xi_i",
}


@dataclass(frozen=True, eq=False)
class LinearModel:
    """f_k(x) = weights_kᵀx + intercepts_k for each of the labels, or one f for a regression.

    bias: the constant feature whose weight gives the intercept, or 0 without one.
    parameters: C and epsilon. Only an estimator holds these, and `class_weight`.
    """

    origin: str
    norm: str
    loss: str
    bias: float
    weights: np.ndarray
    intercepts: np.ndarray
    labels: tuple[Any, ...]
    parameters: Mapping[str, float] | None = None
    class_weight: Any = None

    @property
    def task(self) -> Task:
        if not self.labels:
            return "regression"
        return "multiclass" if self.loss == "crammer_singer" else "binary"

    @property
    def primal(self) -> str:
        """The problem that LIBLINEAR solved, in svmopt's notation."""
        k = "_k" * (self.task == "multiclass")
        b = f"b{k}" if self.bias == 1 else f"(b{k}/{self.bias!r})"
        norms = [f"||w{k}||^2/2", f"{b}^2/2"] if self.norm == "l2" else ["||w||_1", f"|{b}|"]
        penalty = " + ".join(
            f"sum_k {norm}" if k else norm for norm in norms[: 1 + bool(self.bias)]
        )
        f, own = (f"w{s}^T x_i" + f" + b{s}" * bool(self.bias) for s in (k, "_{y_i}"))
        variables = ", ".join(["w", *["b"] * bool(self.bias), *["xi"] * bool(k)])
        return f"min_{{{variables}}} {penalty} + C {_LOSSES[self.loss].format(f=f, own=own)}"


def read_linear_model(text: str, origin: str) -> LinearModel:
    """A header, the line w, and then a line of weights for each feature and for the bias."""
    header, body = parts_of(text, origin, "w")
    solver = header.choice("solver_type", [*_SOLVERS, *(f"{name}_DUAL" for name in _SOLVERS)])
    norm, loss = _SOLVERS[solver.removesuffix("_DUAL")]
    labels = () if "SVR" in solver else header.labels()
    (features,), (bias,) = header.integers("nr_feature", 1), header.numbers("bias", 1)
    if features < 1 or len(body) != features + (bias >= 0):
        message = f"{len(body)} lines of weights follow the line w. Is the model whole?"
        raise FormatError(message, header.line("nr_feature"))
    count = len(labels) if len(labels) > 2 or loss == "crammer_singer" else 1
    rows = np.array([finite_numbers((line.text or "").split(), count, line) for line in body]).T
    if len(labels) > count:  # The one function of two classes is positive for the first.
        rows = np.vstack([rows, -rows])
    bias = max(bias, 0.0)
    return LinearModel(
        "LIBLINEAR", norm, loss, bias, rows[:, :features], bias * rows[:, -1], labels
    )


def linear_model_of(estimator: Any) -> LinearModel | None:
    """None unless the estimator is a LinearSVC or a LinearSVR."""
    from sklearn import svm

    if not isinstance(estimator, svm.LinearSVC | svm.LinearSVR):
        return None
    name = type(estimator).__name__
    if not hasattr(estimator, "coef_"):
        raise MismatchError(f"This {name} is not fitted. Call its fit method first.")
    settings, labels = estimator.get_params(), tuple(getattr(estimator, "classes_", ()))
    is_joint = settings.get("multi_class") == "crammer_singer"
    weights = np.atleast_2d(dense(estimator.coef_))
    rows = np.c_[weights, np.broadcast_to(estimator.intercept_, len(weights))]
    if len(labels) == 2:  # Of two joint functions, which sum to 0, only the difference is kept.
        rows = np.vstack([-rows, rows]) / (2 if is_joint else 1)
    return LinearModel(
        origin=f"scikit-learn's {name}",
        norm="l2" if is_joint else settings.get("penalty", "l2"),
        loss="crammer_singer" if is_joint else estimator.loss,
        bias=float(estimator.intercept_scaling * estimator.fit_intercept),
        weights=rows[:, :-1],
        intercepts=rows[:, -1],
        labels=tuple(np.array(labels).tolist()),
        parameters={key: float(settings[key]) for key in ("C", "epsilon") if key in settings},
        class_weight=settings.get("class_weight"),
    )
