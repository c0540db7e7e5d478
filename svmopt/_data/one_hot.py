"""One-hot encoding: a feature that holds text becomes a column of 0 and 1 for each category."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from svmopt._data.cells import is_number, is_word
from svmopt._data.dataset import Dataset
from svmopt._data.doubts import lookalikes
from svmopt._data.labels import listed
from svmopt._data.matrix import dense
from svmopt._data.raw import RawData
from svmopt._errors import Place, TooLargeError, option

_MOST_BYTES = 2 << 30
_FEW_VALUES = 10


def text_columns(raw: RawData, features: Sequence[int]) -> list[int]:
    """The features that hold categories. A slip among numbers stays an error, and is not one."""
    with_words = raw.worded(features)
    return [k for k in features if k in raw.nominal or (k in with_words and _is_text(raw.texts(k)))]


def _is_text(cells: list[str]) -> bool:
    """Whether most cells are words, or else a few values recur, as 2, 3, 4 and 5more do."""
    counts = Counter(cells)
    words = [count for cell, count in counts.items() if is_word(cell)]
    numbers = [count for cell, count in counts.items() if is_number(cell)]
    is_graded = len(counts) <= _FEW_VALUES and min(words, default=0) > 1
    return sum(words) > sum(numbers) or is_graded


def encoded(dataset: Dataset, labels: Mapping[int, np.ndarray], raw: RawData) -> Dataset:
    """The data, whose features are so far the numeric ones, with those that have `labels`.

    A column for which the layout has no categories yet takes those that occur.
    """
    layout, warnings = dataset.layout, []
    assert layout is not None
    categories = {k: layout.categories[k] or tuple(np.unique(labels[k]).tolist()) for k in labels}
    _require_room(dataset.n_samples, categories, raw)
    numeric, blocks, names = iter(dense(dataset.features).T), [], []
    for column in layout.feature_positions:
        name = raw.names[column] if raw.names else f"column {column}"
        if column not in labels:
            blocks.append(next(numeric)[:, None])
            names.append(name)
            continue
        own, title = categories[column], raw.title(column)
        blocks.append(labels[column][:, None] == np.array(own))
        names += [f"{name}={category}" for category in own]
        if new := sorted(set(labels[column].tolist()).difference(own)):
            warnings.append(
                f"Training never saw {listed(new)} in {title}, so all of its one-hot columns are "
                "0 in those rows."
            )
        elif layout.categories[column]:
            continue
        elif len(own) > max(_FEW_VALUES, dataset.n_samples / 2):
            warnings.append(
                f"Most values in {title} differ ({listed(own, 3)}), and each gets a column. Write "
                f"them as plain numbers, or leave them out with {option('features')}."
            )
        elif pair := lookalikes(own):
            warnings.append(f"{pair} in {title} count as two categories.")
    return replace(
        dataset,
        features=np.hstack(blocks, dtype=float),
        feature_names=tuple(names),
        layout=replace(layout, categories=categories),
    ).warned(*warnings)


def _require_room(rows: int, categories: Mapping[int, tuple[str, ...]], raw: RawData) -> None:
    size = 8 * rows * sum(map(len, categories.values()))
    if size > _MOST_BYTES:
        widest = max(categories, key=lambda column: len(categories[column]))
        raise TooLargeError(
            f"The one-hot columns would take {size / 2**30:.1f} GiB, as {raw.title(widest)} has "
            f"{len(categories[widest]):,} values. Leave it out with {option('features')}.",
            Place(raw.origin),
        )
