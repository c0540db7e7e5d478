"""scikit-learn estimators for any formulation."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, OutlierMixin, RegressorMixin
from sklearn.utils import _safe_indexing
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from svmopt._api.estimator import Estimator, Supervised
from svmopt._api.estimator_inputs import weights_of_present
from svmopt._api.result import predictor_of
from svmopt._errors import NoModelError, OptionError, unknown
from svmopt._fitting import Setup

__all__ = ["SVMClassifier", "SVMOutlierDetector", "SVMRegressor"]

_SHAPES = ("ovr", "ovo")


@dataclass(eq=False, repr=False)
class SVMClassifier(Supervised, ClassifierMixin, Estimator):
    """A classifier, for a formulation with class labels.

    Parameters
    ----------
    formulation : str or Path, default "c-svm"
        A catalog name, a file with a problem, or the problem's own text.
    params : dict, optional
        The formulation's parameters, such as ``{"C": 10}``. A search sets one as ``params__C``.
    kernel : str, Kernel or callable, default "linear"
        A kernel's name; a `svmopt.Kernel`, which also stands for the next three; or a function
        that takes two sets of samples and returns the matrix between them.
    gamma : float, "scale" or "auto", default "scale"
        The γ of the "rbf", "poly", "sigmoid" and "laplacian" kernels, as in `SVC`.
    degree : int, default 3
        The degree of the "poly" kernel.
    coef0 : float, default 0
        The constant of the "poly" and "sigmoid" kernels.
    solver, tol, time_limit, class_weight, multiclass
        As in `svmopt.solve`.
    bind_columns : dict, optional
        Columns of X that are bound data and no features, by name or position, as in
        ``{"s": "membership", "z": [3, 4]}``. They follow their rows through any search.
    decision_function_shape : {"ovr", "ovo"}, default "ovr"
        With classes in pairs, whether `decision_function` has a column for each class or pair.
    break_ties : bool, default False
        Whether a tied vote goes to the highest `decision_function`, and not to the first class.

    Attributes
    ----------
    certificate_ : svmopt.Result
        The whole result, with `certified`, `relative_gap`, `variables` and `multipliers`.
    coef_, intercept_ : ndarray
        The w and the constant of the decision function. `coef_` needs the linear kernel.
    support_, support_vectors_, dual_coef_ : ndarray
        The support vectors' row numbers, their features, and their coefficients such as y_i α_i.
        With classes in pairs, all these arrays have the layout and the signs of `SVC`. A
        general decision function has no `coef_`, `intercept_` or `dual_coef_`.
    classes_, n_support_ : ndarray
        The labels, and the number of support vectors of each.
    n_iter_ : ndarray
        The solvers' iterations on each subproblem.

    Examples
    --------
    >>> from svmopt.sklearn import SVMClassifier
    >>> model = SVMClassifier("l1-svm", {"C": 10}).fit([[0, 0], [4, 1]], ["no", "yes"])
    >>> model.certificate_.certified, model.coef_.round(6) + 0
    (True, array([[0.5, 0. ]]))
    """

    _tasks = ("binary", "multiclass")

    formulation: str | Path = "c-svm"
    _: KW_ONLY
    class_weight: str | Mapping[Any, float] | None = None
    multiclass: str | None = None
    decision_function_shape: str = "ovr"
    break_ties: bool = False

    def _checked_targets(self, y: Any) -> Any:
        if self.decision_function_shape not in _SHAPES:
            raise unknown("decision_function_shape", str(self.decision_function_shape), _SHAPES)
        y = validate_data(self, y=y)
        check_classification_targets(y)
        return y

    def _class_options(self, y: Any) -> dict[str, Any]:
        weights = weights_of_present(self.class_weight, y)
        return {"class_weight": weights, "multiclass": self.multiclass}

    def _describe_model(self, setup: Setup, X: Any, y: Any) -> None:
        super()._describe_model(setup, X, y)
        result = self.certificate_
        self.classes_ = np.array(result.classes, dtype=y.dtype)
        own_class = np.searchsorted(self.classes_, y[self.support_])
        order = np.argsort(own_class, kind="stable")
        self.support_ = self.support_[order]
        self.support_vectors_ = _safe_indexing(X, self.support_)
        self.n_support_ = np.bincount(own_class, minlength=len(self.classes_))
        self.n_iter_ = np.array([part._iterations for part in result.subproblems or [result]])
        if hasattr(self, "dual_coef_"):
            self.dual_coef_ = self.dual_coef_[:, order]
        if hasattr(self, "dual_coef_") and self._by_pairs:
            self.dual_coef_ = _by_rival(self.dual_coef_, own_class[order], len(self.classes_))

    def decision_function(self, X: Any, bind: Any = None) -> np.ndarray:
        """f(x) for each row if there are two classes, and otherwise a score for each class.

        With `decision_function_shape="ovo"`, classes in pairs get a score for each pair.

        Parameters
        ----------
        X : array-like or sparse matrix
            The new samples, with the columns of the training data.
        bind : dict, optional
            Their own bound data, if the decision function reads any.

        Examples
        --------
        >>> model = SVMClassifier().fit([[0], [4]], ["no", "yes"])
        >>> model.decision_function([[1], [6]]).round(6)
        array([-0.5,  2. ])
        """
        scores = self._scores(X, bind)
        if self._by_pairs and self.decision_function_shape == "ovo":
            return scores * self._orientation
        return predictor_of(self.certificate_).class_scores(scores)

    def predict(self, X: Any, bind: Any = None) -> np.ndarray:
        """The label of each row.

        Parameters
        ----------
        X : array-like or sparse matrix
            The new samples, with the columns of the training data.
        bind : dict, optional
            Their own bound data, if the decision function reads any.

        Examples
        --------
        >>> model = SVMClassifier().fit([[0], [4]], ["no", "yes"])
        >>> model.predict([[1], [3]]).tolist()
        ['no', 'yes']
        """
        if self.break_ties and self.decision_function_shape == "ovo":
            raise OptionError('break_ties must be False if decision_function_shape is "ovo".')
        scores, predictor = self._scores(X, bind), predictor_of(self.certificate_)
        if not predictor.has_labels:
            raise NoModelError(
                "This formulation only ranks, and has no threshold to give labels by. Use "
                "decision_function."
            )
        if self.break_ties and self._by_pairs:
            return self.classes_[predictor.class_scores(scores).argmax(axis=1)]
        labels = predictor.predictions(scores)
        return labels if predictor.task == "reject" else labels.astype(self.classes_.dtype)

    @property
    def _by_pairs(self) -> bool:
        return predictor_of(self.certificate_).strategy == "ovo"


def _by_rival(by_pair: np.ndarray, own_class: np.ndarray, classes: int) -> np.ndarray:
    """SVC's layout: a support vector has a row for each class other than its own."""
    by_rival = np.zeros((classes - 1, len(own_class)))
    for row, (low, high) in zip(by_pair, combinations(range(classes), 2), strict=True):
        by_rival[high - 1, own_class == low] = row[own_class == low]
        by_rival[low, own_class == high] = row[own_class == high]
    return by_rival


