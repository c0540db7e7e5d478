"""What every atom has in common.

An atom is a symbol that carries a function and, as its branches, what that is applied to. Most
come with a scale s, and stand for the perspective s·F(u/s). That closes them under duality: for a
weight c ≥ 0, the conjugate of c·F is c·F*(p/c).
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

from svmopt._algebra.atoms.numeric import np
from svmopt._algebra.cases import restricted, support
from svmopt._algebra.expr import ONE, Expr, Term, atom, product
from svmopt._algebra.maxima import Branch, applied, branches_of
from svmopt._algebra.monomial import Factor
from svmopt._algebra.problem import Constraint
from svmopt._algebra.squares import Square
from svmopt._algebra.symbols import Kind, Symbol

# The value of a convex function outside its domain. It is finite so that a sum over a subset, which
# multiplies the other entries by 0, can ignore them.
OUTSIDE = 1e150

Spelling = list[tuple[Expr, int]]  # a product of powers
Conjugate = tuple[Expr, tuple[Constraint, ...]]  # its value, and the constraints that it needs


class Local(NamedTuple):
    """A function near a point, with a row for each value and a column for each entry of u.

    Its Hessian is Σ bend · (du − axis · dℓ)², where ℓ is the scale, or without one the value.
    """

    value: np.ndarray
    slope: np.ndarray
    bend: np.ndarray
    axis: np.ndarray


@dataclass(frozen=True)
class Call:
    """A function at its arguments. Each is the `form` of a square, with its range and weight."""

    function: Function
    arguments: tuple[Square, ...]
    scale: Expr = ONE
    order: Expr = ONE

    @classmethod
    def of(cls, factor: Factor) -> Call:
        """The factor's indices must be free or opened."""
        assert factor.symbol.function is not None
        return factor.symbol.function.call(branches_of(factor))

    @property
    def value(self) -> Expr:
        return applied(self.function, self.function.branches(self))

    @property
    def u(self) -> Expr:
        """The first argument, and for most functions the only one."""
        return self.arguments[0].form

    @property
    def sign(self) -> int:
        """1 if it is convex, and −1 if concave. In a smooth problem, a power in doubt is a root."""
        return self.function.curvature(self.order) or -1

    @property
    def growth(self) -> int:
        """1 if a larger argument costs more, −1 if it costs less, and 0 if it may do either."""
        return self.sign * self.function.direction(self.order)

    def at(self, forms: Iterable[Expr]) -> Call:
        pairs = zip(self.arguments, forms, strict=True)
        return replace(self, arguments=tuple(replace(old, form=new) for old, new in pairs))


