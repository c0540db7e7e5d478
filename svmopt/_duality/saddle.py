"""The saddle problem max_λ min_v L, which every dual is a rewriting of.

A sign λ ≥ 0 is kept as a term s·λ, with s ≥ 0 on the minimised side. Each step then is one
substitution into one expression, and the same substitution, applied to `values`, keeps track of
how to get the primal solution back. At the end each minimised symbol that is left stands for a
constraint of the dual, and is that constraint's multiplier.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from svmopt._algebra import (
    ZERO,
    Constraint,
    Definition,
    Expr,
    Kind,
    Problem,
    Symbol,
    as_squares,
    atom,
    atoms,
    entry,
    is_nonnegative,
    size,
    standard_indices,
    substitute,
    total,
)
from svmopt._duality.linear import arranged, gradient, holding
from svmopt._duality.steps import Conjugate, Dual, Lagrangian, Obstacle, Pairing


@dataclass(frozen=True)
class Saddle:
    """`values` gives each symbol of the Lagrangian in terms of those that are left."""

    value: Expr
    free: tuple[Symbol, ...]
    signs: tuple[Symbol, ...]
    maximised: tuple[Symbol, ...]
    values: Mapping[Symbol, Definition]
    conjugates: tuple[Conjugate, ...] = ()

    @property
    def conjugated(self) -> set[Symbol]:
        """The symbols that conjugates hold. `value` leaves those out, so these must stay."""
        exprs = (e for c in self.conjugates for e in (c.value, *(d.violation for d in c.domain)))
        return {symbol for expr in exprs for symbol in expr.symbols} & set(self.maximised)

    def gradient(self, symbol: Symbol) -> Expr:
        return gradient(self.value, symbol)

    def is_linear(self, symbol: Symbol) -> bool:
        """Whether a minimised symbol is multiplied by no other."""
        return self.gradient(symbol).degree(self.free) == 0

    def substituted(self, *definitions: Definition) -> "Saddle":
        """Symbols that this removes leave their lists."""
        gone = {d.symbol for d in definitions if d.symbol not in d.value.symbols}
        return Saddle(
            substitute(self.value, *definitions),
            tuple(symbol for symbol in self.free if symbol not in gone),
            self.signs,
            tuple(symbol for symbol in self.maximised if symbol not in gone),
            {
                s: replace(d, value=substitute(d.value, *definitions))
                for s, d in self.values.items()
            },
            self.conjugates,
        )


def saddle_of(lagrangian: Lagrangian, variables: tuple[Symbol, ...]) -> Saddle | Obstacle:
    """The saddle problem, if it is one of a quadratic program."""
    for symbol in atoms.functions_in(lagrangian.value):
        reason = "The term {term} is not quadratic, so this is no quadratic program."
        return Obstacle(reason, entry(symbol))
    saddle = with_signs(lagrangian, variables)
    for pairing in lagrangian.pairings:
        if pairing.constraint.violation.degree(variables) > 1:
            return _flattened(saddle, pairing.constraint)
    return saddle


def with_signs(lagrangian: Lagrangian, variables: tuple[Symbol, ...]) -> Saddle:
    signed = (pairing for pairing in lagrangian.pairings if pairing.signed)
    signs = {p: Symbol(f"#{p.multiplier.name}", p.multiplier.axes) for p in signed}
    sign_terms = (
        (p.constraint.where * p.atom * atom(sign, *p.indices)).summed(p.indices)
        for p, sign in signs.items()
    )
    multipliers = tuple(pairing.multiplier for pairing in lagrangian.pairings)
    return Saddle(
        lagrangian.value + total(sign_terms),
        variables,
        tuple(signs.values()),
        multipliers,
        {symbol: Definition.of(symbol, entry(symbol)) for symbol in (*variables, *multipliers)},
    )


def _flattened(saddle: Saddle, constraint: Constraint) -> Saddle | Obstacle:
    """Absorb the curvature of q(v) + … ≤ r + … into the scalar r, by r → r + q(v).

    This is what using Σα = 1 to simplify the Hessian of an enclosing ball comes to.
    """
    curved = constraint.violation.select(lambda term: term.degree(saddle.free) > 1)
    for scalar in saddle.free:
        slope = (
            None if scalar.axes or curved.free else gradient(constraint.violation, scalar).scalar
        )
        if not slope or not saddle.is_linear(scalar):
            continue
        shifted = saddle.substituted(Definition(scalar, (), atom(scalar) - curved / slope))
        quadratic = shifted.value.select(lambda term: term.degree(saddle.free) > 1)
        decomposed = as_squares(quadratic, saddle.free)
        if decomposed is None or holding(quadratic, *saddle.maximised):
            continue
        if all(is_nonnegative(square.weight) for square in decomposed[0]):
            return shifted
    return Obstacle(
        "The constraint {term} is quadratic, and leaves the dual no quadratic program.",
        constraint,
    )


def dual_of(saddle: Saddle, sign: int) -> Dual:
    """Read off the dual. `sign` is the primal's."""
    minimised = (*saddle.signs, *saddle.free)
    conjugates = total(conjugate.value for conjugate in saddle.conjugates)
    objective = (without_gradients(saddle.value, minimised) - conjugates) * sign
    staying = tuple(symbol for symbol in saddle.free if not saddle.is_linear(symbol))
    prices: list[Pairing] = []
    priced = []
    for symbol in minimised:
        pairing, value = _priced(saddle, symbol, f"#price{len(prices)}")
        prices += [pairing] if pairing else []
        priced.append(Definition.of(symbol, value))
    for constraint in (c for conjugate in saddle.conjugates for c in conjugate.domain):
        prices.append(Pairing(Symbol(f"#price{len(prices)}", constraint.axes), constraint))
    problem = Problem(
        "max" if sign == 1 else "min",
        (*staying, *saddle.maximised),
        objective,
        tuple(pairing.constraint for pairing in prices),
    )
    recovery = tuple(replace(d, value=substitute(d.value, *priced)) for d in saddle.values.values())
    return Dual(problem, problem, objective, tuple(prices), recovery)


def without_gradients(value: Expr, symbols: tuple[Symbol, ...]) -> Expr:
    """L − Σ vᵀ∇ᵥL. By Euler's theorem a term of degree k is multiplied by 1 − k."""
    return Expr(
        t._replace(coefficient=t.coefficient * (1 - t.degree(symbols))) for t in value.terms
    )


def _priced(saddle: Saddle, symbol: Symbol, name: str) -> tuple[Pairing | None, Expr]:
    """The constraint that a minimised symbol stands for, and the symbol in terms of its price."""
    slope, signed = saddle.gradient(symbol), symbol in saddle.signs
    if not slope or (signed and not slope.has(Kind.VARIABLE) and is_nonnegative(slope)):
        return None, ZERO
    constraint, scale = arranged(slope, ">=" if signed else "=", [symbol])
    pairing = Pairing(Symbol(name, constraint.axes), constraint)
    # Entries that occur only through their sum share one constraint, and its price equally.
    for index in set(standard_indices(symbol.axes)) - set(constraint.indices):
        scale /= size(index.axis)
    return pairing, constraint.where * pairing.atom * scale