@dataclass(eq=False, repr=False)
class SVMRegressor(Supervised, RegressorMixin, Estimator):
    """A regression, for a formulation with real targets.

    Parameters
    ----------
    formulation : str or Path, default "eps-svr"
        A catalog name, a file with a problem, or the problem's own text.
    params, kernel, gamma, degree, coef0, solver, tol, time_limit, bind_columns
        As in `SVMClassifier`.

    Attributes
    ----------
    certificate_, coef_, intercept_, support_, support_vectors_, dual_coef_, n_support_
        As in `SVMClassifier`.
    n_iter_ : int
        The solvers' iterations.

    Examples
    --------
    >>> from svmopt.sklearn import SVMRegressor
    >>> model = SVMRegressor(params={"C": 10, "epsilon": 0.5}).fit([[0], [1], [2]], [0, 1, 2])
    >>> model.coef_.round(6), model.intercept_.round(6)
    (array([[0.5]]), array([0.5]))
    """

    _tasks = ("regression",)

    formulation: str | Path = "eps-svr"

    def _checked_targets(self, y: Any) -> Any:
        return validate_data(self, y=y, y_numeric=True)

    def predict(self, X: Any, bind: Any = None) -> np.ndarray:
        """f(x) for each row.

        Parameters
        ----------
        X : array-like or sparse matrix
            The new samples, with the columns of the training data.
        bind : dict, optional
            Their own bound data, if the decision function reads any.

        Examples
        --------
        >>> model = SVMRegressor(params={"epsilon": 0}).fit([[0], [2]], [0, 1])
        >>> model.predict([[4]]).round(6)
        array([2.])
        """
        return self._scores(X, bind)


