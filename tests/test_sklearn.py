import numpy as np
import pandas as pd
import pytest
from sklearn import svm
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import svmopt
from svmopt.sklearn import SVMClassifier, SVMOutlierDetector, SVMRegressor
from tests.catalog.entries import WITH_SETS, bound_data

X, CLASSES = make_classification(45, 4, n_informative=3, n_redundant=0, n_classes=3, random_state=1)
TWO = CLASSES == 1
VALUES = X @ [1.0, -2.0, 0.5, 0] + np.sin(5 * X[:, 0])
N = len(X)


@parametrize_with_checks([SVMClassifier(), SVMRegressor(), SVMOutlierDetector()])
def test_the_estimator_checks(estimator, check):
    check(estimator)


# Ours, theirs, the targets, and the factor that turns our coefficients into theirs.
TWINS = {
    "SVC": (SVMClassifier(params={"C": 2}), svm.SVC(C=2), TWO, lambda ours: 1),
    "SVC, three classes": (SVMClassifier(), svm.SVC(), CLASSES, lambda ours: 1),
    "NuSVC": (
        SVMClassifier("nu-svm", {"nu": 0.6}),
        svm.NuSVC(nu=0.6),
        TWO,
        lambda ours: 1 / ours.certificate_.variables["rho"],
    ),
    "SVR": (SVMRegressor(params={"epsilon": 0.3}), svm.SVR(epsilon=0.3), VALUES, lambda ours: 1),
    "NuSVR": (
        SVMRegressor("nu-svr", {"C": 2 * N, "nu": 0.3}),
        svm.NuSVR(C=2, nu=0.3),
        VALUES,
        lambda ours: 1,
    ),
    "OneClassSVM": (
        SVMOutlierDetector(params={"nu": 0.3}),
        svm.OneClassSVM(nu=0.3),
        None,
        lambda ours: 0.3 * N,
    ),
}


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("name", TWINS)
def test_the_fit_is_libsvms(name, kernel):
    ours, theirs, y, factor = TWINS[name]
    ours = clone(ours).set_params(kernel=kernel).fit(X + 2, y)
    theirs = clone(theirs).set_params(kernel=kernel, tol=1e-10).fit(X + 2, y)
    assert list(ours.support_) == list(theirs.support_)
    for attribute in ["dual_coef_", "intercept_"] + ["coef_"] * (kernel == "linear"):
        scaled = factor(ours) * getattr(ours, attribute)
        assert scaled == pytest.approx(getattr(theirs, attribute), rel=1e-3, abs=1e-3), attribute
    method = "decision_function" if hasattr(theirs, "decision_function") else "predict"
    scores = factor(ours) * getattr(ours, method)(X + 2.5)
    assert scores == pytest.approx(getattr(theirs, method)(X + 2.5), abs=1e-3)
    assert hasattr(ours, "coef_") == (kernel == "linear")


@pytest.mark.parametrize("entry", svmopt.list()["formulations"], ids=lambda entry: entry["name"])
def test_every_formulation_has_its_estimator(entry):
    kind, y = {"regression": (SVMRegressor, VALUES), "outlier": (SVMOutlierDetector, None)}.get(
        entry["task"], (SVMClassifier, X[:, 0] > 0)
    )
    name, bind = entry["name"], bound_data(entry["name"], X)
    fitted, own = kind(name).fit(X, y, bind=bind), bind if name == "multitask-svm" else None
    assert fitted.certificate_.certified
    solved = svmopt.solve(name, X, y, bind=bind)
    assert fitted.predict(X, bind=own) == pytest.approx(solved.predict(X, bind=own))
    if name not in (*WITH_SETS, "group-lasso-svm", "mkl", "robust-svm"):
        assert fitted.dual_coef_.shape == (len(fitted.intercept_), len(fitted.support_))


@pytest.mark.parametrize("name", ["l2-svm", "kernel-hinge", "l1-kernel-svm", "crammer-singer"])
def test_the_dual_coefficients_rebuild_the_weights(name):
    fitted = SVMClassifier(name).fit(X, TWO)
    assert fitted.dual_coef_ @ fitted.support_vectors_ == pytest.approx(fitted.coef_, abs=1e-8)


def test_a_search_reaches_the_formulations_parameters():
    shared = {"lambda": 0.1}
    pipeline = make_pipeline(StandardScaler(), SVMClassifier("elastic-net-svm", shared))
    search = GridSearchCV(pipeline, {"svmclassifier__params__C": [1e-6, 1]}, cv=3).fit(
        X, X[:, 0] > 0
    )
    assert search.best_estimator_[-1].certificate_.parameters == {"C": 1, "lambda": 0.1}
    assert shared == {"lambda": 0.1}


def test_a_fit_that_is_not_certified_warns():
    with pytest.warns(ConvergenceWarning, match="not certified"):
        SVMClassifier(tol=1e-30, solver="clarabel").fit(X, TWO)


def test_no_solution_and_the_wrong_task_are_errors():
    with pytest.raises(ValueError, match="not separable"):
        SVMClassifier("hard-margin").fit(X, TWO)
    with pytest.raises(ValueError, match="regression"):
        SVMClassifier("eps-svr").fit(X, TWO)


