"""Write a model that svm-predict can use."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from svmopt._data import Scaling
from svmopt._errors import UnsupportedError
from svmopt._files import replacing
from svmopt._model.formula import BOUNDARY
from svmopt._model.libsvm.correspondence import RESCALED
from svmopt._model.libsvm.model import KERNEL_SETTINGS, KERNEL_TYPES, TASKS, LibsvmModel, serials_of
from svmopt._model.machine import Machine
from svmopt._model.predictor import Predictor


def require_expressible(predictor: Predictor) -> None:
    """Refuse what the format cannot hold. The predictor need have no machines yet."""
    if reason := _obstacle(predictor):
        raise UnsupportedError(
            f"LIBSVM's format cannot hold this model: {reason}. Save it as .npz."
        )


def _obstacle(predictor: Predictor) -> str | None:
    labels = predictor.classes.labels if predictor.classes else ()
    if TASKS.get(predictor.libsvm_type or "") != predictor.task:
        return "the formulation declares none of LIBSVM's types, as in `% libsvm: c_svc`"
    if predictor.formulas:
        return "its decision function is one sum over support vectors, and this one is more"
    if predictor.kernel.name not in KERNEL_TYPES:
        return f"it has no {predictor.kernel.name} kernel"
    if predictor.layout and predictor.layout.categories:
        return "it has no place for the categories of one-hot columns"
    if predictor.strategy == "ovr":
        return "it takes classes in pairs (ovo), and not against the rest"
    if odd := [label for label in labels if not _is_integer(label)]:
        return f"its labels are 32-bit integers, and {odd[0]!r} is none"
    if predictor.scaling is not None and _index_base(predictor) == 0:
        return "svm-scale counts features from 1, and the data count from 0"
    if any(machine.curvature for machine in predictor.machines):
        return "its decision functions are linear in the kernel, and this one is a ball"
    if predictor.libsvm_type in RESCALED and any(map(_is_constant, predictor.machines)):
        return f"the solution is trivial, and a {predictor.libsvm_type} model needs w ≠ 0"
    if any(machine.libsvm_scale is None for machine in predictor.machines):
        return "it would divide the coefficients by zero, as the solution is trivial"
    if predictor.task == "regression" and any(m.libsvm_scale != 1 for m in predictor.machines):
        return "the declared scale is not 1, so svm-predict would give other values"
    return None


def _is_constant(machine: Machine) -> bool:
    return not any(np.any(terms) for terms in (machine.weights, machine.coefficients))


def _is_integer(label: Any) -> bool:
    return type(label) in (int, float) and label % 1 == 0 and abs(label) < 2**31


def _index_base(predictor: Predictor) -> int:
    return predictor.layout.index_base if predictor.layout else 1


def range_file(path: str | Path) -> Path:
    """Where the scaling of the model at `path` goes."""
    return Path(f"{path}.range")


def write_model(predictor: Predictor, path: str | Path) -> None:
    """With a scaling, also write the file for svm-scale -r."""
    require_expressible(predictor)
    contents = {Path(path): _lines(_model(predictor), _index_base(predictor))}
    if predictor.scaling is not None:
        contents[range_file(path)] = _ranges(predictor.scaling)
    with ExitStack() as drafts:
        for target, lines in contents.items():
            drafts.enter_context(replacing(target)).writelines(f"{x}\n".encode() for x in lines)


def _model(predictor: Predictor) -> LibsvmModel:
    """The predictor in LIBSVM's layout.

    LIBSVM's f is positive for the class listed first, and that class wins a tied vote. So two
    classes are listed in reverse, and more in order with each f negated.
    """
    labels = tuple(map(int, predictor.classes.labels)) if predictor.classes else ()
    pairs = list(combinations(range(len(labels) or 2), 2))
    sign = -1 if len(labels) > 2 else 1
    entries: dict[tuple[int, int], tuple[np.ndarray, Any]] = {}
    rho = []
    for pair, ((first, second), machine) in enumerate(zip(pairs, predictor.machines, strict=True)):
        scale = sign * (machine.libsvm_scale or 0.0)
        rho.append(-scale * machine.offset[0])
        # LIBSVM tests f > 0. Where our f = 0 counts as positive too, its rho is a little less.
        if predictor.task == "outlier":
            rho[-1] -= BOUNDARY * abs(rho[-1])
        elif len(labels) > 2:
            rho[-1] -= max(np.spacing(abs(rho[-1])), np.finfo(float).tiny)
        for row, coefficient, vector in _terms(machine, pair):
            # A coefficient is α y, so its sign tells the class. A weight vector has no class.
            is_second = bool(labels) and machine.weights is None and scale * coefficient < 0
            group, place = (second, first) if is_second else (first, second - 1)
            blank = np.zeros(max(len(labels) - 1, 1)), vector
            entries.setdefault((group, row), blank)[0][place] = scale * coefficient
    keys = sorted(entries)
    vectors = [entries[key][1] for key in keys]
    serials = serials_of(predictor.layout) if predictor.kernel.name == "precomputed" else None
    return LibsvmModel(
        origin="",
        svm_type=predictor.libsvm_type or "",
        kernel=predictor.kernel,
        coefficients=np.array([entries[key][0] for key in keys]).T,
        rho=np.array(rho),
        vectors=sparse.vstack(vectors, "csr") if keys and vectors[0] is not None else None,
        labels=labels if len(labels) > 2 else labels[::-1],
        counts=tuple(sum(group == k for group, _ in keys) for k in range(len(labels))),
        rows=np.array([serials[row] - 1 if serials else row for _, row in keys]),
    )


def _terms(machine: Machine, number: int) -> Iterator[tuple[int, float, Any]]:
    """Row, coefficient and vector. A linear machine keeps only w, which is its one vector."""
    if machine.weights is not None:
        yield number, 1.0, sparse.csr_array(machine.weights.T)
        return
    assert machine.rows is not None
    assert machine.coefficients is not None
    vectors = None if machine.vectors is None else sparse.csr_array(machine.own_vectors)
    for k, row in enumerate(machine.rows.tolist()):
        yield row, machine.coefficients[k, 0], None if vectors is None else vectors[k : k + 1]


def _lines(model: LibsvmModel, index_base: int) -> Iterator[str]:
    assert model.rows is not None
    yield f"svm_type {model.svm_type}"
    yield f"kernel_type {KERNEL_TYPES[model.kernel.name]}"
    for setting in KERNEL_SETTINGS.get(model.kernel.name, ()):
        yield f"{setting} {getattr(model.kernel, setting)!r}"
    yield f"nr_class {len(model.labels) or 2}"
    yield f"total_sv {len(model.rows)}"
    yield f"rho {_spaced(model.rho.tolist())}"
    if model.labels:
        yield f"label {_spaced(model.labels)}"
        yield f"nr_sv {_spaced(model.counts)}"
    yield "SV"
    for k, coefficients in enumerate(model.coefficients.T.tolist()):
        if model.vectors is None:
            pairs = [(0, int(model.rows[k]) + 1)]
        else:
            span = slice(*model.vectors.indptr[k : k + 2])
            indices = model.vectors.indices[span] + index_base
            pairs = sorted(zip(indices.tolist(), model.vectors.data[span].tolist(), strict=True))
        yield " ".join([_spaced(coefficients), *(f"{i}:{value!r}" for i, value in pairs)])


def _ranges(scaling: Scaling) -> Iterator[str]:
    """The lines of svm-scale's range file. A constant feature has none, and so becomes 0."""
    yield "x"
    yield "-1 1"
    for k in np.flatnonzero(scaling.high > scaling.low).tolist():
        yield _spaced([k + 1, float(scaling.low[k]), float(scaling.high[k])])


def _spaced(numbers: Iterable[float]) -> str:
    return " ".join(map(repr, numbers))
