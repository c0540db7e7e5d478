import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import svmopt

FILES = Path(__file__).parents[1] / "data" / "files"
CASES = json.loads((FILES / "index.json").read_text())


@pytest.fixture(autouse=True)
def among_the_files(monkeypatch):
    monkeypatch.chdir(FILES)


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_a_file_gives_the_right_optimum_or_says_why_not(run, case):
    ran = run(*case["command"].split())
    assert ran.code == case.get("exit", 0)
    assert all(words in ran.err for words in case.get("says", ()))
    for field, value in case.get("expect", {}).items():
        assert ran.json[field] == pytest.approx(value, rel=2e-6)


def test_predict_passes_on_a_doubt_about_the_index_base(run, tmp_path):
    svmopt.solve("c-svm", "train.npz").save(model := tmp_path / "model")
    assert "--index-base 0" in run("predict", model, "test.svm").err
    settled = run("predict", model, "test.svm", "--index-base", 0)
    rows = [line.split() for line in Path("test.svm").read_text().splitlines()]
    X = [[0, *(float(pair[2:]) for pair in row[1:])] for row in rows]
    assert (list(map(int, settled.out.split())), settled.err) == (
        list(svmopt.predict(model, X)),
        "",
    )


def test_a_precomputed_kernel_keeps_its_numbers_in_any_order_of_rows(run, tmp_path):
    lines = Path("libsvm-precomputed-file.svm").read_text().splitlines()
    (data := tmp_path / "kernel").write_text("\n".join(lines[::-1]))
    assert "--kernel precomputed" in run("solve", "c-svm", data).err
    assert run("verify", "c-svm", data, "libsvm-precomputed-file.model", "-p", "C=1").code == 0
    save = "--save", tmp_path / "model", "--save-format", "libsvm"
    assert run("solve", "c-svm", data, "--kernel", "precomputed", *save).code == 0
    assert run("verify", "c-svm", "libsvm-precomputed-file.svm", save[1], "-p", "C=1").code == 0


def test_a_huge_index_is_refused_in_a_bound_file_too(run):
    assert "Renumber" in run("solve", "c-svm", "rows.csv", "--weights", "wide.svm").err


def test_a_model_whose_arrays_do_not_fit_together_is_damaged(run, tmp_path):
    svmopt.solve("c-svm", "rows.csv").save(model := tmp_path / "model.npz")
    with np.load(model) as stored:
        arrays = {name: a[:2] if a.shape == (3, 1) else a for name, a in stored.items()}
    np.savez(model, **arrays)
    assert "damaged" in run("predict", model, "rows.csv").err


@pytest.mark.parametrize(
    "command",
    [
        "solve {} rows.csv",
        "solve c-svm {}",
        "solve c-svm rows.csv --save {}",
        "solve c-svm rows.csv --plot {}.png",
        "solve c-svm rows.csv --weights {}.csv",
        "predict {} rows.csv",
        "verify c-svm rows.csv {}",
        "solve c-svm rows.csv --features 0-{}",
        "solve c-svm rows.csv --kernel poly --degree {:.400}",
    ],
)
def test_an_overlong_name_or_number_is_refused(run, command):
    ran = run(*command.format("9" * 5000).split())
    assert (ran.code, ran.err[:6]) == (2, "error:")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no device that is full")
def test_a_full_disk_is_one_message():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "svmopt", "--version"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "error: No space left on device.\n")


@pytest.mark.parametrize("page", ["cp1252", "cp437", "ascii"])
def test_a_result_prints_on_a_code_page_without_greek(monkeypatch, page):
    result = svmopt.solve("nu-svm", "rows.csv")
    monkeypatch.setattr(sys, "stdout", out := io.TextIOWrapper(io.BytesIO(), page))
    print(result, svmopt.compare("c-svm", "l2-svm"), flush=True)
    assert "variables w, b, xi, rho" in out.buffer.getvalue().decode(page)
