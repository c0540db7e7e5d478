"""Model files, against LIBSVM's own trainer and predictor."""

import shutil
import subprocess

import numpy as np
import pytest

import svmopt

pytestmark = pytest.mark.skipif(not shutil.which("svm-train"), reason="needs LIBSVM's programs")

RNG = np.random.default_rng(1)
X, NEW = RNG.normal(size=(2, 60, 4)) + 1.5
REAL = X @ [1, -1, 0.5, -0.5] + RNG.normal(size=60) / 2
TWO = np.where(REAL > 0, 7, 2)
FOUR = np.array([5, -1, 3, 9])[np.digitize(REAL, [-1, 0, 1.5])]
TOL = 1e-5

PROBLEMS = [
    ("c-svm", "-s 0 -c 2", {"C": 2}, TWO),
    ("c-svm", "-s 0 -c 2", {"C": 2}, -TWO),
    ("c-svm", "-s 0 -c 2", {"C": 2}, FOUR),
    ("nu-svm", "-s 1 -n 0.6", {"nu": 0.6}, TWO),
    ("nu-svm", "-s 1 -n 0.8", {"nu": 0.8}, np.argsort(np.argsort(REAL)) // 20),
    ("one-class", "-s 2 -n 0.3", {"nu": 0.3}, None),
    ("eps-svr", "-s 3 -c 2 -p 0.3", {"C": 2, "epsilon": 0.3}, REAL),
    ("nu-svr", "-s 4 -c 2 -n 0.4", {"C": 120, "nu": 0.4}, REAL),
]


def written(path, features, y=None, first=1):
    labels = np.ones(len(features)) if y is None else y
    rows = (" ".join(f"{k}:{v:.17g}" for k, v in enumerate(row, first)) for row in features)
    path.write_text("".join(f"{a:.17g} {row}\n" for a, row in zip(labels, rows, strict=True)))
    return path


def trained(path, features, y, options, first=1):
    data = written(path.with_name("train"), features, y, first)
    subprocess.run(["svm-train", "-q", "-e", "1e-9", *options.split(), data, path], check=True)
    return path


def predicted(path, features, first=1):
    data, out = written(path.with_name("new"), features, first=first), path.with_name("out")
    subprocess.run(["svm-predict", "-q", data, path, out], check=True)
    return np.loadtxt(out).tolist()


def is_tied(result):
    """A tied vote goes to the class that svm-train met first, and with us to the least."""
    if not result.subproblems:
        return np.zeros(len(NEW), bool)
    pairs = np.array([part.classes for part in result.subproblems])
    winners = np.where(result.decision_function(NEW) > 0, pairs[:, 1], pairs[:, 0])
    votes = np.sort([(winners == label).sum(axis=1) for label in result.classes], axis=0)
    return votes[-1] == votes[-2]


@pytest.mark.parametrize("kernel", ["-t 0", "-t 2 -g 0.3"])
@pytest.mark.parametrize(("form", "options", "params", "y"), PROBLEMS)
def test_libsvm_s_model_is_certified(form, options, params, y, kernel, tmp_path):
    path = trained(tmp_path / "model", X, y, f"{options} {kernel}")
    result = svmopt.verify(form, X, y, path, params=params, tol=TOL)
    assert result.certified
    new = NEW[~is_tied(result)]
    assert len(new) > 50
    assert result.predict(new) == pytest.approx(predicted(path, new), abs=1e-5)


@pytest.mark.parametrize("kernel", ["linear", svmopt.Kernel("poly", 0.3, 2, 1)])
@pytest.mark.parametrize(("form", "options", "params", "y"), PROBLEMS)
def test_libsvm_predicts_as_we_do_from_our_model(form, options, params, y, kernel, tmp_path):
    solved = svmopt.solve(form, X, y, params=params, kernel=kernel)
    solved.save(tmp_path / "model.npz")
    svmopt.load(tmp_path / "model.npz").save(path := tmp_path / "model", format="libsvm")
    assert predicted(path, NEW) == pytest.approx(solved.predict(NEW), abs=1e-12)
    assert svmopt.verify(form, X, y, path, params=params).certified


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("nu", [0.1, 0.5, 1])
def test_libsvm_counts_the_boundary_of_our_one_class_model_as_inside(nu, kernel, tmp_path):
    solved = svmopt.solve("one-class", X, params={"nu": nu}, kernel=kernel)
    solved.save(path := tmp_path / "model", format="libsvm")
    assert predicted(path, X) == solved.predict(X).tolist()
    assert svmopt.verify("one-class", X, None, path, params={"nu": nu}).certified


def test_libsvm_decides_a_score_of_zero_among_three_classes_as_we_do(tmp_path):
    solved = svmopt.solve("c-svm", [[-1], [1], [3]], [1, 2, 3], params={"C": 10})
    solved.save(path := tmp_path / "model", format="libsvm")
    assert predicted(path, [[0], [2]]) == solved.predict([[0], [2]]).tolist() == [1, 2]


def test_a_model_without_a_finite_rho_is_refused_with_its_cause(tmp_path):
    path = trained(tmp_path / "model", X, None, "-s 2 -n 1")
    with pytest.raises(svmopt.InputError, match="no finite rho"):
        svmopt.verify("one-class", X, None, path, params={"nu": 1})


def test_a_precomputed_kernel_goes_both_ways(tmp_path):
    gram, numbers = (X @ X.T / 4 + 1) ** 2, np.arange(1, 61)[:, None]
    path = trained(tmp_path / "model", np.hstack([numbers, gram]), FOUR, "-t 4", first=0)
    result = svmopt.verify("c-svm", gram, FOUR, path, params={"C": 1}, tol=TOL)
    assert result.certified
    result.save(path, format="libsvm")
    new = (NEW @ X.T / 4 + 1) ** 2
    assert predicted(path, np.hstack([numbers, new]), first=0) == result.predict(new).tolist()


@pytest.mark.parametrize("problem", [PROBLEMS[2], PROBLEMS[6]])
def test_equal_rows_with_equal_or_other_targets_get_their_own_coefficients(problem, tmp_path):
    form, options, params, y = problem
    features = np.round(X[:, :2]) / 3
    path = trained(tmp_path / "model", features, y, options)
    assert svmopt.verify(form, features, y, path, params=params, tol=TOL).certified


def test_equal_rows_with_other_targets_and_weights_get_their_own_coefficients(tmp_path):
    features, options = np.round(X[:, :1]), {"sample_weight": np.arange(60) % 3 + 1}
    options["params"] = {"C": 0.1, "epsilon": 0.1}
    solved = svmopt.solve("eps-svr", features, REAL, kernel="rbf", **options)
    solved.save(path := tmp_path / "model", format="libsvm")
    assert svmopt.verify("eps-svr", features, REAL, path, **options).certified


def test_parameters_are_asked_for_and_a_wrong_one_is_noticed(tmp_path):
    path = trained(tmp_path / "model", X, TWO, "-c 2")
    with pytest.raises(svmopt.InputError, match="does not hold C"):
        svmopt.verify("c-svm", X, TWO, path)
    result = svmopt.verify("c-svm", X, TWO, path, params={"C": 1})
    assert not result.certified
    assert "pile up at 2" in result.warnings[0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\nSV\n", "\n", "SV is missing"),
        ("c_svc", "c_svm", "line 1: Unknown svm_type"),
        ("gamma", "gama", "no gamma line"),
        ("rho ", "rho 1 ", "line 6: Expected a finite number"),
        ("total_sv ", "total_sv 1", "Is the model whole"),
        ("nr_sv ", "nr_sv 1", "do not add up"),
        (" 2:", " 1:", "line 10, column 15: .* repeats an index"),
        (" 4:", " 5:", "a feature that is not among their 4"),
        ("label ", "label 1", "not a class of the training data"),
    ],
)
def test_a_damaged_model_is_refused_with_its_cause(old, new, message, tmp_path):
    path = trained(tmp_path / "model", X, TWO, "")
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(svmopt.InputError, match=message):
        svmopt.verify("c-svm", X, TWO, path, params={"C": 1})


