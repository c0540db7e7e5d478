"""scikit-learn's five wrappers of LIBSVM."""

from typing import Any

import numpy as np
from scipy import sparse

from svmopt._algebra import Kind
from svmopt._data import Kernel, dense
from svmopt._duality import Derivation
from svmopt._errors import MismatchError, UnsupportedError
from svmopt._evaluate import Binding
from svmopt._model.libsvm.correspondence import PARAMETERS, their_parameters
from svmopt._model.libsvm.model import KERNEL_SETTINGS, KERNEL_TYPES, TASKS, LibsvmModel

_ESTIMATORS = {
    "c_svc": "SVC",
    "nu_svc": "NuSVC",
    "one_class": "OneClassSVM",
    "epsilon_svr": "SVR",
    "nu_svr": "NuSVR",
}


def model_of(estimator: Any) -> LibsvmModel:
    svm_type, kernel = _svm_type(estimator), _kernel(estimator)
    is_classifier = TASKS[svm_type] == "binary"
    labels = tuple(estimator.classes_.tolist()) if is_classifier else ()
    # For two classes scikit-learn negates LIBSVM's function, to make the later class positive.
    sign = -1 if len(labels) == 2 else 1
    coefficients, intercepts = dense(estimator.dual_coef_), np.ravel(estimator.intercept_)
    if not (np.isfinite(coefficients).all() and np.isfinite(intercepts).all()):
        raise MismatchError("The fit holds coefficients that are not finite. Fit it again.")
    weights = dict(zip(labels, estimator.class_weight_.tolist(), strict=True)) if labels else {}
    is_precomputed = kernel.name == "precomputed"
    return LibsvmModel(
        origin=f"scikit-learn's {_ESTIMATORS[svm_type]}",
        svm_type=svm_type,
        kernel=kernel,
        coefficients=sign * coefficients,
        rho=-sign * intercepts,
        vectors=None if is_precomputed else sparse.csr_array(estimator.support_vectors_),
        labels=labels,
        counts=tuple(estimator.n_support_.tolist()) if labels else (),
        rows=np.asarray(estimator.support_, dtype=int),
        parameters={name: float(getattr(estimator, name)) for name in PARAMETERS[svm_type]},
        class_weight=weights if set(weights.values()) - {1.0} else None,
    )


def _svm_type(estimator: Any) -> str:
    from sklearn import svm

    name = type(estimator).__name__
    for svm_type, theirs in _ESTIMATORS.items():
        if isinstance(estimator, getattr(svm, theirs)):
            if not hasattr(estimator, "dual_coef_"):
                raise MismatchError(f"This {name} is not fitted. Call its fit method first.")
            return svm_type
    advice = ""
    if hasattr(estimator, "steps"):
        advice = " Pass its last step, with the data as the steps before have transformed them."
    elif hasattr(estimator, "best_estimator_"):
        advice = " Pass its best_estimator_."
    elif hasattr(estimator, "certificate_"):
        advice = " Pass its certificate_."
    raise MismatchError(
        f"A solution is a fitted {', '.join(_ESTIMATORS.values())}, LinearSVC or LinearSVR, a "
        f"result, a dict or a file, and this is a {name}.{advice}"
    )


def _kernel(estimator: Any) -> Kernel:
    if callable(estimator.kernel):
        raise UnsupportedError("The fit's kernel is a function. Fit on its matrix, as precomputed.")
    # Only the private attribute holds the number that gamma="scale" stood for.
    own = {"gamma": estimator._gamma, "degree": estimator.degree, "coef0": estimator.coef0}
    settings = KERNEL_SETTINGS.get(estimator.kernel, ())
    return Kernel(estimator.kernel, **{setting: own[setting] for setting in settings})


def equivalent_estimator(derivation: Derivation, binding: Binding) -> Any:
    """The unfitted estimator that solves this problem, to be fitted on `fit_arguments`."""
    from sklearn import svm

    declared, kernel = derivation.formulation.libsvm, binding.kernel
    if declared is None or declared.svm_type not in _ESTIMATORS:
        raise UnsupportedError("LIBSVM does not solve this formulation.")
    if kernel.name not in KERNEL_TYPES:
        raise UnsupportedError(f"LIBSVM has no {kernel.name} kernel.")
    parameters = their_parameters(derivation, binding, declared.svm_type)
    if missing := [name for name in PARAMETERS[declared.svm_type] if name not in parameters]:
        raise UnsupportedError(f"This formulation does not tell LIBSVM's {missing[0]}.")
    settings = {name: getattr(kernel, name) for name in KERNEL_SETTINGS.get(kernel.name, ())}
    estimator = getattr(svm, _ESTIMATORS[declared.svm_type])
    return estimator(kernel=kernel.name, **settings, **parameters)


def fit_arguments(binding: Binding) -> tuple[Any, np.ndarray | None, np.ndarray | None]:
    """X, y and sample_weight."""
    features, labels = binding.features, binding.of_kind(Kind.LABEL)
    if binding.space.is_precomputed:
        features = dense(features)
    elif sparse.issparse(features):
        # LIBSVM takes only 32-bit indices.
        parts = (features.data, features.indices.astype("int32"), features.indptr.astype("int32"))
        features = sparse.csr_array(parts, shape=features.shape)
    targets = binding.of_kind(Kind.TARGET) if labels is None else labels
    return features, targets, binding.of_kind(Kind.WEIGHT)
