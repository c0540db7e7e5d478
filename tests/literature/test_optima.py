"""Primals as their papers print them, and small ones whose indices and sets are easy to misread.

All are model-typed. Each optimum is that of a model stated directly in cvxpy.
"""

import json
from pathlib import Path

import pytest

HERE = Path(__file__).parent
CASES = [
    pytest.param(folder, case, id=name)
    for folder in ("papers", "faults")
    for name, case in json.loads((HERE / folder / "cases.json").read_text()).items()
]


@pytest.mark.parametrize(("folder", "case"), CASES)
def test_the_optimum_is_the_one_meant(request, monkeypatch, run, folder, case):
    data = request.getfixturevalue("public_data") if "{data}" in case["command"] else None
    monkeypatch.chdir(HERE / folder)
    words = [word.format(data=data) for word in case["command"].split()]
    result = run("solve", *words, "--json").json
    assert (result["certified"], result["proved"]) == (True, case.get("proved", True))
    if "optimum" in case:
        assert result["primal_objective"] == pytest.approx(case["optimum"], rel=2e-6)
    if "accuracy" in case:
        assert result["training"]["accuracy"] == pytest.approx(case["accuracy"])
