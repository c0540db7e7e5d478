"""Screening: solve only for the blocks that are near a kink of their loss.

Elsewhere a block's loss is linear in the shared variables, so it only adds to their costs. A loose
solve on a subsample says roughly where the kinks are. Every block is checked afterwards, in passes
that copy nothing of the size of the data.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from svmopt._backends.native.blocks.interior import Solution, approximate, solve_and_finish
from svmopt._backends.native.blocks.program import BlockProgram, Blocks
from svmopt._backends.native.blocks.translation import Translation
from svmopt._backends.native.monitor import Monitor

_SUBSAMPLE_ACCURACY, _BAND_ACCURACY = 1e-2, 1e-4
# With fewer blocks than this, an iteration costs little more than its overhead.
_NARROWEST = 1000
_NARROWING = 8
_PASS_ENTRIES = 1 << 17


class Answer(NamedTuple):
    """The variables, and the multipliers of the shared rows and of the blocks' rows."""

    shared: np.ndarray
    own: np.ndarray
    top: np.ndarray
    multipliers: np.ndarray
    converged: bool


class _Pieces(NamedTuple):
    """Each block's optimum at given shared variables, and how far its rows are from a kink."""

    own: np.ndarray
    multipliers: np.ndarray
    distances: np.ndarray


def screen(translation: Translation, monitor: Monitor) -> Answer:
    """The optimum. Each failure widens the band, so at worst the whole program is solved."""
    frame, count = translation.frame, translation.count
    width = _band_width(count, sum(places.size for _, places in frame.blocks.designs))
    is_linear = (frame.kinds[len(frame.constants) :] == "inequality").all()
    if 2 * width < count and is_linear and len(frame.blocks.constants) and not len(frame.coupled):
        rough = approximate(_subsample(translation, width), _SUBSAMPLE_ACCURACY, monitor)
        if rough.converged and (answer := _from_bands(translation, rough, width, monitor)):
            return answer
    program = translation.program(slice(None))
    return _answer(program, solve_and_finish(program, monitor))


def _band_width(n_blocks: int, n_scored: int) -> int:
    """m blocks place the kinks to within n·√(d/m) blocks, which is about m at this m."""
    return max(_NARROWEST, 4 * n_scored, int(np.sqrt(n_scored) * n_blocks ** (2 / 3)))


def _answer(program: BlockProgram, solution: Solution) -> Answer:
    top, multipliers = program.split_rows(solution.multipliers)
    multipliers = multipliers * program.blocks.live
    return Answer(*program.split(solution.variables), top, multipliers, solution.converged)


