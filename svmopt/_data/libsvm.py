"""LIBSVM's data format: a label, then index:value pairs, which NumPy reads.

scikit-learn's loader is slower, names no lines, and takes neither text labels nor unlabelled rows.
"""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from svmopt._data.arrays import RawArrays
from svmopt._data.cells import is_number, is_word, number, parsed_targets
from svmopt._data.delimiters import SNIFFED_ROWS
from svmopt._data.raw import RawData
from svmopt._errors import FormatError, Place, option

_MOST_FEATURES = 100_000_000
_START = re.compile(r"\s*([^\s:;]+\s+)?(qid:\d+\s+)?\d+:[^\s,;:]*(\s|$)")
_LABEL = re.compile(r"\s*([^\s:]+(?!\S))?\s*(qid:\S*)?")
_PAIR = re.compile(r"([0-9]{1,18}):([^\s:,]+)")


def is_libsvm(lines: list[str]) -> bool:
    """Whether most lines have pairs. A label alone is a row of zeros, and says nothing."""
    texts = (line.partition("#")[0] for line in lines[: 4 * SNIFFED_ROWS])
    telling = [text for text in texts if text.strip() and not is_number(text)]
    matches = sum(bool(_START.match(text)) for text in telling)
    return matches > 0 and 2 * matches >= len(telling)


def read_libsvm(lines: list[str], origin: str, index_base: int | None) -> RawArrays:
    """Without an `index_base`, indices count from 1 unless a 0 occurs."""
    titles = _titles(lines)
    labels, numbers, starts, has_queries = [], [], [], False
    for count, line in enumerate(lines[titles:], titles + 1):
        if (text := line.partition("#")[0]).strip() and (head := _LABEL.match(text)):
            labels.append(head[1] or "")
            numbers.append(count)
            starts.append(head.end())
            has_queries |= bool(head[2])
    places = [Place(origin, count, text=lines[count - 1]) for count in numbers]
    cells = read_pairs(places, starts)
    base = int(cells.indices.min(initial=1)) if index_base is None else index_base

    def error_at(row: int, message: str) -> FormatError:
        return FormatError(message, Place(origin, numbers[row]))

    if len(early := np.flatnonzero(cells.indices < base)):
        raise error_at(
            int(np.searchsorted(cells.indptr, early[0], side="right")) - 1,
            "This file counts its features from 0, and the data are taken to count from 1. If "
            f"they all count from 0, add {option('index_base', 0)}.",
        )
    if several := [row for row, label in enumerate(labels) if "," in label]:
        raise error_at(several[0], "A row must have one label, written without a comma.")
    shape = len(labels), max(cells.shape[1] - base, 1)
    title = (f"title skipped up to line {titles}",) if titles else ()
    return RawArrays(
        cells=sparse.csr_array((cells.data, cells.indices - base, cells.indptr), shape=shape),
        origin=origin,
        format="libsvm",
        index_base=base,
        own_targets=parsed_targets(labels, error_at) if any(labels) else None,
        lines=numbers,
        notes=(f"LIBSVM format, indices from {base}", *title, *["qid ignored"] * has_queries),
    )


def read_pairs(lines: Sequence[Place], starts: Sequence[int]) -> sparse.csr_array:
    """A row for each line, from the pairs that follow its start. A column is the index itself."""
    texts = [(line.text or "")[k:].partition("#")[0] for line, k in zip(lines, starts, strict=True)]
    try:
        return _matrix(texts)
    except ValueError:
        return _matrix([_plain(*each) for each in zip(texts, lines, starts, strict=True)])


def _matrix(texts: list[str]) -> sparse.csr_array:
    """Raises ValueError unless all pairs are plain, with each index once in its row."""
    # The pair in front keeps NumPy from warning of a file without any.
    tokens = chain(["0:0"], chain.from_iterable(map(str.split, texts)))
    pairs = np.loadtxt(tokens, "i4, f8", comments=None, delimiter=":", ndmin=1)
    indices, values = pairs["f0"], pairs["f1"]
    if indices.min() < 0 or indices.max() > _MOST_FEATURES:
        raise ValueError
    ends = np.cumsum([0, *(text.count(":") for text in texts)])
    parts = values[1:].copy(), indices[1:].copy(), ends
    matrix = sparse.csr_array(parts, shape=(len(texts), int(indices.max()) + 1))
    matrix.sum_duplicates()
    if matrix.nnz < len(pairs) - 1:
        raise ValueError
    return matrix


def _plain(text: str, line: Place, start: int) -> str:
    """The pairs with plain numbers in place of such values as ? and −1, or else their fault."""
    values: dict[int, float] = {}
    for token in re.finditer(r"\S+", text):
        if not (pair := _PAIR.fullmatch(token[0])):
            fault = "is not a pair such as 3:0.5, which the LIBSVM format needs."
        elif (value := number(pair[2])) is None:
            fault = "has a value that is not a number."
        elif (index := int(pair[1])) > _MOST_FEATURES:
            fault = f"is past the limit of {_MOST_FEATURES:,} features. Renumber them."
        elif index in values:
            fault = "repeats an index of its row. Is a line break missing?"
        else:
            values[index] = value
            continue
        place = Place(line.file, line.line, start + token.start() + 1, line.text)
        raise FormatError(f"{token[0][:40]!r} {fault}", place)
    return " ".join(f"{index}:{value}" for index, value in values.items())


def _titles(lines: list[str]) -> int:
    """How many lines at the top are words: neither rows, nor labels that stand alone."""
    labels = {line.split()[0] for line in lines[: 4 * SNIFFED_ROWS] if _START.match(line)}
    titles = 0
    for count, line in enumerate(lines, 1):
        if tokens := line.partition("#")[0].split():
            if tokens[0] in labels or not is_word(tokens[0]) or any(map(_PAIR.match, tokens[:2])):
                break
            titles = count
    return titles


def kernel_columns(raw: RawData) -> tuple[int, ...] | None:
    """If the file is a precomputed kernel, the column that belongs to each of its rows.

    Such a row is `label 0:i 1:K(x_i, x_1) 2:K(x_i, x_2) …`, so those columns are symmetric.
    """
    if raw.format != "libsvm" or raw.index_base or not 1 < raw.height < raw.width:
        return None
    serials = raw.numbers([0]).toarray().ravel()
    is_serial = (serials >= 1) & (serials < raw.width) & (serials == serials.round())
    if not is_serial.all() or len(set(serials)) < raw.height:
        return None
    columns = tuple(serials.astype(int).tolist())
    kernel = raw.numbers(columns)
    return columns if abs(kernel - kernel.T).max() < 1e-4 * abs(kernel).max() else None
