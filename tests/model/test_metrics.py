"""Each score that can be asked for, against scikit-learn's on the same predictions."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import load_iris, make_classification, make_regression
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.svm import SVC

import svmopt

X, Y = make_classification(90, 4, weights=[0.7], flip_y=0.15, random_state=1)
WORDS = np.array(["no", "yes"])[Y]


@pytest.mark.parametrize(
    ("form", "y"), [("c-svm", WORDS), ("crammer-singer", Y), ("eps-svr", 2 * Y - 1)]
)
def test_two_classes(form, y):
    asked = "auc,f1, balanced_accuracy,pairs"
    result = svmopt.solve(form, X[:50], y[:50], test=(X[50:], y[50:]), metric=asked)
    for found, rows in ((result.training, slice(50)), (result.test, slice(50, None))):
        f = result.decision_function(X[rows])
        f = f if f.ndim == 1 else f[:, 1] - f[:, 0]
        assert found["auc"] == pytest.approx(metrics.roc_auc_score(Y[rows], f))
        assert found["pairs"] == pytest.approx(found["auc"], abs=0.01)  # but for ties
        assert found["f1"] == pytest.approx(metrics.f1_score(Y[rows], f > 0))
        assert found["balanced_accuracy"] == metrics.balanced_accuracy_score(Y[rows], f > 0)
    assert "Test AUC" in str(result)


def test_three_classes():
    X, y = load_iris(return_X_y=True)
    X = X[:, :2]
    found = svmopt.solve("c-svm", X, y, metric=["auc", "f1", "mae"]).training
    svc = SVC(kernel="linear", tol=1e-9).fit(X, y)
    by_class = metrics.roc_auc_score(np.eye(3)[y], svc.decision_function(X))
    assert found["auc"] == pytest.approx(by_class, abs=1e-3)
    assert found["f1"] == pytest.approx(metrics.f1_score(y, svc.predict(X), average="macro"))
    assert found["mae"] == pytest.approx(metrics.mean_absolute_error(y, svc.predict(X)))


@pytest.mark.parametrize(
    ("form", "params", "tau"), [("eps-svr", {}, 0.5), ("quantile-svr", {"tau": 0.8}, 0.8)]
)
def test_regression(form, params, tau):
    X, y = make_regression(40, 3, noise=20, random_state=0)
    result = svmopt.solve(form, X, y, params=params, metric="mae,pinball")
    f = result.predict(X)
    assert result.training["mae"] == pytest.approx(metrics.mean_absolute_error(y, f))
    assert result.training["pinball"] == pytest.approx(metrics.mean_pinball_loss(y, f, alpha=tau))


def test_a_sweep_is_judged_by_its_first_metric():
    values, folds = [0.001, 1], StratifiedKFold(4, shuffle=True, random_state=0)
    sweep = svmopt.sweep("c-svm", X, Y, params={"C": values}, cv=4, metric="f1,auc")
    for C, point in zip(values, sweep.points, strict=True):
        svc = SVC(C=C, kernel="linear", tol=1e-9)
        theirs = cross_validate(svc, X, Y, cv=folds, scoring=["f1", "roc_auc"])
        assert point.cv["f1"] == pytest.approx(theirs["test_f1"].mean())
        assert point.cv["std"] == pytest.approx(theirs["test_f1"].std())
        assert point.cv["auc"] == pytest.approx(theirs["test_roc_auc"].mean(), abs=0.01)
    assert (sweep.best.settings["C"], sweep.best.cv["metric"]) == (1, "f1")
    validated, training = sweep.plot().axes[:2]
    assert (validated.get_title(), training.containers) == ("Cross-validated F1 (%)", [])
    low, high = validated.containers[0].lines[2][0].get_segments()[1][:, 1]
    assert high - low == pytest.approx(200 * sweep.best.cv["std"])


def test_a_score_without_a_value_is_null():
    result = svmopt.solve("c-svm", X, Y, test=(X[Y == 1], Y[Y == 1]), metric="auc")
    assert result.to_json()["test"]["auc"] is None


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("solve c-svm toy:moons --metric acu", "Did you mean auc?"),
        ("solve eps-svr toy:sine --metric mae --metric auc", "Choose from: pairs, mae"),
        ("sweep one-class toy:moons --metric f1", "predicts class labels"),
        ("compare eps-svr c-svm --data toy:moons --metric mse", "c-svm: The metric mse"),
        ("compare c-svm l2-svm --metric auc", "Add --data"),
        ("compare c-svm l2-svm --data toy:moons --data toy:blobs", "svmopt study"),
    ],
)
def test_what_cannot_be_scored_is_refused(run, command, says):
    ran = run(*command.split())
    assert (ran.code, says in ran.err) == (2, True)