@pytest.mark.parametrize(
    ("form", "y", "options", "message"),
    [
        ("c-svm", FOUR, {"multiclass": "ovr"}, "in pairs"),
        ("c-svm", TWO, {"kernel": "laplacian"}, "no laplacian kernel"),
        ("c-svm", TWO / 2, {}, "3.5 is none"),
        ("c-svm", np.where(REAL > 0, "a", "b"), {}, "'a' is none"),
        ("l2-svm", TWO, {}, "declares none"),
        ("nu-svm", TWO, {"params": {"nu": 0.01}}, "trivial"),
    ],
)
def test_what_the_format_cannot_hold_leaves_the_file_alone(form, y, options, message, tmp_path):
    (path := tmp_path / "model").write_text("before")
    with pytest.raises(svmopt.InputError, match=message):
        svmopt.solve(form, X, y, **options).save(path, format="libsvm")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["before"]


def test_svm_scale_and_svm_predict_give_our_predictions(tmp_path):
    train, new = (np.column_stack([part * [1, 50, 1, 1e3], np.full(60, 2)]) for part in (X, NEW))
    solved = svmopt.solve("c-svm", train, FOUR, kernel="rbf", scale=True)
    solved.save(tmp_path / "model", format="libsvm")
    written(tmp_path / "new", new)
    with (tmp_path / "scaled").open("w") as scaled:
        command = ["svm-scale", "-r", "model.range", "new"]
        subprocess.run(command, cwd=tmp_path, stdout=scaled, check=True)
    subprocess.run(["svm-predict", "-q", "scaled", "model", "out"], cwd=tmp_path, check=True)
    assert np.loadtxt(tmp_path / "out").tolist() == solved.predict(new).tolist()
