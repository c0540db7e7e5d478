"""The value of an expression as a ball, for the data and parameters as float64 holds them."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import sympy
from scipy import sparse

from svmopt._algebra import ONE, Expr, Factor, Index, Kind, Square, Symbol, sets
from svmopt._data import Matrix
from svmopt._evaluate.atoms import atom_ball
from svmopt._evaluate.balls import LEAST_RADIUS, UNIT_ROUNDOFF, Ball, broadcast, sum_error
from svmopt._evaluate.binding import Binding
from svmopt._evaluate.contraction import Operand, contract
from svmopt._evaluate.evaluator import Evaluator, Indices, branches_and_count
from svmopt._evaluate.matrices import InnerProducts, KernelOperator, Operator, Stored
from svmopt._evaluate.operands import Operands
from svmopt._evaluate.point import Point
from svmopt._evaluate.rationals import in_fractions

_SIGNS = (Kind.LABEL, Kind.CLASSES, Kind.DELTA, Kind.MEMBER)


class BallEvaluator(Evaluator):
    """Its values are balls, and so are those of its point. No variable may be `expanded`."""

    def __init__(self, operands: "_BallOperands") -> None:
        self._use(operands)
        self._known: dict[tuple[Expr, Indices], Ball] = {}

    @classmethod
    def in_floats(cls, plain: Evaluator) -> "BallEvaluator":
        """It shares the matrix products that `plain` has, and only adds their radii."""
        sources = plain._operands, plain.magnitudes._operands
        return cls(_BallOperands(plain.binding.literally, Point(), *sources))

    @classmethod
    def in_fractions(cls, binding: Binding) -> "BallEvaluator":
        exact = _RationalOperands(in_fractions(binding.literally), Point(), None, False)
        return cls(_BallOperands(exact.binding, Point(), exact, exact))

    def ball(self, expr: Expr, indices: Indices = ()) -> Ball:
        if (ball := self._known.get((expr, indices))) is None:
            ball = self._known[expr, indices] = Ball.of(self.value(expr, indices))
        return ball

    def number(self, values: np.ndarray) -> Ball:
        """Floats as they are, in this evaluator's arithmetic."""
        exact = self.binding.is_exact
        return Ball(np.asarray(np.frompyfunc(Fraction, 1, 1)(values), object) if exact else values)

    def moved(self, values: Mapping[str, Any]) -> "BallEvaluator":
        own = self._operands
        assert isinstance(own, _BallOperands)
        point = self.point.updated(values)
        return BallEvaluator(_BallOperands(self.binding, point, own.plain, own.absolutes))

    def __getitem__(self, symbol: Symbol) -> Ball:
        return Ball.of(self.point.values[symbol.name])

    def _spread(self, array: Any, indices: Indices) -> Any:
        shape, ball = tuple(map(self._operands.length, indices)), Ball.of(array)
        kind = object if self._operands.exact else float
        mid = broadcast(ball.mid.astype(kind, copy=False), shape)
        return ball if mid is ball.mid and not ball.is_sign else Ball(mid, ball.radius)

    def _atom(self, factor: Factor) -> Operand:
        assert factor.symbol.function is not None
        return Operand(atom_ball(factor.symbol.function, self._arguments(factor)), factor.indices)

    def _maximum(self, factor: Factor) -> Operand:
        """A maximum moves no further than the furthest of its arguments."""
        slots, mids, radii = self._slots(factor), [], []
        for branch in branches_and_count(factor._replace(indices=slots))[0]:
            indices = (*slots, *branch.over)
            values, axes = self.ball(branch.value, indices), tuple(range(len(slots), len(indices)))
            holds = branch.where == ONE or self.ball(branch.where, indices).mid != 0
            mids.append(np.max(np.where(holds, values.mid, -np.inf), axes))
            radii.append(np.max(values.error, axes))
        radius = None if self.binding.is_exact else np.max(radii, axis=0)
        return Operand(Ball(np.max(mids, axis=0), radius), factor.indices)

    def _distances(self, square: Square, row: Index, column: Index) -> Operand:
        if sparse.issparse(self.binding.features):
            return self._multiplied_out(square)
        form = self._operand(square.form)
        return contract([self._operand(square.weight), form, form], square.over)


class _RationalOperands(Operands):
    def _stored(self, matrix: Matrix) -> Stored:
        return _RationalMatrix(matrix)


class _RationalMatrix(Stored):
    """Multiplies in integers over a common denominator, fifty times as fast as in fractions."""

    def _times(self, columns: np.ndarray, transposed: bool) -> np.ndarray:
        (matrix, first), (vectors, second) = self._integers, _over_one_denominator(columns)
        return ((matrix.T if transposed else matrix) @ vectors) * Fraction(1, first * second)

    @cached_property
    def _integers(self) -> tuple[np.ndarray, int]:
        return _over_one_denominator(self.matrix)


