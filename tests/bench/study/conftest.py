import pytest

from svmopt._bench.study.nested import evaluate
from svmopt._bench.study.reading import read_study


@pytest.fixture
def study(tmp_path):
    """Write a study, given the TOML of its keys."""

    def write(**keys):
        keys = {"data": '"toy:moons"', "methods": '"c-svm"', "outer": 2, "inner": 2} | keys
        lines = (f"{key} = {value}\n" for key, value in keys.items() if value is not None)
        (tmp_path / "study.toml").write_text("".join(lines), encoding="utf-8")
        return tmp_path / "study.toml"

    return write


@pytest.fixture
def rows(study):
    """The rows of a study, found in this process."""

    def found(**keys):
        plan = read_study(study(**keys))
        return [evaluate(job, plan.samples[job.samples]) for job in plan.jobs()]

    return found
