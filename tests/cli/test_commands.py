import subprocess
import sys

import numpy as np
import pytest

import svmopt

TABLE = "u,v,kind\n3,3,cat\n4,3,cat\n1,1,ant\n"


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data.csv").write_text(TABLE)
    return tmp_path / "data.csv"


def test_the_summary_shows_the_certificate(run):
    ran = run("solve", "c-svm", "sklearn:breast_cancer", "--scale")
    assert (ran.code, ran.err) == (0, "")
    for words in (
        "Primal objective",
        "Dual objective",
        "Relative gap",
        "Stationarity",
        "Primal feasibility",
        "Dual feasibility",
        "Complementarity",
        "Margin",
        "on the margin",
        "at the bound",
        "Training error",
        "Certified",
    ):
        assert words in ran.out


def test_list_names_the_catalog_and_the_solvers(run):
    assert "crammer-singer" in run("list").out
    listed = run("list", "--json").json
    assert len(listed["formulations"]) == 34
    assert "clarabel" in listed["solvers"]


@pytest.mark.parametrize("format", ["text", "latex", "markdown"])
def test_a_printed_dual_can_be_saved_and_solved(run, data, tmp_path, format):
    printed = run(
        "derive", "c-svm", "--step", "dual", "--format", format, "--rename", "alpha=lambda"
    )
    (tmp_path / "dual").write_text(printed.out, encoding="utf-8")
    solved = run("solve", tmp_path / "dual", data, "--json").json
    assert solved["variables"]["lambda"] == pytest.approx([0.25, 0, 0.25])


def test_a_saved_model_predicts_in_the_users_labels(run, data, tmp_path):
    assert run("solve", "c-svm", data, "--scale", "--save", tmp_path / "m.npz").code == 0
    (tmp_path / "new.csv").write_text("v,u\n0,0\n5,5\n")
    assert run("predict", tmp_path / "m.npz", tmp_path / "new.csv").out == "ant\ncat\n"
    assert run("predict", tmp_path / "m.npz", data, "--json").json == {
        "predictions": ["cat", "cat", "ant"]
    }


@pytest.mark.parametrize("side", ["primal", "wolfe", "dual"])
def test_an_exported_problem_has_the_same_optimum(run, data, tmp_path, side):
    import cvxpy as cp

    assert run("export", "c-svm", data, "--side", side, "-o", tmp_path / "qp.npz").code == 0
    qp = np.load(tmp_path / "qp.npz")
    x = cp.Variable(len(qp["q"]))
    objective = cp.quad_form(x, cp.psd_wrap(qp["P"])) / 2 + qp["q"] @ x + qp["r"]
    constraints = [qp["G"] @ x <= qp["h"]] + ([qp["A"] @ x == qp["b"]] if len(qp["b"]) else [])
    assert qp["sign"] * cp.Problem(cp.Minimize(objective), constraints).solve(
        cp.CLARABEL
    ) == pytest.approx(0.25, abs=1e-6)
    assert svmopt.to_cvxpy("c-svm", data, side=side).solve(cp.CLARABEL) == pytest.approx(
        0.25, abs=1e-6
    )


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("derive c-svn", "c-svm"),
        ("derive missing.tex", "missing.tex"),
        ("derive c-svm --step duel", "dual"),
        ("solve c-svm missing.csv", "missing.csv"),
        ("solve c-svm sklearn:irs", "iris"),
        ("solve c-svm DATA --solver clarabell", "clarabel"),
        ("solve c-svm DATA --side duel", "dual"),
        ("solve c-svm DATA --kernel gauss", "rbf"),
        ("solve c-svm DATA --gamma 2", "--kernel"),
        ("solve c-svm DATA -p C", "NAME=VALUE"),
        ("solve c-svm DATA -p C=1,5", "1,5"),
        ("solve c-svm DATA -p C=1 -p C=2", "twice"),
        ("solve c-svm DATA -p nu=0.5", "nu"),
        ("solve c-svm DATA --tol -1", "tol"),
        ("solve c-svm DATA --save DATA", "input"),
        ("solve c-svm DATA --save missing/m.npz", "folder"),
        ("export c-svm DATA -o qp.txt", ".mps"),
        ("predict DATA DATA", "not a model"),
    ],
)
def test_bad_input_gets_one_message(run, data, arguments, says):
    ran = run(*(data if word == "DATA" else word for word in arguments.split()))
    assert (ran.code, ran.out) == (2, "")
    assert says in ran.err
    assert ran.err.count("error:") == 1
    assert data.read_text() == TABLE


def test_a_label_cannot_drive_the_terminal(run, tmp_path):
    (tmp_path / "d.csv").write_text("1,a\x1b[2J\n2,b\n3,c\n")
    ran = run("solve", "c-svm", tmp_path / "d.csv", "--save", tmp_path / "m.npz")
    assert (
        "\x1b" not in ran.out + ran.err + run("predict", tmp_path / "m.npz", tmp_path / "d.csv").out
    )
    assert ran.code == 0


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", {"sympy", "numpy", "rich"}),
        ("derive c-svm", {"numpy", "cvxpy", "sklearn", "numba", "matplotlib"}),
    ],
)
def test_light_commands_load_no_heavy_library(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "svmopt", *arguments.split()]
    log = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted
