from pathlib import Path

import numpy as np
import pytest

from svmopt import InputError
from svmopt._bench.generators import gaussians
from svmopt._bench.suite import BUILT_IN, read_suite


def columns(file, *names):
    return [tuple(p.columns[name] for name in names) for p in read_suite(file).grid.problems]


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"tolerance": "[1e-3]"}, "Unknown key 'tolerance'. Did you mean tolerances?"),
        ({"formulations": None}, "The key formulations is missing"),
        ({"formulations": "[]"}, "formulations: The list is empty"),
        ({"formulations": '["c-svm", "nusvm"]'}, "formulations[1]: Unknown formulation 'nusvm'"),
        ({"formulations": '["mine.tex"]'}, "mine.tex: There is no such file"),
        ({"data": None}, "formulations[0]: It has no data"),
        ({"data": '["points.csv", "point.csv"]'}, "data[1]: "),
        ({"data": "[{ scale = true }]"}, "data[0]: The key source is missing"),
        ({"data": '[{ source = "points.csv", scale = 1 }]'}, "data[0].scale: This must be true"),
        ({"data": '[{ source = "points.csv", classes = [1, 5] }]'}, "data[0].classes: 5 is not"),
        ({"data": '["points.csv", { source = "points.csv" }]'}, "data[1]: points.csv is there"),
        ({"data": '[{ generator = "gaussians", n = 9 }]'}, "data[0]: The key d is missing"),
        ({"data": '{ generator = "gaussians", n = [9, 1], d = 2 }'}, "data.n[1]: This must be"),
        ({"data": '{ generator = "gaussians", n = 99999, d = 99999 }'}, "data: n × d may be"),
        ({"data": '["points.csv", { generator = "regression", n = 9, d = 2 }]'}, "data[1]: c-svm"),
        ({"params": "{ nu = 0.5 }"}, "params.nu: Unknown parameter 'nu'"),
        ({"params": "{ C = [1, -1] }"}, "params.C[1]: This must be a number"),
        ({"params": "{ C = [1, 1.0] }"}, "params.C[1]: 1 is there already"),
        ({"kernels": '["rbff"]'}, "kernels[0]: Unknown kernel"),
        ({"kernels": '[{ name = "rbf", gamma = 0 }]'}, "kernels[0]: gamma must be"),
        ({"kernels": '["linear", "precomputed"]'}, "kernels[1]: c-svm on points.csv"),
        ({"kernels": '[{ name = "rbf", degree = 2 }]'}, "kernels[0].degree: The rbf kernel has no"),
        ({"kernels": '[{ name = "rbf", gamma = true }]'}, "kernels[0].gamma: This must be"),
        ({"kernels": '[{ name = "rbf", gamma = [1, 1.0] }]'}, "rbf gamma=1 is there already"),
        ({"data": '[{ source = "points.csv", classes = 1 }]'}, "formulations[0] with data[0]: "),
        ({"data": '{ generator = "gaussians", n = 2, d = 1, classes = 3 }'}, "data.classes: "),
        ({"solvers": '["clarable"]'}, "solvers[0]: Unknown solver 'clarable'"),
        ({"solvers": '["scs", "SCS"]'}, "solvers[1]: scs is there already"),
        ({"solvers": '[{ name = "a", function = "a.py" }]'}, "solvers[0].function: Write a file"),
        ({"solvers": '[{ name = "a", function = "a.py:f" }]'}, "a.py cannot be read"),
        ({"sides": '["both"]'}, "sides[0]: Unknown side 'both'"),
        ({"tolerances": '["1e-3"]'}, "tolerances[0]: This must be a number"),
        ({"tolerances": "[nan]"}, "tolerances[0]: This must be a number"),
        ({"data": '{ source = "points.csv", sclae = true }'}, "data: Unknown key 'sclae'. Did you"),
        ({"data": '{ generator = "gaussians", n = 9, d = 1, noise = 1 }'}, "data.noise: The gaus"),
        ({"params": "1"}, "params: This must be a table"),
        ({"formulations": "1"}, "formulations: This must be text"),
        ({"key": "1"}, "Unknown key 'key'"),
        ({"time_limit": "0"}, "time_limit: This must be a number"),
        ({"repeats": "true"}, "repeats: This must be a whole number"),
    ],
)
def test_a_wrong_suite_is_refused_with_its_key(suite, keys, says):
    with pytest.raises(InputError) as refusal:
        read_suite(suite(**keys))
    assert "suite.toml: " in str(refusal.value)
    assert says in str(refusal.value)


@pytest.mark.parametrize(
    ("data", "says"),
    [("1 2", "1 2"), (r'"C:\data.csv"', "single quotes"), ("\xa0'points.csv'", "U+00A0")],
)
def test_a_slip_in_the_toml_is_shown_on_its_line(suite, data, says):
    with pytest.raises(InputError, match=r"suite.toml, line 2, .* not TOML") as refusal:
        read_suite(suite(data=data))
    assert says in str(refusal.value)


