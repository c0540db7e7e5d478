"""The interval of a bias that is not unique is the same with linear programs and without."""

import numpy as np
import pytest

import svmopt
from svmopt._fitting import scalars
from tests.backends.native.variants import WRITTEN
from tests.backends.problems import samples


@pytest.mark.parametrize(
    ("form", "task", "params"),
    [
        ("c-svm", "binary", {"C": 1e-3}),
        ("eps-svr", "regression", {"C": 1e-2, "epsilon": 1e-3}),
        ("one-class", None, {"nu": 1}),
        (WRITTEN["quantile"], "regression", {}),
    ],
)
def test_the_direct_interval_is_that_of_the_linear_programs(form, task, params, monkeypatch):
    X, y = samples(task, n=20)
    arguments = (form, X / 500, y if task else None)
    with monkeypatch.context() as patch:
        patch.setattr(scalars, "assemble", None)
        direct = svmopt.solve(*arguments, params=params)
    monkeypatch.setattr(scalars, "_only_slacks_follow", lambda derivation: False)
    general = svmopt.solve(*arguments, params=params)
    ((name, interval),) = direct.intervals.items()
    assert direct.proved
    assert interval == pytest.approx(general.intervals[name], abs=1e-9)
    for name, values in direct.variables.items():
        np.testing.assert_allclose(values, general.variables[name], atol=1e-9)
