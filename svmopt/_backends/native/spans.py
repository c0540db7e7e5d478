"""Several arrays in one vector, each flat, one after another."""

from collections.abc import Mapping
from itertools import accumulate, pairwise, starmap
from math import prod
from typing import TypeVar

Key = TypeVar("Key")


def spans(shapes: Mapping[Key, tuple[int, ...]]) -> dict[Key, slice]:
    ends = accumulate(map(prod, shapes.values()), initial=0)
    return dict(zip(shapes, starmap(slice, pairwise(ends)), strict=True))


def end_of(places: Mapping[Key, slice]) -> int:
    return max((span.stop for span in places.values()), default=0)
