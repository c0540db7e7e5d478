"""What the text of one cell is: a number, a missing value or a word."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from svmopt._data.raw import Targets
from svmopt._errors import InputError, option

# "-" and "none" also stand for a missing number, but they are common as class labels.
_NO_LABEL = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"})
_NO_NUMBER = _NO_LABEL | {"-", ".", "none"}
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_NARROW = str.maketrans("−－＋．", "--+.")
# Labels of this length stay text if two of them would be the same float.
_LONG_INTEGER = re.compile(r" *[0-9]{16,99} *")
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")


def number(cell: str) -> float | None:
    """The cell's value: NaN if it is missing, and None if it is a word."""
    if "_" in cell:  # Python reads 1_2 as twelve.
        return None
    try:
        return float(cell)
    except ValueError:
        text = _INVISIBLE.sub("", cell).strip().translate(_NARROW)
    if text.lower() in _NO_NUMBER:
        return math.nan
    if _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    return None if text == cell else number(text)


def is_number(cell: str) -> bool:
    value = number(cell)
    return value is not None and not math.isnan(value)


def is_word(cell: str) -> bool:
    return number(cell) is None


def spelling(label: str) -> str:
    """One spelling for all labels that look the same: é is a single character, spaces are plain."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", label)).split())


def text_labels(cells: Sequence[str]) -> Targets:
    spellings = {cell: spelling(cell) for cell in set(cells)}
    labels = np.array(list(map(spellings.get, cells)))
    absent = [label for label in spellings.values() if label.lower() in _NO_LABEL]
    return Targets(labels, np.isin(labels, absent))


def parsed_targets(cells: Sequence[str], error_at: Callable[[int, str], InputError]) -> Targets:
    """Numbers if every cell is one, else text labels. A lone word among numbers is an error."""
    counts = Counter(cells)
    values = {cell: number(cell) for cell in counts}
    words = [cell for cell, value in values.items() if value is None]
    numbers = sum(counts[cell] for cell, v in values.items() if v is not None and not math.isnan(v))
    long = {int(cell): values[cell] for cell in counts if _LONG_INTEGER.fullmatch(cell)}
    if numbers and not words and len(set(long.values())) == len(long):
        return Targets.of_numbers(np.array(list(map(values.get, cells))))
    lone = [word for word in words if counts[word] == 1]
    if lone and numbers > sum(counts[word] for word in words):
        row = cells.index(lone[0])
        hint = f" If this line names the columns, add {option('header', True)}." * (row == 0)
        raise error_at(
            row, f"The target {lone[0].strip()[:40]!r} is text among numbers. Correct it.{hint}"
        )
    return text_labels(cells)