def _over_one_denominator(array: np.ndarray) -> tuple[np.ndarray, int]:
    common = math.lcm(*{entry.denominator for entry in array.flat})
    return np.frompyfunc(lambda x: x.numerator * (common // x.denominator), 1, 1)(array), common


class _BallOperands(Operands):
    """Wraps the arrays and matrices of `plain`. `absolutes` has their absolute values."""

    def __init__(
        self, binding: Binding, point: Point, plain: Operands, absolutes: Operands
    ) -> None:
        super().__init__(binding, point, None, False)
        self.plain, self.absolutes = plain, absolutes

    def coefficients(self, coefficients: tuple[sympy.Expr, ...]) -> Any:
        exact = [self.binding.rational(coefficient) for coefficient in coefficients]
        if self.exact:
            return Ball(np.array(exact, dtype=object))
        mid = np.array(exact, dtype=float)
        is_rounded = [
            value != float(value) or not self.binding.is_rational(coefficient)
            for coefficient, value in zip(coefficients, exact, strict=True)
        ]
        if any(is_rounded):
            return Ball(mid, 4 * UNIT_ROUNDOFF * abs(mid) + LEAST_RADIUS * (mid == 0) * is_rounded)
        return Ball(mid, is_sign=all(abs(math.frexp(value)[0]) in (0, 0.5) for value in mid))

    def features(self, new: bool = False) -> Any:
        return _BallMatrix(self.plain.features(), self.absolutes.features())

    def kernel(self, new: bool = False) -> Any:
        return _BallMatrix(self.plain.kernel(), self.absolutes.kernel())

    def source(self, factor: Factor) -> Any:
        symbol = factor.symbol
        if symbol.kind is Kind.VARIABLE:
            return self.point.values[symbol.name]
        source = self.plain.source(factor)
        if isinstance(source, Operator):
            bound = self.absolutes.source(factor)
            assert isinstance(bound, Operator)
            is_incidence = symbol.kind is Kind.MAP or isinstance(symbol.rule, sets.Shift)
            return (_Incidence if is_incidence and not self.exact else _BallMatrix)(source, bound)
        source = source.astype(object if self.exact else float, copy=False)
        return Ball(source, is_sign=symbol.kind in _SIGNS)


class _BallMatrix(Operator):
    """A matrix M, with a matrix `bound` whose entries are at least those of |M|."""

    def __init__(self, matrix: Operator, bound: Operator) -> None:
        super().__init__(matrix.shape)
        self._matrix, self._bound, self._is_exact = matrix, bound, matrix is bound

    def times(self, columns: Any, transposed: bool = False) -> Any:
        columns = Ball.of(columns)
        if self._is_exact:
            return Ball(self._matrix.times(columns.mid.astype(object), transposed))
        mid = columns.mid.astype(float, copy=False)
        # Reusing a multiple of a known product costs up to 8 roundings. X(Xᵀv) may do so 3 times.
        terms = np.count_nonzero(mid if mid.shape[1] == 1 else mid.any(axis=1))
        error = self._error(int(terms)) + 24 * UNIT_ROUNDOFF
        with np.errstate(under="ignore"):
            product = self._matrix.times(mid, transposed)
            radius = self._bound.times(abs(mid), transposed) * error
            if columns.radius is not None:
                radius += self._bound.times(columns.radius, transposed)
        is_used = mid.any(axis=0)
        if columns.radius is not None:
            is_used = is_used | columns.radius.any(axis=0)
        return Ball(product, self._padded(radius) * is_used)

    _times = times

    def dense(self) -> Any:
        return self._entries(lambda matrix: matrix.dense())

    def diagonal(self) -> Any:
        return self._entries(lambda matrix: matrix.diagonal())

    def squared_norms(self) -> Ball:
        assert isinstance(self._matrix, Stored)
        with np.errstate(under="ignore"):
            norms = self._matrix.squared_norms()
        return Ball(
            norms, None if self._is_exact else self._padded(norms * sum_error(self.shape[1]))
        )

    def _entries(self, read: Callable[[Operator], np.ndarray]) -> Ball:
        with np.errstate(under="ignore"):
            entries = read(self._matrix)
            if self._is_exact or isinstance(self._matrix, Stored):
                return Ball(entries)
            return Ball(entries, self._padded(read(self._bound) * self._error(1)))

    def _error(self, terms: int) -> float:
        """The error of a product with this many non-zero terms, relative to `bound`'s product."""
        if isinstance(self._matrix, KernelOperator):
            return self._matrix.error(terms)
        inner = self._matrix.left.shape[1] if isinstance(self._matrix, InnerProducts) else 0
        return sum_error(terms + inner)

    def _padded(self, radius: np.ndarray) -> np.ndarray:
        """A radius is a sum of non-negative floats, and far less than 1% off."""
        return radius * 1.01 + LEAST_RADIUS


class _Incidence(_BallMatrix):
    """A matrix of zeros and ones. A product with it only adds, and one term alone is exact."""

    def times(self, columns: Any, transposed: bool = False) -> Any:
        columns = Ball.of(columns)
        mid = columns.mid.astype(float, copy=False)

        def added(values: np.ndarray) -> np.ndarray:
            return self._matrix._times(values, transposed)

        additions = np.maximum(added((mid != 0).astype(float)) - 1, 0)
        if columns.radius is None and not additions.any():
            return Ball(added(mid))
        with np.errstate(under="ignore"):
            carried = added(columns.error)
            radius = self._padded(added(abs(mid)) * additions * UNIT_ROUNDOFF + carried)
        return Ball(added(mid), radius * ((additions > 0) | (carried > 0)))

    def dense(self) -> Any:
        return Ball(self._matrix.dense(), is_sign=True)