def test_an_estimator_is_verified_by_its_certificate():
    fitted = SVMClassifier().fit(X, TWO)
    with pytest.raises(svmopt.InputError, match="Pass its certificate_"):
        svmopt.verify("c-svm", X, TWO, fitted)
    assert svmopt.verify("c-svm", X, TWO, fitted.certificate_).certified


def test_iterations_and_support_are_counted_in_svcs_shapes():
    classifier, regressor = SVMClassifier().fit(X, CLASSES), SVMRegressor().fit(X, VALUES)
    assert (classifier.n_iter_.shape, type(regressor.n_iter_)) == ((3,), int)
    assert min(*classifier.n_iter_, regressor.n_iter_) > 0
    assert list(regressor.n_support_) == [len(regressor.support_)]


def test_scores_by_pair_and_broken_ties_are_svcs():
    new = np.random.default_rng(0).normal(size=(5000, 4))
    ours, theirs = SVMClassifier().fit(X, CLASSES), svm.SVC(kernel="linear", tol=1e-10)
    by_vote = ours.predict(new)
    for model in (ours, theirs.fit(X, CLASSES)):
        model.set_params(break_ties=True)
    tied = new[ours.predict(new) != by_vote]
    assert list(ours.predict(tied)) == list(theirs.predict(tied)) != []
    for model in (ours, theirs):
        model.set_params(decision_function_shape="ovo")
    assert ours.decision_function(new) == pytest.approx(theirs.decision_function(new), abs=1e-3)


@pytest.mark.parametrize("model", [SVMClassifier(), SVMOutlierDetector("svdd")])
def test_a_kernel_function_takes_samples_of_any_kind(model):
    def of_texts(left, right):
        return rbf_kernel(*(np.loadtxt(texts, ndmin=2) for texts in (left, right)), gamma=0.2)

    texts = [" ".join(map(str, row)) for row in X]
    own = clone(model).set_params(kernel=of_texts).fit(texts[:30], CLASSES[:30])
    named = clone(model).set_params(kernel="rbf", gamma=0.2).fit(X[:30], CLASSES[:30])
    assert own.decision_function(texts) == pytest.approx(named.decision_function(X), abs=1e-5)
    assert own.support_vectors_ == [texts[row] for row in named.support_]
    with pytest.raises(ValueError, match="must return a row for each"):
        clone(model).set_params(kernel=lambda left, right: left).fit(X, TWO)


def test_a_float32_gram_matrix_is_mended_with_a_note_and_an_indefinite_one_is_not():
    gram = (X @ X.T).astype(np.float32)
    gram[0, 1] = np.nextafter(gram[0, 1], np.float32(9))
    fitted = SVMClassifier(kernel="precomputed").fit(gram, TWO)
    expected = SVMClassifier().fit(X, TWO).decision_function(X)
    assert fitted.decision_function(gram) == pytest.approx(expected, abs=1e-3)
    assert fitted.certificate_.certified
    assert "single precision" in " ".join(fitted.certificate_.warnings)
    with pytest.raises(ValueError, match="semidefinite"):
        fitted.fit(gram - np.float32(0.01) * np.eye(N, dtype=np.float32), TWO)


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_many_tiny_classes():
    labels, points = np.arange(22).repeat(2), np.eye(22).repeat(2, axis=0)
    model = SVMClassifier(multiclass="ovr", class_weight="balanced").fit(points, labels)
    assert model.score(points, labels) == 1


def test_a_weight_for_an_absent_class_is_taken_as_svc_takes_it():
    weights, labels = {0: 1, 1: 3}, TWO.astype(int)
    plain = SVMClassifier(class_weight=weights).fit(X, labels)
    more = SVMClassifier(class_weight=weights | {2: 9}).fit(X, labels)
    assert more.coef_ == pytest.approx(plain.coef_)
    with pytest.raises(ValueError, match="2 is not a class"):
        SVMClassifier(class_weight={0: 1, 2: 9}).fit(X, labels)


def test_bound_data_follow_their_rows_through_a_search():
    fuzzy = "min w'w/2 + C Σ s_i ξ_i s.t. y_i (w'x_i + b) >= 1 - ξ_i, ξ_i >= 0"
    s, folds = np.linspace(0.01, 3, N), KFold(2, shuffle=True, random_state=0)

    def scores(model, X, **fit):
        return cross_val_predict(model, X, TWO, cv=folds, params=fit, method="decision_function")

    expected = pytest.approx(scores(SVMClassifier(), X, sample_weight=s), abs=1e-5)
    model = SVMClassifier(fuzzy, {"C": 1})
    assert scores(model, X, bind=pd.DataFrame({"s": s})) == expected
    assert scores(clone(model).set_params(bind_columns={"s": 0}), np.c_[s, X]) == expected
    with pytest.raises(ValueError, match="as a DataFrame"):
        scores(model, X, bind={"s": s})


def test_a_search_scores_with_the_held_out_rows_own_groups():
    tasks = np.resize(["east", "west"], N)
    frame = pd.DataFrame(X, columns=list("abcd")).assign(site=tasks)
    labels = (X[:, 0] > 0) == (tasks == "east")
    model = SVMClassifier("multitask-svm", bind_columns={"t": "site"})
    search = GridSearchCV(model, {"kernel": ["linear"]}, cv=2, error_score="raise")
    assert search.fit(frame, labels).best_score_ > 0.7
    assert list(search.feature_names_in_) == [*"abcd", "site"]
