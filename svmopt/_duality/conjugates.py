"""Fenchel's conjugates: how far an atom, less a linear term, can fall.

For a weight c ≥ 0 and a convex F, min_u c·F(u) − pᵀu is −(cF)*(p), and is finite only where p meets
the conjugate's constraints. So the atom can be traded for pᵀu − (cF)*(p), maximised over p.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from svmopt._algebra import (
    ONE,
    ZERO,
    Branch,
    Constraint,
    Expr,
    Index,
    Kind,
    Square,
    Symbol,
    applied,
    as_squares,
    atom,
    atoms,
    derivative,
    restricted,
    standard_indices,
    support,
    total,
)
from svmopt._algebra.atoms.function import inner_product
from svmopt._algebra.atoms.recognition import sums_of
from svmopt._duality.composition import call_of, indices_of
from svmopt._duality.linear import gradient, holding, without_matrix
from svmopt._duality.naming import UnusedLetters
from svmopt._duality.steps import Conjugate, Lagrangian, Pairing


@dataclass(frozen=True)
class _Curved:
    """A term Σ where · weight · sign · call of a Lagrangian, summed over `indices`."""

    call: atoms.Call
    sign: int
    weight: Expr
    where: Expr
    indices: tuple[Index, ...]
    term: Expr

    @classmethod
    def of(cls, value: Expr, symbol: Symbol) -> "_Curved":
        call, term = call_of(symbol), holding(value, symbol)
        sign, slope = call.sign, gradient(term, symbol)
        where = support(slope)
        weight = restricted(slope * sign, where)
        return cls(call, sign, weight, where, standard_indices(symbol.axes), term)

    @property
    def arguments(self) -> tuple[Square, ...]:
        """With the scale last, if that varies."""
        scale = self.call.scale
        return (*self.call.arguments, *[Square(ONE, scale, ())] * scale.has(Kind.VARIABLE))

    def conjugate(self, slopes: Sequence[Expr]) -> Conjugate:
        call, count = self.call, len(self.call.arguments)
        value, needs = call.function.conjugate(call.at(slopes[:count]), self.weight, self.sign)
        domain = [*needs, *domain_constraints(value)[0]]
        if slopes[count:]:
            value, domain = ZERO, [Constraint(value, "<=", -slopes[count]), *domain]
        pairs = zip(self.arguments, slopes, strict=True)
        linear = total(inner_product(argument, slope) for argument, slope in pairs)
        return Conjugate(
            self.term,
            (self.where * linear).summed(self.indices),
            (self.where * call.scale * value).summed(self.indices),
            tuple(replace(c, where=c.where * self.where).standardised() for c in domain),
        )


def domain_constraints(expr: Expr) -> tuple[list[Constraint], list[Constraint]]:
    """Where the atoms of an expression are finite: the signs of arguments, and those of scales."""
    arguments, scales = [], []
    for symbol in atoms.functions_in(expr):
        for factor, _, cofactor in sums_of(holding(expr, symbol), symbol):
            call, where = atoms.Call.of(factor), support(cofactor)
            where = where if where.free <= set(factor.indices) else ONE
            signs = [Constraint(each, ">=", ZERO, where) for each in atoms.domain_of(call)]
            if call.scale.has(Kind.VARIABLE):
                scales.append(signs.pop())
            arguments += signs
    return arguments, scales


def conjugates_at_multipliers(value: Expr) -> tuple[tuple[Conjugate, ...], tuple[Symbol, ...]]:
    """For the Lagrangian of a smooth problem: the conjugates, and the variables that they remove.

    Each slope is what multiplies the atom's own variable in the rest of the Lagrangian.
    """
    symbols = atoms.functions_in(value)
    rest, found, own = value - holding(value, *symbols), [], []
    for curved in (_Curved.of(value, symbol) for symbol in symbols):
        slopes = []
        for argument in curved.arguments:
            ((variable, indices, _),) = argument.form.terms[0].factors
            slope: Expr | None = -derivative(rest, variable, indices)
            if slope and (metric := argument.metric):
                row = metric.indices[0]
                slope = without_matrix(slope, metric.symbol.kind, row, row)
            assert slope is not None
            slopes.append(restricted(slope, curved.where))
            own.append(variable)
        found.append(curved.conjugate(slopes))
    return tuple(found), tuple(own)


def conjugates_at_new_slopes(
    lagrangian: Lagrangian, variables: tuple[Symbol, ...], unused: UnusedLetters
) -> tuple[Expr, tuple[Conjugate, ...], dict[Symbol, Expr]]:
    """The Lagrangian without its atoms and quadratic constraints, and the conjugates of those.

    Each slope is a new symbol. It is returned with the condition under which it is used.
    """
    value = lagrangian.objective + total(_as_atom(p, variables).term for p in lagrangian.pairings)
    symbols, found, new = atoms.functions_in(value), [], {}
    for curved in (_Curved.of(value, symbol) for symbol in symbols):
        slopes = []
        for argument in curved.arguments:
            indices = indices_of(argument, curved.indices)
            symbol = Symbol(unused.take("z", "v", "p", "q"), tuple(i.axis for i in indices))
            slopes.append(atom(symbol, *indices))
            where = curved.where * support(argument.weight)
            new[symbol] = Constraint(slopes[-1], "=", ZERO, where).standardised().where
        found.append(curved.conjugate(slopes))
    return value - holding(value, *symbols), tuple(found), new


def _as_atom(pairing: Pairing, variables: tuple[Symbol, ...]) -> Pairing:
    """The squares of a constraint as the atom Q/1.

    Rows that differ only in linear terms, as ‖x_i − a‖² do, share one atom ‖a‖², and so one slope.
    """
    constraint = pairing.constraint
    squares, rest = as_squares(constraint.violation, variables) or ((), ZERO)
    if not squares:
        return pairing
    if not constraint.indices or any(square.value.free for square in squares):
        squares, rest = as_squares(constraint.violation, variables, shifted=True) or ((), ZERO)
    whole = applied(atoms.RATIO, [Branch(total(s.value for s in squares)), Branch(ONE)])
    return replace(pairing, constraint=Constraint(whole + rest, "<=", ZERO, constraint.where))
