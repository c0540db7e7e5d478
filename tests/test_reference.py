"""A user's program that uses every name in docs/reference.md. Add to it, and never change it."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import svmopt
from svmopt.sklearn import SVMClassifier, SVMOutlierDetector, SVMRegressor

REFERENCE = Path(__file__).parents[1] / "docs" / "reference.md"
X = np.array([[0, 0], [1, 0], [0, 1], [2, 1], [3, 3], [2, 3], [3, 2], [1, 2]], dtype=float)
Y = np.array([-1, -1, -1, -1, 1, 1, 1, 1])
THREE = np.array([0, 0, 0, 1, 2, 2, 1, 2])
FUZZY = "min w'w/2 + C Σ s_i ξ_i s.t. y_i (w'x_i + b) >= 1 - ξ_i, ξ_i >= 0"
SUITE = """
formulations = ["c-svm"]
data = ["toy:moons"]
solvers = ["clarabel"]
sides = ["primal"]
tolerances = [1e-3]
repeats = 1
"""
FIELDS = {
    *("status", "certified", "solver", "side", "tol", "primal_objective", "dual_objective"),
    *("relative_gap", "residuals", "failures", "variables", "multipliers", "support"),
    *("intervals", "margin", "training", "test", "warnings", "seconds"),
    *("formulation", "parameters", "kernel", "data"),
}


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"{a},{b},{1 + i % 2},{y}" for i, ((a, b), y) in enumerate(zip(X, Y, strict=True))]
    Path("t.csv").write_text("\n".join(["a,b,s,y", *rows, "1,,1,1"]))
    Path("plain.csv").write_text("\n".join(rows))
    return "t.csv"


def test_the_program_has_every_name():
    tables = "\n".join(re.findall(r"^\|.*", REFERENCE.read_text(encoding="utf-8"), re.MULTILINE))
    spans = " ".join(re.findall(r"`([^`]+)`", tables))
    names = set(re.findall(r"--[a-z0-9-]+|\b[A-Za-z][a-z_0-9]+[A-Za-z]*\b", spans))
    program = Path(__file__).read_text(encoding="utf-8")
    assert {name for name in names if name not in program} == set()


def test_the_result_and_its_model(tmp_path):
    kernel = svmopt.Kernel("poly", gamma=0.5, degree=2, coef0=1)
    assert (kernel.name, kernel.gamma, kernel.degree, kernel.coef0) == ("poly", 0.5, 2, 1)
    assert svmopt.Kernel("rbf", width=1).gamma == 0.5
    result = svmopt.solve(
        "c-svm",
        X,
        Y,
        params={"C": 10},
        kernel=kernel,
        scale=True,
        sample_weight=np.ones(8),
        class_weight="balanced",
        solver="auto",
        side="both",
        tol=1e-7,
        polish=True,
        time_limit=300,
        test=(X, Y),
        bounds=True,
    )
    assert isinstance(result, svmopt.Result)
    document = result.to_json()
    assert document.keys() >= FIELDS | {"classes", "bounds"}
    assert all(hasattr(result, name) for name in document)
    assert (result.status, result.certified, result.tol) == ("optimal", True, 1e-7)
    assert result.residuals.keys() == {
        "stationarity",
        "primal_feasibility",
        "dual_feasibility",
        "complementarity",
    }
    assert result.seconds.keys() == {"build", "solve", "certify"}
    assert result.support.keys() == {"margin", "bound"}
    assert (set(result.variables), set(result.multipliers)) == ({"b", "xi"}, {"alpha", "mu"})
    assert result.training == result.test == {"accuracy": 1}
    assert list(np.sign(result.decision_function(X))) == list(result.predict(X)) == list(Y)
    assert result.plot(panel="multipliers").axes
    result.save(path := tmp_path / "model", format="npz")
    assert svmopt.load(path).primal_objective == result.primal_objective
    assert list(svmopt.predict(path, X)) == list(Y)


def test_the_fields_that_appear_where_they_apply():
    assert len(svmopt.solve("c-svm", X, THREE, multiclass="ovr").subproblems) == 3
    assert svmopt.solve("eps-svr", X, X[:, 0], polish=False).training.keys() >= {"mse", "r2"}
    assert "pairs" in svmopt.solve("rank-svm", X, X[:, 0]).training
    assert "mae" in svmopt.solve("ordinal-svm", X, THREE).training
    assert "pinball" in svmopt.solve("quantile-svr", X, X[:, 0]).training
    band = r"\begin{cases} 1 & w^T x > 9 \\ -1 & w^T x < -9 \\ 0 & \text{otherwise} \end{cases}"
    rejecting = f"% decision: f(x) = {band}\nmin_w ||w||^2 + sum_i max(0, 1 - y_i w^T x_i)"
    assert svmopt.solve(rejecting, X, Y).training["rejected"] == 1
    assert "outliers" in svmopt.solve("one-class", X).training
    overlapping = svmopt.solve("hard-margin", [[0], [1], [2]], [1, -1, 1])
    assert overlapping.status == "infeasible"
    assert overlapping.witness.keys() == {"ray", "rows", "weights", "point"}
    assert svmopt.solve("nu-svm", X[1:], Y[1:], params={"nu": 1}).status == "unbounded"
    exact = svmopt.solve("hard-margin", [[0], [3]], [-1, 1], exact=True).exact
    assert exact.keys() == {"primal_objective", "variables", "multipliers"}
    assert exact["primal_objective"] == "2/9"
    low, high = svmopt.solve("c-svm", [[0], [1]], [-1, 1], params={"C": 0.1}).intervals["b"]
    assert low < high
    assert '"primal_objective": null' in json.dumps(overlapping.to_json())
    costs = FUZZY.replace("C Σ s_i ξ_i", "C_+ Σ_{y_i = 1} ξ_i + C_- Σ_{y_i = -1} ξ_i")
    assert svmopt.solve(costs, X, Y, params={"C_+": 1, "C_-": 2}).certified
    audited = svmopt.verify("c-svm", X, Y, solution={"variables": {"w": [1, 1], "b": 0}})
    assert (audited.status, bool(audited.failures)) == ("inaccurate", True)
    assert "xi" in audited.completed
    assert audited.status not in ("time_limit", "failed")


def test_the_enclosure_and_the_code_of_an_error():
    result = svmopt.solve("hard-margin", [[0], [2]], [-1, 1])
    low, high = result.to_json()["enclosure"]
    assert result.proved
    assert low <= 0.5 <= high
    with pytest.raises(svmopt.InputError) as raised:
        svmopt.solve("c-smv", X, Y)
    assert raised.value.code == "unknown_name"


def test_unlabelled_rows_and_a_list_of_kernels(run, tmp_path):
    np.savetxt(rows := tmp_path / "rows.csv", X[:2], delimiter=",")
    np.savetxt(graph := tmp_path / "graph.csv", np.eye(10), delimiter=",")
    np.savetxt(data := tmp_path / "data.csv", np.c_[X, Y], delimiter=",")
    options = ["--unlabelled", rows, "--bind", f"L={graph}", "--kernels", "rbf:0.5", "--json"]
    same = svmopt.solve(
        "lap-svm", X, Y, unlabelled=X[:2], bind={"L": np.eye(10)}, kernels="rbf:0.5"
    )
    assert len(same.variables["alpha"]) == 10
    optimum = run("solve", "lap-svm", data, *options).json["primal_objective"]
    assert optimum == pytest.approx(same.primal_objective)


def test_assign(run, tmp_path):
    (exercise := tmp_path / "exercise.toml").write_text('against = "c-svm"')
    (students := tmp_path / "class.txt").write_text("s01")
    printed = run("assign", exercise, "--students", students, "-o", tmp_path, "--json").json
    assert printed == svmopt.assign(exercise, ["s01"], tmp_path).to_json()


def test_files_in_python(table):
    read = {"target": "y", "features": ["a", "b"], "header": True, "drop_missing": True}
    assert svmopt.solve(FUZZY, table, params={"C": 1}, bind={"s": "s"}, **read).certified
    with pytest.raises(svmopt.InputError) as raised:
        svmopt.solve("c-svm", table)
    assert isinstance(raised.value, ValueError)
    assert str(svmopt.InputError("One of the user's own.")) == "One of the user's own."


@pytest.mark.parametrize("kernel", ["linear", "rbf", "laplacian", "precomputed"])
def test_kernels_by_name(kernel):
    assert svmopt.solve("c-svm", X @ X.T, Y, kernel=kernel).certified
    assert svmopt.Kernel("sigmoid").name == "sigmoid"


def test_the_other_functions(tmp_path):
    assert svmopt.list().keys() == {"formulations", "solvers"}
    assert "list" not in svmopt.__all__
    steps = svmopt.derive("c-svm", notation="matrix", rename={"alpha": "lambda"})
    assert r"\lambda" in steps.dual.latex()
    problem = svmopt.to_cvxpy("c-svm", X, Y, side="wolfe")
    assert type(problem).__module__.startswith("cvxpy")  # a cvxpy.Problem
    assert problem.solve() == pytest.approx(svmopt.solve("c-svm", X, Y).dual_objective, rel=1e-4)
    for name in ("qp.npz", "qp.mps", "qp.cbf"):
        svmopt.export("c-svm", X, Y, output=tmp_path / name, side="primal")
        assert (tmp_path / name).stat().st_size
    assert svmopt.compare("nu-svm", "c-svm", data="toy:moons", match="C").match.equivalent
    assert svmopt.sweep("c-svm", "sklearn:iris", params={"C": [1]}).best.settings["C"] == 1
    assert svmopt.check(steps.latex(), against="c-svm").verdict == "correct"
    assert "dual" in svmopt.template("c-svm")
    (tmp_path / "suite.toml").write_text(SUITE)
    assert svmopt.bench(tmp_path / "suite.toml", export=tmp_path / "problems").instances


def test_study(tmp_path):
    stored = Path(__file__).parent / "bench" / "study" / "stored" / "format-1"
    result = svmopt.study(output=shutil.copytree(stored, tmp_path / "out"), report_only=True)
    assert result.to_json().keys() >= {"metric", "rows", "cells", "rankings", "certified"}


def test_further_scores(run):
    names = ["auc", "f1", "balanced_accuracy"]
    printed = run("solve", "c-svm", "toy:moons", "--metric", ",".join(names), "--json").json
    assert printed["training"] == svmopt.solve("c-svm", "toy:moons", metric=names).training


def test_the_estimators():
    assert SVMClassifier().fit(X, Y).certificate_.certified
    assert SVMRegressor().fit(X, X[:, 0]).predict(X).shape == (8,)
    assert set(SVMOutlierDetector().fit(X).predict(X)) == {-1, 1}


def test_the_commands(run, table):
    Path("fuzzy.txt").write_text(FUZZY, encoding="utf-8")
    Path("suite.toml").write_text(SUITE)
    Path("answer.tex").write_text(run("derive", "c-svm", "--format", "latex").out)
    data = f"{table} --target y --features a,b --header --drop-missing"
    for command in [
        "list",
        f"solve fuzzy.txt {data} -p C=1 --bind s=s --solver native --side dual --tol 1e-7",
        f"solve c-svm {data} --kernel poly --gamma 1 --degree 2 --coef0 1 --scale --weights s",
        f"solve c-svm {data} --kernel rbf --width 1 --class-weight balanced --multiclass ovo",
        f"solve c-svm {data} --exact --time-limit 300 --bounds --plot p.png --panel loss",
        "solve c-svm plain.csv --no-header --no-polish --test plain.csv --save m.npz",
        "solve c-svm plain.csv --save m.model --save-format libsvm",
        "predict m.npz plain.csv",
        "verify c-svm plain.csv m.npz",
        "export c-svm plain.csv -o qp.npz",
        "compare c-svm l2-svm",
        "sweep c-svm toy:moons -p C=1,2",
        "check answer.tex --against c-svm",
        "template c-svm",
        "bench suite.toml -o results",
    ]:
        assert run(*command.split()).code == 0, command
    assert json.loads(run("solve", "c-svm", "plain.csv", "--json").out).keys() >= FIELDS
    assert run("solve", "hard-margin", "toy:moons").code == 1
    assert run("solve", "c-svm", "missing.csv").code == 2


def test_categories_sheets_and_the_index_base(run, tmp_path):
    files = Path(__file__).parent / "data" / "files"
    assert run("solve", "c-svm", files / "sites.csv", "--one-hot").code == 0
    assert svmopt.solve("c-svm", files / "sites.csv", one_hot=True).certified
    assert run("solve", "c-svm", files / "sheets.xlsx", "--sheet", "second").code == 0
    model = svmopt.solve("c-svm", files / "sheets.xlsx", sheet="second")
    assert len(svmopt.predict(model, files / "sheets.xlsx", sheet="second")) == 4
    (rows := tmp_path / "rows").write_text("1 1:1\n-1 1:-1\n")
    assert len(run("solve", "c-svm", rows, "--index-base", 0, "--json").json["variables"]["w"]) == 2
    assert len(svmopt.solve("c-svm", rows, index_base=0).variables["w"]) == 2
    assert re.fullmatch(r"svmopt \d+\.\d+\S*\n", run("--version").out)


def test_the_workbench(run):
    assert "--class" in run("serve", "--help").out
    with pytest.raises(svmopt.InputError, match="against"):
        svmopt.serve(port=0, host="127.0.0.1", browser=False, class_="answers")