@dataclass(frozen=True)
class Function:
    """By default a function of one number, whose branches are u, the scale and an exponent.

    monotony: 1 if it grows with u, −1 if it falls, and else 0.
    is_even: whether it depends on |u| alone, and grows with that.
    has_scale, falls_with_scale: whether it takes a scale, and is smaller for a larger one.
    needs_sign: whether it is defined for u ≥ 0 only.
    fill: for a function of a vector, the entry that changes nothing.
    """

    monotony: ClassVar[int] = 0
    is_even: ClassVar[bool] = False
    is_nonnegative: ClassVar[bool] = False
    has_scale: ClassVar[bool] = True
    falls_with_scale: ClassVar[bool] = False
    needs_sign: ClassVar[bool] = False
    fill: ClassVar[float] = 0.0

    def of(self, u: Expr, scale: Expr = ONE, order: Expr = ONE) -> Expr:
        """The atom as it stands, with nothing simplified."""
        return Call(self, (Square(ONE, u, ()),), scale, order).value

    def call(self, branches: Sequence[Branch]) -> Call:
        u, scale, order = (branch.value for branch in branches)
        return Call(self, (Square(ONE, u, ()),), scale, order)

    def branches(self, call: Call) -> list[Branch]:
        return [Branch(call.u), Branch(call.scale), Branch(call.order)]

    def curvature(self, order: Expr) -> int | None:
        """1 if it is convex, −1 if concave, and None if that depends on a parameter."""
        return 1

    def direction(self, order: Expr) -> int:
        return self.monotony

    def conjugate(self, slopes: Call, weight: Expr, sign: int) -> Conjugate:
        """sup_u pᵀu − weight · sign · F(u), where `slopes` has p in the place of u."""
        raise NotImplementedError

    def derivative(self, x: Expr, order: Expr) -> Expr:
        """F′(x)."""
        raise NotImplementedError

    def partials(self, branches: Sequence[Branch]) -> list[Expr]:
        """The derivative in each branch that may hold a variable, in their order."""
        call = self.call(branches)
        x = call.u * reciprocal(call.scale)
        slope = self.derivative(x, call.order)
        return [slope, self.of(x, ONE, call.order) - x * slope]

    def spelling(self, branches: Sequence[Branch]) -> Spelling | None:
        """The atom in those that have a notation of their own, or None if it is one of them."""
        call = self.call(branches)
        if call.scale == ONE:
            return None
        return [(call.scale, 1), (self.of(call.u * reciprocal(call.scale), ONE, call.order), 1)]

    def numbers(self, x: np.ndarray, order: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """F(x), F′(x) and F″(x)."""
        raise NotImplementedError

    def value(self, *branches: np.ndarray) -> np.ndarray:
        """Not finite outside the domain. Vectors come as one array, along a last axis."""
        u, scale, order = branches
        inside = scale * self.numbers(u / scale, float(order.flat[0]))[0]
        return np.where(scale > 0, inside, np.where((scale == 0) & (u == 0), 0.0, np.nan))

    def error(self, value: np.ndarray, *branches: np.ndarray) -> np.ndarray:
        """What the rounding of `value` is relative to."""
        return abs(value)

    def local(self, u: np.ndarray, scale: np.ndarray, order: float) -> Local:
        value, slope, bend = self.numbers(x := u / scale, order)
        return Local((scale * value).sum(axis=1), slope, bend / scale, x)

    def for_cvxpy(self, u: Any, scale: Any, order: float) -> tuple[Any, list[Any]]:
        """The values, and the cones that they need. A constant scale is an array."""
        raise NotImplementedError


def reciprocal(expr: Expr) -> Expr:
    from svmopt._algebra.atoms.power import power

    return expr.inverse() or power(expr, -ONE)


def unknowns_of(expr: Expr) -> tuple[Symbol, ...]:
    """The factors that vary: variables, and maxima or atoms that hold some."""
    symbols = dict.fromkeys(factor.symbol for term in expr.terms for factor in term.factors)
    return tuple(s for s in symbols if s.kind is Kind.VARIABLE or _holds_variable(s))


def _holds_variable(symbol: Symbol) -> bool:
    return any(branch.value.has(Kind.VARIABLE) for branch in symbol.branches)


def functions_in(expr: Expr) -> tuple[Symbol, ...]:
    """The outermost atoms that hold a variable. Any other is just data."""
    return tuple(symbol for symbol in unknowns_of(expr) if symbol.function)


def domain_of(call: Call) -> list[Expr]:
    """What must not be negative, as far as it varies."""
    signed = [call.u, call.scale] if call.function.needs_sign else [call.scale]
    return [expr for expr in signed if expr.has(Kind.VARIABLE)]


def proportion(expr: Expr, base: Expr) -> Expr | None:
    """The k without variables for which expr = k · base, if there is one."""
    unknowns = unknowns_of(base)
    lead = next((term for term in base.terms if term.degree(unknowns)), None)
    if lead is None:
        return None

    def outer(term: Term) -> Expr:
        own = (f for f in term.factors if set(f.indices).isdisjoint(term.bound))
        return product(f for f in own if f.symbol not in unknowns) * term.coefficient

    inverse = outer(lead).inverse()
    guesses = [outer(term) * inverse for term in expr.terms] if inverse else []
    same = expr.coefficients.get(lead.monomial)
    guesses += [] if same is None else [ONE * (same / lead.coefficient)]
    return next((k for k in guesses if not k.has(Kind.VARIABLE) and k * base == expr), None)


def mask_and_weight(square: Square) -> tuple[Expr, Expr]:
    """The square's weight as a factor that is 0 or 1, and one that is positive."""
    mask = support(square.weight)
    weight = restricted(square.weight, mask)
    if len(weight.terms) != 1 or weight.terms[0].bound:
        return mask, weight
    coefficient, factors, _ = weight.terms[0]
    maps = [factor for factor in factors if factor.symbol.kind is Kind.MAP]
    return mask * product(maps), product(f for f in factors if f not in maps) * coefficient


def inner_product(first: Square, second: Expr) -> Expr:
    """Of an argument with a slope, over the argument's range and through its metric."""
    mask, _ = mask_and_weight(first)
    if first.metric is None:
        return (mask * first.form * second).summed(first.over)
    p, q = first.metric.indices
    pair = second * atom(first.metric.symbol, p, q) * first.form.renamed({p: q})
    return (mask * pair).summed((*first.over, p, q))