@dataclass(eq=False, repr=False)
class SVMOutlierDetector(OutlierMixin, Estimator):
    """An outlier detector, for a formulation without targets.

    Parameters
    ----------
    formulation : str or Path, default "one-class"
        A catalog name, a file with a problem, or the problem's own text.
    params, kernel, gamma, degree, coef0, solver, tol, time_limit, bind_columns
        As in `SVMClassifier`.

    Attributes
    ----------
    certificate_, coef_, intercept_, support_, support_vectors_, dual_coef_, n_support_
        As in `SVMClassifier`.
    n_iter_ : int
        The solvers' iterations.
    offset_ : float
        `score_samples` minus `decision_function`.

    Examples
    --------
    >>> from svmopt.sklearn import SVMOutlierDetector
    >>> model = SVMOutlierDetector("svdd").fit([[-1], [0], [1]])
    >>> round(model.certificate_.variables["R"], 6)
    1.0
    """

    _tasks = ("outlier",)

    formulation: str | Path = "one-class"

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, bind: Any = None) -> Self:
        super().fit(X, None, sample_weight, bind)
        self.offset_ = -float(self.intercept_[0]) if hasattr(self, "intercept_") else 0.0
        return self

    def decision_function(self, X: Any, bind: Any = None) -> np.ndarray:
        """f(x) for each row, which is negative for an outlier.

        Parameters
        ----------
        X : array-like or sparse matrix
            The new samples, with the columns of the training data.
        bind : dict, optional
            Their own bound data, if the decision function reads any.

        Examples
        --------
        >>> model = SVMOutlierDetector("svdd").fit([[-1], [1]])
        >>> model.decision_function([[0], [2]]).round(6)
        array([ 1., -3.])
        """
        return self._scores(X, bind)

    def score_samples(self, X: Any, bind: Any = None) -> np.ndarray:
        """f(x) without its constant term, for each row.

        Parameters
        ----------
        X : array-like or sparse matrix
            The new samples, with the columns of the training data.
        bind : dict, optional
            Their own bound data, if the decision function reads any.

        Examples
        --------
        >>> model = SVMOutlierDetector("svdd").fit([[-1], [1]])
        >>> model.score_samples([[2]]).round(6)
        array([-4.])
        """
        return self._scores(X, bind) + self.offset_

    def predict(self, X: Any, bind: Any = None) -> np.ndarray:
        """−1 for each row that is an outlier, and 1 for any other.

        Parameters
        ----------
        X : array-like or sparse matrix
            The new samples, with the columns of the training data.
        bind : dict, optional
            Their own bound data, if the decision function reads any.

        Examples
        --------
        >>> model = SVMOutlierDetector("svdd").fit([[-1], [1]])
        >>> model.predict([[0], [2]])
        array([ 1, -1])
        """
        return np.where(self._scores(X, bind) >= 0, 1, -1)
