"""Finding columns by the names, positions and ranges that a user gives."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import TypeAlias

from svmopt._data.cells import spelling
from svmopt._data.labels import listed
from svmopt._data.raw import RawData
from svmopt._errors import DataError, Place, UnknownNameError

Column: TypeAlias = str | int
Columns: TypeAlias = Column | Sequence[Column]


def find_column(raw: RawData, column: Column) -> int:
    """A name, in any case if that is clear, or else a position from 0, or from −1 at the end."""
    text = str(column).strip()
    if isinstance(column, str) and (found := named(raw, text)) is not None:
        return found
    if re.fullmatch(r"-?\d{1,18}", text) and -raw.width <= int(text) < raw.width:
        return int(text) % raw.width
    positions = f"a position from 0 to {raw.width - 1}"
    if raw.names:
        nearest = get_close_matches(text, raw.names, n=1)
        guess = f"Did you mean {nearest[0]!r}? " if nearest else ""
        advice = f"{guess}Give one of {listed(raw.names, 12)}, or {positions}."
    else:
        advice = f"The columns have no names, so give {positions}."
    raise UnknownNameError(f"There is no column {text!r}. {advice}", Place(raw.origin))


def find_columns(raw: RawData, columns: Columns) -> tuple[int, ...]:
    """A list, or text such as "age,3,5-8", where a range includes both ends."""
    if isinstance(columns, str):
        columns = [columns] if columns in raw.names else columns.split(",")
    found: list[int] = []
    for item in columns if isinstance(columns, Sequence) else [columns]:
        span = re.fullmatch(r"\s*(\d{1,18})-(\d{1,18})\s*", str(item))
        if span and item not in raw.names:
            first, last = sorted(find_column(raw, int(end)) for end in span.groups())
            found += range(first, last + 1)
        else:
            found.append(find_column(raw, item))
    return tuple(dict.fromkeys(found))


def named(raw: RawData, name: str) -> int | None:
    """The position of the one column with this name, if there is any."""
    folded = spelling(name).casefold()
    matches = [i for i, other in enumerate(raw.names) if other == name] or [
        i for i, other in enumerate(raw.names) if spelling(other).casefold() == folded
    ]
    if len(matches) > 1:
        raise DataError(
            f"The columns at positions {listed(matches)} are all named {name!r}. Rename them, or "
            "give a position.",
            Place(raw.origin),
        )
    return matches[0] if matches else None
