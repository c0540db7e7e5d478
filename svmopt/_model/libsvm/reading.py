"""Read the model file that svm-train writes: a header, the line SV, then one vector a line."""

import math
import re
from itertools import islice

import numpy as np

from svmopt._data import Kernel
from svmopt._data.libsvm import read_pairs
from svmopt._errors import FormatError, InputError, Place, unknown
from svmopt._model.libsvm.model import KERNEL_SETTINGS, KERNEL_TYPES, TASKS, LibsvmModel


def starts_a_line(key: str, text: str) -> bool:
    return re.search(rf"^[ \t]*{key}[ \t]", text, re.MULTILINE) is not None


def parts_of(text: str, origin: str, divider: str) -> tuple["ModelHeader", list[Place]]:
    """The header, and the lines that follow the one with only the `divider`."""
    lines = [Place(origin, number, text=line) for number, line in enumerate(text.split("\n"), 1)]
    lines = [line for line in lines if (line.text or "").strip()]
    end = next((k for k, line in enumerate(lines) if _words(line) == [divider]), None)
    if end is None:
        raise FormatError(f"The line {divider} is missing. Is the model cut short?", Place(origin))
    return ModelHeader(origin, lines[:end]), lines[end + 1 :]


def read_model(text: str, origin: str) -> LibsvmModel:
    header, body = parts_of(text, origin, "SV")
    svm_type, kernel = header.choice("svm_type", list(TASKS)), header.kernel()
    labels, counts = header.classes(len(body)) if TASKS[svm_type] == "binary" else ((), ())
    header.require_total(len(body))
    classes = len(labels) or 2
    heads = [list(islice(re.finditer(r"\S+", line.text or ""), classes - 1)) for line in body]
    coefficients = [
        finite_numbers([word[0] for word in head], classes - 1, line)
        for head, line in zip(heads, body, strict=True)
    ]
    vectors, rows = read_pairs(body, [head[-1].end() for head in heads]), None
    if not np.isfinite(vectors.data).all():
        row = np.searchsorted(vectors.indptr, np.isfinite(vectors.data).argmin(), "right") - 1
        raise FormatError("A value of this vector is not a finite number.", body[row])
    if kernel.name == "precomputed":
        rows = vectors[:, [0]].toarray().ravel().clip(0, 2**31).astype(int) - 1
        vectors = None
    return LibsvmModel(
        origin=origin,
        svm_type=svm_type,
        kernel=kernel,
        coefficients=np.reshape(coefficients, (len(body), classes - 1)).T,
        rho=np.array(header.offsets(math.comb(classes, 2))),
        vectors=vectors,
        labels=labels,
        counts=counts,
        rows=rows,
    )


class ModelHeader:
    """The lines at the top. Those that say nothing of the solution, such as probA, are ignored."""

    def __init__(self, origin: str, lines: list[Place]) -> None:
        self._origin, self._lines = origin, lines

    def line(self, key: str) -> Place:
        found = [line for line in self._lines if _words(line)[0] == key]
        if not found:
            raise FormatError(f"The model's header has no {key} line.", Place(self._origin))
        if found[1:]:
            raise FormatError(f"The model's header has a second {key} line.", found[1])
        return found[0]

    def choice(self, key: str, known: list[str]) -> str:
        word = " ".join(_words(self.line(key))[1:])
        if word not in known:
            raise unknown(key, word, known).at(self.line(key))
        return word

    def numbers(self, key: str, count: int) -> list[float]:
        return finite_numbers(_words(self.line(key))[1:], count, self.line(key))

    def offsets(self, count: int) -> list[float]:
        if any(word.lstrip("-") in ("inf", "nan") for word in _words(self.line("rho"))):
            message = (
                "This model has no finite rho, so it cannot predict. svm-train writes such a model "
                "at the largest nu, or where zero weights are optimal. Train with another nu."
            )
            raise FormatError(message, self.line("rho"))
        return self.numbers("rho", count)

    def integers(self, key: str, count: int) -> tuple[int, ...]:
        numbers = self.numbers(key, count)
        if not all(number.is_integer() for number in numbers):
            raise FormatError(f"{key} takes whole numbers.", self.line(key))
        return tuple(map(int, numbers))

    def kernel(self) -> Kernel:
        names = {theirs: ours for ours, theirs in KERNEL_TYPES.items()}
        name = names[self.choice("kernel_type", list(names))]
        settings = {key: self.numbers(key, 1)[0] for key in KERNEL_SETTINGS.get(name, ())}
        try:
            return Kernel(name, **settings)  # type: ignore[arg-type]
        except InputError as error:
            raise error.at(Place(self._origin)) from None

    def labels(self) -> tuple[int, ...]:
        (count,) = self.integers("nr_class", 1)
        if count < 2:
            raise FormatError("A classifier needs two classes or more.", self.line("nr_class"))
        if len(set(labels := self.integers("label", count))) < count:
            raise FormatError("A label is listed twice.", self.line("label"))
        return labels

    def classes(self, total: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
        labels = self.labels()
        counts = self.integers("nr_sv", len(labels))
        self.require_total(total)
        if min(counts) < 0 or sum(counts) != total:
            raise FormatError(f"These counts do not add up to {total}.", self.line("nr_sv"))
        return labels, counts

    def require_total(self, found: int) -> None:
        if self.integers("total_sv", 1) != (found,):
            message = f"{found} support vectors follow the line SV. Is the model whole?"
            raise FormatError(message, self.line("total_sv"))


def _words(line: Place) -> list[str]:
    return (line.text or "").split()


def finite_numbers(words: list[str], count: int, line: Place) -> list[float]:
    try:
        numbers = [float(word) for word in words]
    except ValueError:
        numbers = [math.nan]
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        wanted = "a finite number" if count == 1 else f"{count} finite numbers"
        raise FormatError(f"Expected {wanted} here, written as svm-train does: -0.25.", line)
    return numbers
