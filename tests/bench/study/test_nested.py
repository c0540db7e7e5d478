"""Outer folds, against scikit-learn's nested cross-validation."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.datasets import make_classification, make_regression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    ParameterGrid,
    StratifiedKFold,
    cross_validate,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC, SVR

from svmopt import _catalog
from svmopt._bench.study import nested
from svmopt._bench.study.nested import _tie_order, _with_noise
from svmopt._bench.study.reading import read_study
from svmopt._data import as_dataset
from svmopt._pool import CrashError
from svmopt._study.grid import grid

X, Y = make_classification(71, 4, flip_y=0.15, random_state=3)
GRID = 'kernel = "rbf", params = { C = [1, 30] }, gamma = [0.3, 2]'


def saved(path, X, y):
    np.savetxt(path, np.c_[X, y], delimiter=",")
    return f'"{path.name}"'


def searched(model, splitter, seed, scoring):
    name = type(model).__name__.lower()
    return GridSearchCV(
        make_pipeline(MinMaxScaler((-1, 1)), model),
        {f"{name}__C": [1, 30], f"{name}__gamma": [0.3, 2]},
        cv=splitter(2, shuffle=True, random_state=seed),
        scoring=scoring,
    )


@pytest.mark.parametrize(
    ("form", "model", "data", "splitter", "scoring"),
    [
        ("c-svm", SVC(tol=1e-9), (X, Y), StratifiedKFold, "accuracy"),
        (
            "eps-svr",
            SVR(tol=1e-9),
            make_regression(41, 2, noise=9, random_state=0),
            KFold,
            "neg_mean_squared_error",
        ),
    ],
)
def test_scores_and_choices_are_scikit_learns(rows, tmp_path, form, model, data, splitter, scoring):
    method = f'{{ formulation = "{form}", {GRID} }}'
    file = saved(tmp_path / "d.csv", *data)
    ours = rows(data=file, methods=method, scale="true", seed=5, repeats=2)
    for repeat, seed in enumerate((5, 6)):
        outer = splitter(2, shuffle=True, random_state=seed)
        search = searched(model, splitter, seed, scoring)
        theirs = cross_validate(search, *data, cv=outer, scoring=scoring, return_estimator=True)
        own = [row for row in ours if row.repeat == repeat]
        for row, score, fitted in zip(own, theirs["test_score"], theirs["estimator"], strict=True):
            assert row.certified
            assert [row.settings["C"], row.settings["gamma"]] == list(fitted.best_params_.values())
            assert [*row.scores.values()] == pytest.approx([abs(score)], rel=1e-5)
            assert row.inner_score == pytest.approx(abs(fitted.best_score_), rel=1e-5)


def test_a_tie_goes_to_the_setting_that_scikit_learn_tries_first():
    lists = {"C": [10, 1], "epsilon": [0.1, 0.2], "gamma": [3, 2]}
    params = {name: lists[name] for name in ("epsilon", "C")}
    settings = grid(_catalog.load("eps-svr"), params, "rbf", {"gamma": lists["gamma"]})
    ordered = sorted(zip(_tie_order(settings), settings, strict=True))
    assert [{name: s.values[name] for name in lists} for _, s in ordered] == [*ParameterGrid(lists)]


def test_a_fixed_test_file_is_scored_by_each_metric(rows, tmp_path):
    files = saved(tmp_path / "a.csv", X[:40], Y[:40]), saved(tmp_path / "b.csv", X[40:], Y[40:])
    (row,) = rows(
        data="{{ source = {}, test = {}, scale = true }}".format(*files),
        methods=f'{{ formulation = "c-svm", {GRID} }}',
        metric='["auc", "accuracy"]',
    )
    search = searched(SVC(tol=1e-9), StratifiedKFold, 0, "roc_auc").fit(X[:40], Y[:40])
    assert (row.training_rows, row.test_rows) == (40, 31)
    assert row.scores == pytest.approx(
        {
            "auc": roc_auc_score(Y[40:], search.decision_function(X[40:])),
            "accuracy": np.mean(search.predict(X[40:]) == Y[40:]),
        }
    )


def test_held_out_rows_change_nothing_but_the_score(rows, tmp_path):
    method = (
        '{ formulation = "c-svm", kernel = "rbf", params.C = [1, 9], class_weight = "balanced" }'
    )
    _, held = next(StratifiedKFold(2, shuffle=True, random_state=0).split(X, Y))
    moved = X.copy()
    moved[held] = 50 - 9 * moved[held]
    plain, other = (
        rows(data=saved(tmp_path / "d.csv", features, Y), methods=method, scale="true")[0]
        for features in (X, moved)
    )
    assert plain.scores != other.scores
    untimed = {"scores": {}, "seconds": 0, "search_seconds": 0}
    assert replace(plain, **untimed) == replace(other, **untimed)


def test_noise_flips_its_share_of_training_labels_alike_for_all_methods(study):
    jobs = read_study(study(methods='["c-svm", "l2-svm"]', label_noise=0.25)).jobs()
    labels = np.resize(["a", "b", "c"], 71)
    first, second, next_fold = (
        _with_noise(as_dataset(X, labels), np.arange(40), job).targets for job in jobs[:3]
    )
    assert ((first != labels)[:40].sum(), (first != labels)[40:].sum()) == (10, 0)
    assert list(first) == list(second) != list(next_fold)


def test_held_out_labels_stay_clean(rows):
    found = rows(data='"toy:blobs"', label_noise="[0, 1]")
    assert [round(row.scores["accuracy"]) for row in found] == [1, 1, 0, 0]


def test_a_setting_without_a_solution_is_left_out(rows, tmp_path):
    data = saved(tmp_path / "d.csv", X, np.arange(71) % 5 == 0)
    method = '{ formulation = "nu-svm", kernel = "rbf", params.nu = [0.2, 0.9] }'
    row, none = rows(data=data, methods=f'[{method}, "hard-margin"]')[:2]
    assert (row.certified, row.settings["nu"]) == (True, 0.2)
    assert "left out 1 of 2" in row.note
    assert (none.status, none.certified, none.scores) == ("infeasible", False, {})


@pytest.mark.parametrize(("deaths", "status"), [(1, "optimal"), (2, "crashed")])
def test_a_fold_is_crashed_only_if_a_new_process_dies_of_it_too(study, monkeypatch, deaths, status):
    fates = iter([True] * deaths + [False])

    def call(function, *arguments):
        if next(fates):
            raise CrashError("Killed")
        return function(*arguments)

    monkeypatch.setattr(nested, "SolverProcess", lambda threads: SimpleNamespace(call=call))
    plan, runner = read_study(study()), nested.FoldRunner(1)
    job = plan.jobs()[0]
    row = runner.measure(job, plan.samples[job.samples], runner.versions(job.entrant))
    assert row.status == status


def test_a_fit_that_is_not_certified_chooses_nothing(rows):
    row = rows(
        methods='{ formulation = "c-svm", params.C = [1, 2], solver = "native" }', tol=1e-16
    )[0]
    assert (row.certified, "The search left out" in row.note) == (False, True)


def test_bound_data_follow_their_rows_and_go_to_the_methods_that_take_them(rows, tmp_path):
    fuzzy = "min w'w/2 + C Σ s_i ξ_i s.t. y_i (w'x_i + b) >= 1 - ξ_i, ξ_i >= 0"
    (tmp_path / "fuzzy.txt").write_text(fuzzy, encoding="utf-8")
    file = saved(tmp_path / "d.csv", np.c_[X, np.where(Y, 1, 1e-3)], Y)
    methods = '[{ formulation = "fuzzy.txt", params.C = [1, 2] }, "c-svm"]'
    found = rows(
        data=f"{{ source = {file}, bind.s = 4 }}", methods=methods, metric='"balanced_accuracy"'
    )
    assert [row.method for row in found[:2]] == ["fuzzy", "c-svm"]
    assert found[0].scores["balanced_accuracy"] == 0.5 < found[1].scores["balanced_accuracy"]
