"""What the three scikit-learn estimators share."""

import warnings
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import _safe_indexing, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from svmopt._algebra import Formulation
from svmopt._api import estimator_inputs as inputs
from svmopt._api.estimator_inputs import KernelFunction
from svmopt._api.inputs import formulation_for, later_data
from svmopt._api.result import predictor_of, result_of
from svmopt._data import Dataset, Kernel, as_dataset
from svmopt._errors import DataError, NoModelError, OptionError, UnsupportedError
from svmopt._fitting import Options, Setup, set_up, uses_of
from svmopt._model import train
from svmopt._model.dual_coefficients import dual_coefficients
from svmopt._model.quality import losses

_NESTED = "params__"
_FOLLOW_ROWS = (
    "A search passes a dict whole to each fold. Give bind as a DataFrame, or name columns of X "
    "with bind_columns, and the values follow their rows."
)


# The generated __init__ only stores its arguments, as scikit-learn requires.
@dataclass(eq=False, repr=False)
class Estimator(BaseEstimator):
    """`_tasks` are the kinds of formulation that a subclass takes."""

    _tasks: ClassVar[tuple[str, ...]]
    # The training samples, which a kernel function needs in order to predict.
    _trained_on = None

    formulation: str | Path
    params: Mapping[str, float] | None = None
    _: KW_ONLY
    kernel: str | Kernel | KernelFunction = "linear"
    gamma: float | str = "scale"
    degree: int = 3
    coef0: float = 0.0
    solver: str = "auto"
    tol: float = 1e-6
    time_limit: float | None = None
    bind_columns: Mapping[str, Any] | None = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The estimator's arguments by name.

        Parameters
        ----------
        deep : bool, default True
            Also list each entry of `params`, under a name such as "params__C".

        Examples
        --------
        >>> from svmopt.sklearn import SVMClassifier
        >>> SVMClassifier(params={"C": 10}).get_params()["params__C"]
        10
        """
        own = self.params if deep and isinstance(self.params, Mapping) else {}
        return super().get_params(deep) | {_NESTED + name: value for name, value in own.items()}

    def set_params(self, **params: Any) -> Self:
        """Change arguments, and return the estimator.

        Parameters
        ----------
        **params
            New values by name. ``params__C=10`` sets one entry of `params`, and keeps the rest.

        Examples
        --------
        >>> from svmopt.sklearn import SVMRegressor
        >>> SVMRegressor(params={"epsilon": 0.5}).set_params(params__C=10).params
        {'epsilon': 0.5, 'C': 10}
        """
        nested = {k.removeprefix(_NESTED): v for k, v in params.items() if k.startswith(_NESTED)}
        super().set_params(**{k: v for k, v in params.items() if not k.startswith(_NESTED)})
        if nested:
            self.params = {**(self.params or {}), **nested}
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = getattr(self.kernel, "name", self.kernel) == "precomputed"
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "certificate_")

    @property
    def coef_(self) -> np.ndarray:
        """w, with a row for each subproblem or class. It exists with the linear kernel only."""
        check_is_fitted(self)
        machines = predictor_of(self.certificate_).machines
        linear = [m.weights for m in machines if m.weights is not None and not m.curvature]
        if not linear or len(linear) < len(machines):
            raise AttributeError("coef_ exists only for a decision function that is linear in x.")
        return np.hstack(linear).T * self._orientation

    @property
    def _orientation(self) -> int:
        """Between pairs of several classes, scikit-learn counts the earlier one as positive."""
        return -1 if predictor_of(self.certificate_).strategy == "ovo" else 1

    def fit(self, X: Any, y: Any, sample_weight: Any = None, bind: Any = None) -> Self:
        """Solve the formulation on these data, and return the estimator.

        A fit that is not certified warns with `ConvergenceWarning`. A problem without a solution
        raises `svmopt.InputError`.

        Parameters
        ----------
        X : array-like or sparse matrix
            A row of features for each sample, the matrix of a precomputed kernel, or whatever
            samples a kernel function takes.
        y : array-like
            Each sample's label or real target. An outlier detector ignores it.
        sample_weight : array-like, optional
            As in `svmopt.solve`.
        bind : dict or DataFrame, optional
            Further data that the formulation names. A search splits a DataFrame by its rows, and
            passes a dict whole.

        Examples
        --------
        >>> from svmopt.sklearn import SVMClassifier, SVMOutlierDetector, SVMRegressor
        >>> SVMClassifier().fit([[0], [4]], ["no", "yes"]).n_support_
        array([1, 1])
        >>> SVMRegressor().fit([[0], [2]], [0, 1]).support_
        array([0, 1])
        >>> SVMOutlierDetector("svdd").fit([[-1], [0], [1]]).support_
        array([0, 2])
        """
        y = self._checked_targets(y)
        samples, bind = self._samples(X, bind, reset=True)
        formulation = formulation_for(self.formulation, {"params": self.params, "bind": bind})
        if formulation.task not in self._tasks:
            raise UnsupportedError(
                f"{type(self).__name__} cannot take this formulation, whose task is "
                f"{formulation.task}. Use the estimator for that task."
            )
        setup = self._set_up(formulation, samples, y, sample_weight, bind)
        solving = Options(solver=self.solver, tol=self.tol, time_limit=self.time_limit)
        result = result_of(train(setup, solving))
        findings = " ".join(result.warnings)
        if result._predictor is None:
            raise NoModelError(f"{result._no_model} {findings}".strip())
        if not result.certified:
            message = f"The fit is not certified: it ended as {result.status}. {findings}"
            warnings.warn(message.strip(), ConvergenceWarning, stacklevel=2)
        self.certificate_ = result
        self._trained_on = samples if callable(self.kernel) else None
        self._describe_model(setup, samples, y)
        return self

    def _set_up(
        self, formulation: Formulation, X: Any, y: Any, weights: Any, bind: dict[str, Any]
    ) -> Setup:
        kernel, notes = self.kernel, list[str]()
        if callable(kernel):
            X, kernel = inputs.gram_of(kernel, X, X), "precomputed"
        if not isinstance(kernel, Kernel):
            kernel = Kernel(kernel, self.gamma, self.degree, self.coef0)
        if kernel.name == "precomputed":
            X, notes = inputs.mended_single_precision(X)
        if np.isscalar(weights):
            weights = np.full(X.shape[0], weights)
        uses = uses_of(formulation)
        try:
            dataset = as_dataset(X, y, sample_weight=weights, bind=bind, uses=uses)
            dataset = replace(dataset, has_labels=is_classifier(self)).warned(*notes)
            return set_up(formulation, dataset, self.params, kernel, **self._class_options(y))
        except DataError as error:
            own = (bind[name] for name in bind if name in uses and uses[name].sample_axes == (0,))
            if any(np.ndim(values) and len(values) > X.shape[0] for values in own):
                raise DataError(error.message, error.place, _FOLLOW_ROWS) from None
            raise

    def _checked_targets(self, y: Any) -> Any:
        return None

    def _class_options(self, y: Any) -> dict[str, Any]:
        return {}

    def _describe_model(self, setup: Setup, X: Any, y: Any) -> None:
        """Set the attributes by which scikit-learn's own SVMs describe a fitted model.

        `intercept_` needs an f that is one sum, and `dual_coef_` one over the training rows alone.
        """
        result, recovery = self.certificate_, setup.derivation.recovery
        for name in ("dual_coef_", "intercept_"):
            self.__dict__.pop(name, None)
        supporting = [*result.support["margin"], *result.support["bound"]]
        coefficients = None
        if machines := predictor_of(result).machines:
            self.intercept_ = np.concatenate([m.offset for m in machines]) * self._orientation
        if machines and not setup.pool.appended:
            coefficients = dual_coefficients(setup, result) * self._orientation
        if coefficients is not None and not (recovery.margins and recovery.weights):
            supporting += np.flatnonzero(coefficients.any(axis=0)).tolist()
        self.support_ = np.unique(
            [row for row in supporting if row < setup.dataset.n_samples]
        ).astype(int)
        self.support_vectors_ = _safe_indexing(X, self.support_)
        self.n_support_ = np.array([len(self.support_)])
        self.n_iter_: Any = sum(part._iterations for part in result.subproblems or [result])
        if coefficients is not None:
            self.dual_coef_ = coefficients[:, self.support_]

    def _samples(self, X: Any, bind: Any, reset: bool) -> tuple[Any, dict[str, Any]]:
        """The checked features, and all bound data. A kernel function gets X unchecked."""
        bound = inputs.bound_arrays(bind)
        numbers = {"accept_sparse": "csr", "dtype": np.float64}
        if not (self.bind_columns or callable(self.kernel)):
            return validate_data(self, X, reset=reset, **numbers), bound
        if hasattr(X, "shape") and len(X.shape) == 2:
            validate_data(self, X, reset=reset, skip_check_array=True)
        if self.bind_columns:
            for name in bound.keys() & self.bind_columns.keys():
                raise OptionError(f"{name} is both in bind and in bind_columns. Give it once.")
            X, own = inputs.split_columns(X, self.bind_columns)
            needs = own if reset else predictor_of(self.certificate_).needs_for_scoring
            bound |= {name: values for name, values in own.items() if name in needs}
        return X if callable(self.kernel) else check_array(X, **numbers), bound

    def _scored(self, X: Any, y: Any, bind: Any) -> tuple[Dataset, np.ndarray]:
        """New samples as rows, and f on them."""
        check_is_fitted(self)
        predictor, (X, bind) = predictor_of(self.certificate_), self._samples(X, bind, reset=False)
        function = self.kernel if callable(self.kernel) else None
        features = inputs.gram_of(function, X, self._trained_on) if function else X
        uses = predictor.needs_for_scoring
        rows = later_data(features, y, predictor.layout, bind=bind, uses=uses)
        if function and any(machine.curvature for machine in predictor.machines):
            return rows, predictor.gram_scores(
                features, inputs.diagonal_of(function, X), rows.bound
            )
        return rows, predictor.scores_of(rows)

    def _scores(self, X: Any, bind: Any) -> np.ndarray:
        return self._scored(X, None, bind)[1]


class Supervised:
    """A mixin for an `Estimator` that learns from targets, and so has a score."""

    def score(self: Any, X: Any, y: Any, sample_weight: Any = None, bind: Any = None) -> float:
        """The accuracy, R² or, for a ranking, the share of pairs in order. Higher is better.

        Parameters
        ----------
        X, y, sample_weight, bind
            As in `fit`. A ranking takes no weights here.

        Examples
        --------
        >>> from svmopt.sklearn import SVMClassifier, SVMRegressor
        >>> SVMClassifier().fit([[0], [4]], ["no", "yes"]).score([[1], [3]], ["no", "no"])
        0.5
        >>> model = SVMRegressor(params={"epsilon": 0}).fit([[0], [2]], [0, 1])
        >>> round(model.score([[0], [4]], [0, 2]), 6)
        1.0
        """
        check_is_fitted(self)
        predictor = predictor_of(self.certificate_)
        if predictor.task not in ("ranking", "reject"):
            measure = accuracy_score if is_classifier(self) else r2_score
            return float(measure(y, self.predict(X, bind), sample_weight=sample_weight))
        if predictor.task == "ranking" and sample_weight is not None:
            raise UnsupportedError("The score of a ranking counts pairs, and takes no weights.")
        rows, scores = self._scored(X, y, bind)
        found = losses(predictor, scores, rows)
        return float(
            np.average(found.get("pairs", found.get("accuracy", ())), weights=sample_weight)
        )
