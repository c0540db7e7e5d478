"""Tell which kind of answer an object or a file is."""

import json
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from svmopt._errors import FileError, FormatError, Place, TooLargeError
from svmopt._files import decoded, reading
from svmopt._model import Solution, load_model
from svmopt._model.libsvm import (
    LinearModel,
    linear_model_of,
    model_of,
    read_linear_model,
    read_model,
    starts_a_line,
)
from svmopt._verify.answers import ExternalSolution
from svmopt._verify.documents import NamedValues
from svmopt._verify.linear_models import LinearSolution
from svmopt._verify.models import LibsvmSolution
from svmopt._verify.vectors import Vectors

_MOST_BYTES = 1 << 30
_KINDS = (
    'A solution is JSON such as {"variables": {"w": [1, "1/4"], "b": -2}}, a model of LIBSVM or '
    "LIBLINEAR, or a model that svmopt saved."
)


def open_answer(solution: Any, side: str | None = None) -> ExternalSolution:
    """With a `side`, the solution holds the vectors of that side as it was exported."""
    file = str(solution) if isinstance(solution, str | Path) else None
    content = solution if file is None else _content(Path(file))
    if side is not None:
        return Vectors(content, side, Place(file))
    if isinstance(content, Solution):
        predictor = content._predictor
        is_scaled = predictor and predictor.scaling
        is_one_hot = predictor and predictor.layout and predictor.layout.categories
        return NamedValues(content.to_json(), Place(file), bool(is_scaled), bool(is_one_hot))
    if isinstance(content, Mapping):
        return NamedValues(content, Place(file))
    model = content if file is not None else linear_model_of(content) or model_of(content)
    return LinearSolution(model) if isinstance(model, LinearModel) else LibsvmSolution(model)


def _content(path: Path) -> Any:
    place = Place(str(path))
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise TooLargeError(f"The file is over the limit of {_MOST_BYTES >> 30} GiB.", place)
        if path.is_file() and zipfile.is_zipfile(path):
            return _archive(path)
        content = path.read_bytes()
    except OSError as error:
        raise FileError(f"Cannot open the solution: {error.strerror}.", place) from None
    try:
        text = re.sub(r"\r\n?", "\n", decoded(content))
    except FormatError:
        raise FormatError(f"The file is damaged, or is not text. {_KINDS}", place) from None
    if starts_a_line("solver_type", text):
        return read_linear_model(text, str(path))
    return (read_model if starts_a_line("svm_type", text) else _json)(text, str(path))


def _archive(path: Path) -> Any:
    damage = "This is no .npz file of plain arrays, or it is damaged."
    with reading(damage, Place(str(path))), np.load(path, allow_pickle=False) as archive:
        arrays = None if "document" in archive else dict(archive)
    return load_model(path) if arrays is None else arrays


def _json(text: str, file: str) -> Mapping[str, Any]:
    def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members: dict[str, Any] = {}
        for key, value in pairs:
            if key in members and members[key] != value:
                raise FormatError(f"{key!r} is given twice, with two values.", Place(file))
            members[key] = value
        return members

    try:
        document = json.loads(text, object_pairs_hook=unrepeated, parse_int=float)
    except json.JSONDecodeError as error:
        place = Place(file, error.lineno, error.colno, text.split("\n")[error.lineno - 1])
        raise FormatError(f"This is not JSON: {error.msg.lower()}. {_KINDS}", place) from None
    except RecursionError:
        document = None
    if not isinstance(document, dict):
        raise FormatError(f"This JSON does not name its values. {_KINDS}", Place(file))
    return document
