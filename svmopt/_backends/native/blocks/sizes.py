"""Sizes that a block program itself suggests, so that no step depends on the data's units."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from svmopt._backends.native.blocks.program import BlockProgram, Blocks


class Sizes(NamedTuple):
    """A typical value and multiplier for each row, and a typical curvature for each variable."""

    length: np.ndarray
    price: np.ndarray
    stiffness: np.ndarray


def natural_sizes(program: BlockProgram) -> Sizes:
    blocks, n = program.blocks, len(program.blocks)
    own = np.square(blocks.slopes[:, : len(blocks.costs)]).sum(axis=0)
    shared, curvature = _shared_squares(blocks, len(program.costs)), program.hessian.diagonal()
    constants, seen = np.abs(blocks.constants[blocks.live & (blocks.constants != 0)]), shared > 0
    length = float(constants.mean()) if len(constants) else 1.0
    slopes = np.abs(blocks.costs[own > 0]) / np.sqrt(own[own > 0])
    price = (
        slopes.sum() / max(1, np.count_nonzero(slopes))
        or length * _own_curvature(program)
        or length * np.sum(curvature[seen] / shared[seen])
        or np.sum(np.abs(program.costs[seen]) / np.sqrt(n * shared[seen]))
        or length / n
    )
    stiffness = np.where(seen, price / length * shared, curvature)
    # A shared row weighs as much as all blocks do, or more if it must balance a larger cost.
    rows, columns, entries = sparse.find(abs(program.matrix))
    norms, needed = np.zeros((2, len(program.constants)))
    reach = np.sqrt(stiffness * length / price / n)[columns]
    np.maximum.at(norms, rows, np.where(reach > 0, entries / reach, 0.0))
    norms[program.coupled] += np.abs(program.coupling).sum(axis=1)
    norms[norms == 0] = 1.0
    np.maximum.at(
        needed, rows, np.abs(program.costs[columns]) / np.bincount(columns, entries)[columns]
    )
    prices = np.maximum(price * np.sqrt(n) / norms, needed)
    lengths = np.maximum(price * length * np.sqrt(n) / prices, np.abs(program.constants))
    stiffness += np.bincount(columns, entries**2 * (prices / lengths)[rows], len(stiffness))
    stiffness = np.append(stiffness, price / length * own)
    ones = np.ones(blocks.constants.size)
    return Sizes(
        np.append(lengths, length * ones),
        np.append(prices, price * ones),
        np.where(stiffness > 0, stiffness, price / length),
    )


def _own_curvature(program: BlockProgram) -> float:
    """About what the curves give a block's own variables, in the mean."""
    weights, blocks = np.zeros(len(program.all_constants)), program.blocks
    for curve in program.curves:
        weights[curve.places] = np.abs(curve.weights)
    squares = np.square(blocks.slopes[:, : len(blocks.costs)]).sum(axis=1)
    return float(np.vdot(program.split_rows(weights)[1], squares)) / len(blocks)


def _shared_squares(blocks: Blocks, size: int) -> np.ndarray:
    """For each shared variable, the sum of the squares of its coefficients in the blocks."""
    squares = np.einsum("rci,rci->ci", blocks.slopes, blocks.slopes)
    total, first = np.zeros(size), len(blocks.costs)
    for matrix, places in blocks.designs:
        total[places] += squares[first : (first := first + len(places))] @ (matrix * matrix)
    return total
