import shutil
import subprocess

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file
from sklearn.svm import LinearSVC, LinearSVR

import svmopt
from svmopt._model.libsvm import linear_model_of, read_linear_model

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(30, 3)).round(3)
VALUES = X @ [1, -2, 0] + 1 + RANDOM.normal(size=30)
TWO, THREE = np.where(VALUES > 0, "yes", "no"), np.digitize(VALUES, [0, 2])
TIGHT = {"C": 0.5, "tol": 1e-11, "max_iter": 10**6, "random_state": 0}
# For the points 0 and 2 with the labels 7 and 3, where the optimum has w = −4/9.
MODEL = """solver_type L2R_L2LOSS_SVC
nr_class 2
label 3 7
nr_feature 1
bias -1
w
0.4444444444444444
"""


@pytest.mark.parametrize(
    ("estimator", "y"),
    [
        (LinearSVC(**TIGHT), TWO),
        (LinearSVC(loss="hinge", intercept_scaling=3, class_weight={"no": 2}, **TIGHT), TWO),
        (LinearSVC(penalty="l1", **TIGHT), TWO),
        (LinearSVC(loss="hinge", fit_intercept=False, **TIGHT), THREE),
        (LinearSVC(multi_class="crammer_singer", **TIGHT), THREE),
        (LinearSVC(multi_class="crammer_singer", fit_intercept=False, **TIGHT), TWO),
        (LinearSVR(epsilon=0.3, **TIGHT), VALUES),
        (LinearSVR(epsilon=0.3, loss="squared_epsilon_insensitive", **TIGHT), VALUES),
    ],
)
def test_a_converged_fit_is_optimal_in_the_primal_that_we_name(estimator, y):
    estimator.fit(X, y)
    result = svmopt.verify(linear_model_of(estimator).primal, X, y, estimator)
    assert result.certified
    assert result.parameters["C"] == 0.5
    assert result.predict(X).tolist() == pytest.approx(estimator.predict(X).tolist())


def test_in_another_formulation_the_gap_is_true_and_is_explained():
    fit = LinearSVC(loss="hinge", **TIGHT).fit(X, TWO)
    result = svmopt.verify("c-svm", X, TWO, fit)
    hinge = np.maximum(0, 1 - np.where(TWO == "yes", 1, -1) * fit.decision_function(X)).sum()
    assert result.primal_objective == pytest.approx((fit.coef_**2).sum() / 2 + hinge / 2)
    assert not result.certified
    assert "penalises the bias" in result.warnings[0]


@pytest.mark.parametrize(
    ("form", "x", "options", "says"),
    [
        ("c-svm-nobias", X, {}, r"no bias.*b\^2/2"),
        ("eps-svr", X, {}, "another kind of target"),
        ("c-svm", X, {"kernel": "rbf"}, "rbf kernel"),
        ("c-svm", X[:, :2], {}, "3 features, and the data have 2"),
        ("nu-svm", X, {}, "does not hold nu"),
    ],
)
def test_a_fit_that_cannot_be_a_solution_is_refused(form, x, options, says):
    with pytest.raises(svmopt.InputError, match=says):
        svmopt.verify(form, x, TWO, LinearSVC().fit(X, TWO), **options)


def test_a_files_function_is_positive_for_its_first_label(tmp_path):
    (path := tmp_path / "model").write_text(MODEL)
    primal = read_linear_model(MODEL, "").primal
    result = svmopt.verify(primal, [[0], [2]], [7, 3], path, params={"C": 1})
    assert result.certified
    assert result.variables["w"] == pytest.approx([-4 / 9])


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("bias -1", "bias 1", "line 4.*whole"),
        ("0.4444444444444444", "0.4 0.4", "line 7.*a finite number"),
        ("L2R_L2LOSS_SVC", "ONECLASS_SVM", "line 1.*Unknown solver_type"),
        ("w\n", "", "cut short"),
    ],
)
def test_a_damaged_file_is_refused_with_its_line(old, new, says):
    with pytest.raises(svmopt.InputError, match=says):
        read_linear_model(MODEL.replace(old, new), "model")


@pytest.mark.skipif(not shutil.which("liblinear-train"), reason="LIBLINEAR is not on the PATH")
@pytest.mark.parametrize(
    ("solver", "y"), [(1, THREE), (3, THREE > 0), (4, THREE), (5, THREE > 1), (13, VALUES)]
)
def test_the_models_of_liblinear_train_are_certified(tmp_path, solver, y):
    data, model = tmp_path / "data", tmp_path / "model"
    dump_svmlight_file(X, y * 1, str(data), zero_based=False)
    options = f"-q -s {solver} -c 0.1 -B 2 -p 0.3 -e 1e-10".split()
    subprocess.run(["liblinear-train", *options, data, model], check=True)
    params = {"C": 0.1, "epsilon": 0.3} if solver == 13 else {"C": 0.1}
    primal = read_linear_model(model.read_text(), "").primal
    assert svmopt.verify(primal, data, model, params=params).certified
