import json
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_iris

import svmopt
from svmopt import Kernel

X, SPECIES = (values[::3] for values in load_iris(return_X_y=True))
NAMES = np.array(["setosa", "versicolor", "virginica"])[SPECIES]
RBF = Kernel("rbf", 0.5)

SOLVES = {
    "linear": lambda: svmopt.solve("c-svm", X, SPECIES == 1, scale=True),
    "pairs": lambda: svmopt.solve("nu-svm", X, NAMES, kernel=RBF),
    "sparse": lambda: svmopt.solve("eps-svr", sparse.csr_array(X), SPECIES, kernel=RBF),
    "sparse pairs": lambda: svmopt.solve("c-svm", sparse.csr_array(X), NAMES, kernel=RBF),
    "twin pairs": lambda: svmopt.solve("twin-svm", X, NAMES, kernel=RBF),
    "classes": lambda: svmopt.solve("crammer-singer", X, NAMES),
    "ball": lambda: svmopt.solve("svdd", X, params={"C": 0.1}, kernel=Kernel("poly", 0.1, 2, 1)),
    "open interval": lambda: svmopt.solve("one-class", X, params={"nu": 1}),
}


@pytest.mark.parametrize("name", SOLVES)
def test_a_model_comes_back_whole(name, tmp_path):
    result = SOLVES[name]()
    result.save(tmp_path / "model")
    loaded = svmopt.load(tmp_path / "model")
    assert loaded.to_json() == result.to_json()
    assert repr(loaded) == repr(result)
    assert np.array_equal(loaded.decision_function(X + 0.1), result.decision_function(X + 0.1))
    assert np.array_equal(svmopt.predict(tmp_path / "model", X), result.predict(X))


@pytest.mark.parametrize("form", ["c-svm", "twin-svm"])
def test_many_classes_store_and_score_each_vector_once(form, tmp_path, monkeypatch):
    result = svmopt.solve(form, X, NAMES, kernel=RBF)
    result.save(tmp_path / "model.npz")
    with np.load(tmp_path / "model.npz") as archive:
        (stored,) = (array for array in archive.values() if array.shape[1:] == (4,))
    assert len(stored) == len(np.unique(stored, axis=0))
    for place, (low, high) in enumerate([(0, 1), (0, 2), (1, 2)]):
        pair = np.isin(SPECIES, (low, high))
        alone = svmopt.solve(form, X[pair], NAMES[pair], kernel=RBF).decision_function(X)
        assert result.decision_function(X)[:, place] == pytest.approx(alone, abs=1e-6)
    model, blocks, gram = svmopt.load(tmp_path / "model.npz"), [], Kernel.gram
    monkeypatch.setattr(Kernel, "product", None)
    monkeypatch.setattr(Kernel, "gram", lambda *a: blocks.append(gram(*a)) or blocks[-1])
    model.predict(X)
    assert sum(block.size for block in blocks) == len(stored) * len(X)


FIXTURES = Path(__file__).parent / "models"


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.npz")), ids=lambda path: path.stem)
def test_a_model_of_every_released_format_opens(path):
    """These files are never written again: they stand for what users have stored."""
    expected = json.loads(path.with_suffix(".json").read_text())
    model = svmopt.load(path)
    assert model.certified
    assert model.relative_gap == expected["relative_gap"]
    assert model.predict(expected["X"]).tolist() == pytest.approx(expected["predictions"])
    assert model.decision_function(expected["X"]) == pytest.approx(np.array(expected["scores"]))


def test_a_failed_write_leaves_the_old_model(tmp_path, monkeypatch):
    def full_disk(file, **arrays):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    path, result = tmp_path / "model.npz", SOLVES["linear"]()
    result.save(path)
    monkeypatch.setattr(np, "savez_compressed", full_disk)
    with pytest.raises(svmopt.InputError, match="No space"):
        result.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert svmopt.load(path).certified


def test_what_is_no_model_is_refused(tmp_path):
    SOLVES["linear"]().save(tmp_path / "whole.npz")
    whole = (tmp_path / "whole.npz").read_bytes()
    for name, content in {
        "empty": b"",
        "text": b"1,2,3\n",
        "cut": whole[: len(whole) // 2],
    }.items():
        (tmp_path / name).write_bytes(content)
    np.save(tmp_path / "array.npy", X)
    np.savez(tmp_path / "data.npz", X=X)
    np.savez(tmp_path / "pickled.npz", document=np.array({"format": "svmopt model"}))
    for name in ("empty", "text", "cut", "array.npy", "data.npz", "pickled.npz"):
        with pytest.raises(svmopt.InputError, match="not a model"):
            svmopt.load(tmp_path / name)


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    np.savez(tmp_path / "m.npz", document=json.dumps({"format": "svmopt model", "version": 99}))
    with pytest.raises(svmopt.InputError, match="Upgrade"):
        svmopt.load(tmp_path / "m.npz")
