import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR, LinearSVC, NuSVC, NuSVR, OneClassSVM

import svmopt
from svmopt._api.inputs import setup_of
from svmopt._certify import certify
from svmopt._model.libsvm import equivalent_estimator, fit_arguments
from svmopt._verify import estimator_point

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 4)) + 1.5
REAL = X @ [1, -1, 0.5, -0.5] + RNG.normal(size=60) / 2
LABELS = np.where(REAL > 0, "yes", "no")
THREE = np.array(["c", "a", "b"])[np.digitize(REAL, [-0.5, 1])]
WEIGHTS = RNG.integers(0, 4, size=60).astype(float)
# LIBSVM keeps kernel values in single precision, which bounds how well it can do.
TOL = 1e-5

FITS = {
    "c-svm": (SVC, {"C": 2}, LABELS),
    "nu-svm": (NuSVC, {"nu": 0.6}, LABELS),
    "eps-svr": (SVR, {"C": 2, "epsilon": 0.3}, REAL),
    "nu-svr": (NuSVR, {"C": 2, "nu": 0.4}, REAL),
    "one-class": (OneClassSVM, {"nu": 0.3}, None),
}
WAYS = {
    "linear": ({"kernel": "linear"}, X, None),
    "poly": ({"kernel": "poly", "degree": 2, "coef0": 1, "gamma": "auto"}, X, None),
    "sparse": ({}, sparse.csr_matrix(X * (abs(X) > 0.3)), None),
    "precomputed": ({"kernel": "precomputed"}, (X @ X.T / 4 + 1) ** 2, None),
    "weighted": ({}, X, WEIGHTS),
}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("form", FITS)
def test_a_converged_fit_is_certified_and_a_rough_one_is_not(form, way):
    (kind, params, y), (settings, features, weights) = FITS[form], WAYS[way]
    for steps, expected in ((10**6, True), (2, False)):
        fitted = kind(**params, **settings, tol=1e-9, max_iter=steps).fit(
            features, y, sample_weight=weights
        )
        result = svmopt.verify(form, features, y, fitted, tol=TOL, sample_weight=weights)
        assert result.certified == expected
        assert result.residuals["dual_feasibility"] < 1e-12
        theirs = getattr(fitted, "decision_function", fitted.predict)(features)
        ours = result.decision_function(features)
        assert ours / np.linalg.norm(ours) == pytest.approx(theirs / np.linalg.norm(theirs))


@pytest.mark.parametrize(
    "fitted", [SVC(class_weight="balanced"), SVC(class_weight={"a": 3}), NuSVC()]
)
def test_several_classes_and_their_weights_come_from_the_fit(fitted):
    fitted.set_params(tol=1e-9).fit(X, THREE)
    result = svmopt.verify(
        "c-svm" if isinstance(fitted, SVC) else "nu-svm", X, THREE, fitted, tol=TOL
    )
    assert (result.certified, len(result.subproblems)) == (True, 3)
    assert result.predict(X).tolist() == fitted.predict(X).tolist()


def test_nusvc_does_not_apply_the_class_weights_that_it_accepts():
    fitted = NuSVC(class_weight={"yes": 1.5}, tol=1e-9).fit(X, LABELS)
    assert fitted.dual_coef_ == pytest.approx(NuSVC(tol=1e-9).fit(X, LABELS).dual_coef_)
    result = svmopt.verify("nu-svm", X, LABELS, fitted)
    assert not result.certified
    assert "does not apply them" in result.warnings[0]


def test_linear_svc_is_not_optimal_on_raw_breast_cancer():
    features, y = load_breast_cancer(return_X_y=True)
    fitted = SVC(kernel="linear").fit(features, y)
    half_norm = (fitted.coef_**2).sum() / 2
    primal = half_norm + np.maximum(0, 1 - (2 * y - 1) * fitted.decision_function(features)).sum()
    dual = abs(fitted.dual_coef_).sum() - half_norm
    result = svmopt.verify("c-svm", features, y, fitted)
    assert (result.primal_objective, result.dual_objective) == pytest.approx((primal, dual))
    assert result.status == "inaccurate"
    assert 0.01 < result.relative_gap < 0.1


def test_a_user_s_own_primal_takes_its_parameter_from_the_bound_on_the_multipliers():
    form = "min_{w, b} lambda/2 ||w||^2 + (1/n) sum_i max(0, 1 - y_i (w^T x_i + b))"
    result = svmopt.verify(form, X, LABELS, SVC(C=2, tol=1e-9).fit(X, LABELS), tol=TOL)
    assert result.certified
    assert result.parameters == pytest.approx({"lambda": 1 / 120})


def test_a_fit_without_support_vectors():
    result = svmopt.verify("eps-svr", X, REAL, SVR(epsilon=99).fit(X, REAL))
    assert (result.certified, result.primal_objective) == (True, 0)


def test_rows_in_another_order_are_found():
    fitted = SVC(tol=1e-9).fit(X, LABELS)
    assert svmopt.verify("c-svm", X[::-1], LABELS[::-1], fitted, tol=TOL).certified


def test_options_that_agree_with_the_fit_are_taken():
    fitted = SVC(C=2, class_weight="balanced", tol=1e-9).fit(X, LABELS)
    options = {
        "params": {"C": 2},
        "kernel": svmopt.Kernel("rbf", "scale"),
        "class_weight": "balanced",
    }
    assert svmopt.verify("c-svm", X, LABELS, fitted, tol=TOL, **options).certified


@pytest.mark.parametrize(
    ("form", "features", "options", "message"),
    [
        ("c-svm", X, {"params": {"C": 3}}, "fitted with C = 1, and not 3"),
        ("c-svm", X, {"kernel": "linear"}, "fitted with the kernel rbf"),
        ("c-svm", X, {"kernel": svmopt.Kernel("rbf", 7)}, "gamma = 7"),
        ("c-svm", X, {"class_weight": {"a": 2}}, "class weights"),
        ("c-svm", X, {"multiclass": "ovr"}, "ovo"),
        ("c-svm", X + 0.01, {}, "not trained on these data"),
        ("nu-svm", X, {}, "solves LIBSVM's c_svc, and this formulation is its nu_svc"),
        ("c-svm-nobias", X, {}, "not wᵀx plus one scalar"),
    ],
)
def test_a_conflict_with_the_fit_is_an_error(form, features, options, message):
    with pytest.raises(svmopt.InputError, match=message):
        svmopt.verify(form, features, THREE, SVC().fit(X, THREE), **options)


@pytest.mark.parametrize(
    ("solution", "message"),
    [
        (SVC(), "not fitted"),
        (LinearSVC(), "not fitted"),
        (make_pipeline(SVC()), "last step"),
    ],
)
def test_what_is_no_fit_of_libsvm_is_refused_with_advice(solution, message):
    with pytest.raises(svmopt.InputError, match=message):
        svmopt.verify("c-svm", X, LABELS, solution)


@pytest.mark.parametrize("form", FITS)
def test_the_equivalent_estimator_solves_the_same_problem(form):
    _, params, y = FITS[form]
    inputs = {"params": params, "kernel": "rbf", "sample_weight": WEIGHTS}
    setup = setup_of(form, sparse.csr_array(X), y, inputs)
    problem = setup.derivation, setup.single().binding
    fitted = equivalent_estimator(*problem).set_params(tol=1e-9).fit(*fit_arguments(problem[1]))
    assert certify(*problem, estimator_point(fitted, *problem), TOL).certified
