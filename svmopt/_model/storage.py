"""A saved model: an .npz of plain arrays, one of which holds a JSON document.

In that document `{"array": NAME}` stands for the array NAME. docs/models.md defines the format.
Every later version must open what this one writes.
"""

import json
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from svmopt._data import Classes, Kernel, Layout, Scaling
from svmopt._errors import Code, Diagnosis, FileError, InputError, Place, UnsupportedError, option
from svmopt._files import reading, replacing
from svmopt._model.formula import Formula
from svmopt._model.machine import Machine
from svmopt._model.predictor import Predictor
from svmopt._model.solution import Solution, plain

FORMAT = "svmopt model"
VERSION = 3
# Each array with its name, by its identity: one that machines share is stored once.
_Arrays = dict[int, tuple[str, Any]]


def save_model(solution: Solution, path: str | Path) -> None:
    arrays: _Arrays = {}
    document = {
        "format": FORMAT,
        "version": VERSION,
        "source": solution._source,
        "reading": solution._reading,
        "obstacles": solution._obstacles,
        "result": _packed(solution, arrays),
        "predictor": _packed(solution._predictor or solution._no_model, arrays),
    }
    with replacing(path) as file:
        np.savez_compressed(file, document=np.array(json.dumps(document)), **dict(arrays.values()))


def _packed(value: Any, arrays: _Arrays) -> Any:
    if sparse.issparse(value):
        parts = (value.data, value.indices, value.indptr)
        return {"csr": _packed(parts, arrays), "shape": plain(value.shape)}
    if isinstance(value, np.ndarray):
        return {"array": arrays.setdefault(id(value), (f"array{len(arrays)}", value))[0]}
    if isinstance(value, Solution | Predictor | Formula | Machine | Scaling | Classes):
        names = (f.name for f in fields(value) if not f.name.startswith("_"))
        return {name: _packed(getattr(value, name), arrays) for name in names}
    if isinstance(value, Layout):
        return value.to_json()
    if isinstance(value, dict):
        return {key: _packed(item, arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_packed(item, arrays) for item in value]
    return plain(value)


def load_model(path: str | Path) -> Solution:
    place = Place(str(path))
    damage = "This is not a model that svmopt saved, or it is damaged. Make one with solve and "
    try:
        with open(path, "rb") as file, reading(f"{damage}{option('save')}.", place):
            with np.load(file, allow_pickle=False) as archive:
                text = str(archive["document"])
                document = json.loads(text, object_hook=partial(_array, archive, {}))
            if document["format"] != FORMAT:
                raise ValueError(document["format"])
            version = int(document["version"])
            solution = _model(document) if version <= VERSION else None
            if solution and solution._predictor:
                _try_out(solution._predictor)
    except OSError as error:
        raise FileError(f"Cannot open the model: {error.strerror}.", place) from None
    if solution is None:
        raise UnsupportedError(
            f"The model has format version {version}, and this svmopt reads up to {VERSION}. "
            "Upgrade svmopt.",
            place,
        )
    return solution


def _try_out(predictor: Predictor) -> None:
    """Predict for one sample, which fails if the stored parts do not fit together."""
    if predictor.layout is not None:
        with suppress(InputError), np.errstate(all="ignore"):
            predictor.predictions(predictor.scores(np.zeros((1, predictor.layout.n_features))))


def _array(archive: Any, opened: dict[Any, Any], item: dict[str, Any]) -> Any:
    """What was one array or matrix when it was saved is one again."""
    if set(item) == {"array"} and isinstance(name := item["array"], str):
        if name not in opened:
            opened[name] = archive[name]
        return opened[name]
    if set(item) == {"csr", "shape"}:
        if (key := tuple(map(id, item["csr"]))) not in opened:
            opened[key] = sparse.csr_array(tuple(item["csr"]), shape=item["shape"])
            opened[key].check_format()
        return opened[key]
    return item


def _model(document: dict[str, Any]) -> Solution:
    stored = document["predictor"]
    return replace(
        _solution(document["result"]),
        _source=document["source"],
        _reading=tuple(document["reading"]),
        _obstacles=tuple(document.get("obstacles", ("", ""))),
        _predictor=None if isinstance(stored, str) else _predictor(stored),
        _no_model=Diagnosis(Code.NO_MODEL, stored) if isinstance(stored, str) else None,
    )


def _solution(stored: dict[str, Any]) -> Solution:
    kernel, parts = stored["kernel"], stored["subproblems"]
    rebuilt: dict[str, Any] = {
        "kernel": kernel and Kernel(**kernel),
        "subproblems": parts and list(map(_solution, parts)),
        "warnings": [Diagnosis(Code.SAVED, sentence) for sentence in stored["warnings"]],
    }
    return Solution(**stored | rebuilt)


def _predictor(stored: dict[str, Any]) -> Predictor:
    return Predictor(
        task=stored["task"],
        kernel=Kernel(**stored["kernel"]),
        machines=tuple(Machine(**machine) for machine in stored["machines"]),
        classes=stored["classes"] and Classes(tuple(stored["classes"]["labels"])),
        strategy=stored["strategy"],
        scaling=stored["scaling"] and Scaling(**stored["scaling"]),
        layout=stored["layout"] and Layout.from_json(stored["layout"]),
        libsvm_type=stored["libsvm_type"],
        formulas=tuple(map(_formula, stored.get("formulas", ()))),
        thresholds=stored.get("thresholds"),
        quantile=stored.get("quantile"),
        descending=stored.get("descending", False),
        within=tuple(stored.get("within", ())),
    )


def _formula(stored: dict[str, Any]) -> Formula:
    rebuilt: dict[str, Any] = {
        "operands": tuple(map(_formula, stored["operands"])),
        "axes": tuple(stored["axes"]),
        "shape": tuple(stored["shape"]),
        "machine": stored["machine"] and Machine(**stored["machine"]),
        "kernel": stored["kernel"] and Kernel(**stored["kernel"]),
    }
    return Formula(**stored | rebuilt)