def test_a_suite_too_large_is_refused_before_its_data_are_made(suite):
    seeds = list(range(1000))
    data = f'{{ generator = "gaussians", n = 10000, d = 10000, seed = {seeds} }}'
    with pytest.raises(InputError, match="1,000,000 solves"):
        read_suite(suite(data=data, params=f"{{ C = {seeds} }}"))


@pytest.mark.parametrize(
    "keys",
    [
        {"data": '{ generator = "gaussians", n = MANY, d = MANY, seed = MANY }'},
        {"data": '{ generator = "gaussians", n = 10000, d = 10000, seed = MANY }'},
        {"data": '{ generator = "gaussians", n = 20000, d = 2, classes = 1000 }'},
        {"kernels": '{ name = "poly", gamma = MANY, degree = MANY, coef0 = MANY }'},
        {"formulations": '"eps-svr"', "params": "{ C = MANY, epsilon = MANY }"},
    ],
)
def test_no_list_is_crossed_before_its_size_is_known(suite, keys):
    many = str(list(range(2, 1002)))
    with pytest.raises(InputError) as refusal:
        read_suite(suite(**{key: text.replace("MANY", many) for key, text in keys.items()}))
    assert refusal.value.code == "too_large"


def test_each_formulation_takes_the_parameters_that_it_has(suite):
    forms = '["c-svm", "nu-svm", { source = "svdd", params = { C = 0.5 } }]'
    file = suite(formulations=forms, params="{ C = [1, 10], nu = 0.25 }")
    assert columns(file, "formulation", "params") == [
        ("c-svm", "C=1"),
        ("c-svm", "C=10"),
        ("nu-svm", "nu=0.25"),
        ("svdd", "C=0.5"),
    ]


def test_a_combination_that_is_no_problem_is_left_out_and_named(suite):
    file = suite(formulations='["c-svm", "l1-svm"]', kernels='["linear", "rbf"]')
    assert ("l1-svm", "rbf") not in columns(file, "formulation", "kernel")
    (reason,) = read_suite(file).grid.left_out
    assert reason.startswith("l1-svm on points.csv, rbf kernel: This formulation cannot take")


def test_a_binary_formulation_has_a_problem_for_each_pair_of_classes(suite):
    data = '{ generator = "gaussians", n = 30, d = 2, classes = 3 }'
    file = suite(formulations='["c-svm", "crammer-singer"]', data=data)
    pairs = [("0 against 1", 20), ("0 against 2", 20), ("1 against 2", 20)]
    assert columns(file, "classes", "n") == [*pairs, ("", 30)]


def test_a_generator_covers_its_sizes_and_repeats_with_its_seed(suite):
    file = suite(data='{ generator = "gaussians", n = [4, 8], d = [2, 3] }')
    assert columns(file, "n", "d") == [(4, 2), (4, 3), (8, 2), (8, 3)]
    assert read_suite(file).grid.problems == read_suite(file).grid.problems
    X, y = gaussians(20_000, 3, seed=1, separation=2.5)
    assert np.linalg.norm(X[y == 1].mean(0) - X[y == 0].mean(0)) == pytest.approx(2.5, abs=0.05)


def test_a_kernels_label_keeps_the_order_of_the_file(suite):
    file = suite(kernels='{ name = "poly", degree = 2.0, gamma = ["scale", 0.5] }')
    assert columns(file, "kernel") == [("poly degree=2 gamma=scale",), ("poly degree=2 gamma=0.5",)]


def test_a_value_that_every_formulation_replaces_is_not_read(suite):
    own = '{ source = "c-svm", data = "points.csv", kernels = "rbf", params = { C = 2 } }'
    file = suite(formulations=own, data="[]", kernels="[]", params="{ C = [] }")
    assert columns(file, "kernel", "params") == [("rbf", "C=2")]


def test_an_error_keeps_its_code_at_its_key(suite):
    with pytest.raises(InputError) as refusal:
        read_suite(suite(solvers='"clarable"'))
    assert refusal.value.code == "unknown_name"


def test_a_suite_saved_on_windows_is_the_same_suite(suite):
    file = suite()
    before = read_suite(file).jobs()
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert read_suite(file).jobs() == before


@pytest.mark.parametrize(
    "file", [BUILT_IN, Path(__file__).parents[2] / "examples/bench/suite.toml"]
)
def test_the_suites_that_we_ship_are_right(file):
    read = read_suite(file)
    assert {"clarabel", "libsvm"} < {entrant.name for entrant, _ in read.entrants}
    assert not read.grid.left_out