def _passes(translation: Translation) -> Iterator[tuple[slice, Blocks]]:
    step = max(1, _PASS_ENTRIES // translation.frame.blocks.slopes.size)
    for part in (slice(first, first + step) for first in range(0, translation.count, step)):
        yield part, translation.blocks(part)


def _subsample(translation: Translation, size: int) -> BlockProgram:
    """It favours costly blocks. One that is drawn with chance p counts 1/p."""
    costs = translation.block_costs()
    chances = np.minimum(1.0, size / 2 / len(costs) * (1 + costs / (costs.mean() or 1.0)))
    chosen = np.flatnonzero(np.random.default_rng(0).random(len(costs)) < chances)
    blocks = translation.blocks(chosen)
    return replace(translation.frame, blocks=replace(blocks, costs=blocks.costs / chances[chosen]))


def _from_bands(
    translation: Translation, rough: Solution, width: int, monitor: Monitor
) -> Answer | None:
    """A wide band is solved loosely, and places the kinks well enough for a narrow one."""
    frame, count = translation.frame, translation.count
    size, height = len(frame.costs), len(frame.blocks.constants)
    own = np.empty((len(frame.blocks.costs), count))
    multipliers, distances = np.zeros((height, count)), np.empty(count, dtype=np.float32)

    def settle(shared: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """Move every block to its optimum. Returns which have changed, and their total loss."""
        changed, costs, offset = np.empty(count, dtype=bool), frame.costs.copy(), frame.offset
        for part, blocks in _passes(translation):
            monitor.check()
            found = _pieces(blocks, shared)
            changed[part] = (found.multipliers != multipliers[:, part]).any(axis=0)
            changed[part] |= found.distances < 0
            own[:, part], multipliers[:, part], distances[part] = found
            costs += blocks.on_shared(blocks.pulls(found.multipliers), size)
            offset += np.vdot(found.multipliers, blocks.constants)
        return changed, costs, offset

    start = rough.variables[:size]
    _, costs, offset = settle(start)
    narrow = max(_NARROWEST, 4 * size, width // _NARROWING)
    kept, is_rough = np.zeros(count, dtype=bool), width > 2 * narrow
    while True:
        nearest = width + np.count_nonzero(distances < 0)
        if 2 * width > count or nearest + np.count_nonzero(kept) > 0.8 * count:
            return None
        band = np.flatnonzero(kept | (distances <= np.partition(distances, nearest)[nearest]))
        blocks, held = translation.blocks(band), multipliers[:, band]
        program = replace(
            frame,
            costs=costs - blocks.on_shared(blocks.pulls(held), size),
            offset=offset - np.vdot(held, blocks.constants),
            blocks=blocks,
        )
        if is_rough:
            solution = approximate(program, _BAND_ACCURACY, monitor)
        else:
            solution = solve_and_finish(program, monitor)
        if not solution.converged:
            width *= 2
            continue
        answer = _answer(program, solution)
        wrong, costs, offset = settle(answer.shared)
        wrong[band] = False
        if not wrong.any() and not is_rough:
            own[:, band], multipliers[:, band] = answer.own, answer.multipliers
            return answer._replace(own=own, multipliers=multipliers)
        if np.count_nonzero(wrong) > len(band) / 4:
            width, (_, costs, offset) = 2 * width, settle(start)
        elif is_rough and np.count_nonzero(wrong) <= narrow / 4:
            start, width, is_rough = answer.shared, narrow + 2 * int(wrong.sum()), False
        else:
            start, width, kept = answer.shared, width + width // 2, kept | wrong


def _pieces(blocks: Blocks, shared: np.ndarray) -> _Pieces:
    """Each own variable goes as far as its rows let it, and the row that stops it pays its cost.

    That is no optimum if the row holds a second own variable. The distance is then negative, as it
    is if a row is violated.
    """
    own = np.zeros(blocks.costs.shape)
    values = blocks.rows(blocks.columns(shared, own)) + blocks.constants
    multipliers, others = np.zeros(values.shape), blocks.live.copy()
    slopes, unsure = blocks.slopes[:, : len(own)], np.zeros(len(blocks), dtype=bool)
    for j, cost in enumerate(blocks.costs):
        sign = np.where(cost < 0, -1.0, 1.0)
        limit, stopper = np.full(len(cost), -np.inf), np.full(len(cost), -1)
        used = np.flatnonzero(slopes[:, j].any(axis=1))
        for r in used:
            ends = values[r] / (slope := -sign * slopes[r, j])
            stops = (slope > 0) & (ends > limit)
            limit, stopper = np.where(stops, ends, limit), np.where(stops, r, stopper)
        own[j] = np.where(stopper < 0, 0.0, sign * limit) + 0.0
        unsure |= (stopper < 0) & (cost != 0)
        for r in used:
            np.divide(-cost, slopes[r, j], out=multipliers[r], where=stopper == r)
            others[r] &= stopper != r
            values[r] += slopes[r, j] * own[j]
    if len(own) > 1:
        unsure |= (np.count_nonzero(slopes, axis=1) > 1).any(axis=0)
    distances = -np.where(others, values, -np.inf).max(axis=0)
    return _Pieces(own, multipliers, np.where(unsure, -np.inf, distances))
