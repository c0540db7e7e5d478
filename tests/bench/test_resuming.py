import csv
import json
import subprocess
import sys

import pytest

import svmopt
from svmopt._bench.manifest import Manifest, manifest_of
from svmopt._bench.rows import ResultRow
from svmopt._bench.store import Store
from svmopt._bench.suite import read_suite

NAMES = {"formulation": "c-svm", "data": "points.csv", "params": "C=1", "kernel": "linear"}
ROW = ResultRow(**NAMES, n=3, d=2, solver="right", side="dual", tol=1e-6, status="unsupported")


def written(folder):
    with (folder / "results.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_killed_run_resumes_with_nothing_lost_or_repeated(suite, entrant, stalled, tmp_path, run):
    log, folder = tmp_path / "log", tmp_path / "new" / "out"
    solver = entrant("stalls", log=f"'{log}'", at=3)
    command = ["bench", suite(solvers=solver, params="{ C = [1, 2, 3, 4] }"), "-o", folder]
    for name in ("dask", "distributed"):  # these hide the real ones, which it must not need
        (tmp_path / f"{name}.py").write_text("raise ImportError")
    with subprocess.Popen([sys.executable, "-m", "svmopt", *command], cwd=tmp_path) as first:
        stalled(lambda: first.poll() is None)
        first.kill()
    before = written(folder)
    assert [row["params"] for row in before] == ["C=1", "C=2"]
    for name in ("rows.jsonl", "results.csv"):
        with (folder / name).open("a") as file:
            file.write('{"formulation": "c-s')

    ran = run(*command, "--json")
    assert (ran.code, "2 of 4 rows are there" in ran.err) == (0, True)
    assert written(folder)[:2] == before
    assert [row["params"] for row in written(folder)] == ["C=1", "C=2", "C=3", "C=4"]
    assert log.read_text().split() == ["1.0", "2.0", "3.0", "3.0", "4.0"]
    assert [row["certified"] for row in ran.json["rows"]] == [True] * 4
    assert len(Store(folder, Manifest, ResultRow).read().rows) == 4


@pytest.fixture
def resume(suite, entrant, tmp_path):
    """Open a folder that has one row, for a suite with these keys and this version of NumPy."""
    store = Store(tmp_path / "out", Manifest, ResultRow)

    def again(numpy="2.0", **keys):
        read = read_suite(suite(**{"solvers": entrant("right")} | keys))
        with store.claimed():
            return store.resume(manifest_of(read, {"right": {"numpy": numpy}}))

    again()
    store.add(ROW)
    return again


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"time_limit": 5}, "time_limit was 60.0, and is now 5.0"),
        ({"tolerances": [1e-6, 1e-3]}, "tolerances now have 0.001 too"),
        ({"params": "{ C = 2 }"}, "problems had c-svm | points.csv | C=1 | linear"),
        ({"data": '{ source = "points.csv", scale = true }'}, "the data changed"),
        ({"numpy": "2.1"}, "right ran with numpy 2.0, which is now 2.1"),
    ],
)
def test_rows_of_a_changed_run_are_not_mixed(resume, keys, says):
    with pytest.raises(svmopt.InputError) as refusal:
        resume(**keys)
    assert says in str(refusal.value)
    assert resume().rows == [ROW]


@pytest.mark.parametrize(
    ("name", "more", "says"),
    [("points.csv", "5,5,1\n", "the data changed"), ("entrants.py", "x = 1\n", "the code or")],
)
def test_a_changed_file_is_noticed(resume, tmp_path, name, more, says):
    with (tmp_path / name).open("a") as file:
        file.write(more)
    with pytest.raises(svmopt.InputError, match=says):
        resume()


def test_the_same_run_written_another_way_resumes(resume, tmp_path):
    (tmp_path / "points.csv").write_text("u;v;y\r\n1.0;1;-1\r\n4;4;+1\r\n3;3;1\r\n")
    assert resume(title='"Renamed"', params="{ C = 1.0 }", time_limit=60).rows == [ROW]


def test_a_worker_with_other_versions_is_refused(suite, entrant, runner):
    (job,) = read_suite(suite(solvers=entrant("right"))).jobs()
    with pytest.raises(svmopt.InputError, match=r"the run began with 1\.0"):
        runner.measure(job, b"", runner.versions(job.entrant) | {"numpy": "1.0"})


def test_two_runs_cannot_share_a_folder(suite, tmp_path):
    with (
        Store(tmp_path / "out", Manifest, ResultRow).claimed(),
        pytest.raises(svmopt.InputError, match="Another run"),
    ):
        svmopt.bench(suite(), tmp_path / "out")


def test_someone_elses_results_are_not_overwritten(suite, tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(svmopt.InputError, match="would be lost"):
        svmopt.bench(suite(), tmp_path)
    assert (tmp_path / "results.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("run.json", json.dumps({"svmopt_bench": 99}), "later release"),
        ("run.json", "[]", "damaged"),
        ("rows.jsonl", "{}\n", "damaged"),
    ],
)
def test_a_folder_that_cannot_be_read_says_why(resume, tmp_path, name, text, says):
    (tmp_path / "out" / name).write_text(text)
    with pytest.raises(svmopt.InputError, match=says):
        resume()
