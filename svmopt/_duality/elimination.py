"""Eliminate the multipliers that act as slacks. Their signs become the dual's boxes."""

from dataclasses import replace
from itertools import combinations

import sympy

from svmopt._algebra import Definition, Expr, Kind, Symbol, entry
from svmopt._duality.lagrangian import holds_samples, is_bound, is_margin
from svmopt._duality.linear import diagonal_coefficient, holding, solve_for, variables_in
from svmopt._duality.naming import UnusedLetters
from svmopt._duality.saddle import Saddle
from svmopt._duality.steps import Pairing


def eliminate(
    saddle: Saddle, pairings: tuple[Pairing, ...], unused: UnusedLetters
) -> tuple[Saddle, tuple[Definition, ...]]:
    """The reduced saddle problem, and what its new multipliers stand for."""
    plain = [p for p in pairings if not holds_samples(p.constraint.violation)]
    plain.sort(key=lambda pairing: not is_bound(pairing.constraint))
    removable = [pairing.multiplier for pairing in plain]
    introduced: list[Definition] = []
    for first, second in combinations(pairings, 2):
        slopes = _mirrored(first, second, pairings, saddle)
        if (
            slopes
            and {first.multiplier, second.multiplier} <= set(saddle.maximised) - saddle.conjugated
        ):
            saddle, difference, whole = _recentred(saddle, first, second, slopes, unused)
            introduced += [difference, whole]
            removable += [whole.symbol] + [difference.symbol] * (first in plain)
    for multiplier in removable:
        if multiplier in set(saddle.maximised) - saddle.conjugated:
            saddle = _without(saddle, multiplier)
    return saddle, tuple(d for d in introduced if d.symbol in saddle.maximised)


def _without(saddle: Saddle, multiplier: Symbol) -> Saddle:
    """Solve some variable's equality for the multiplier, and ∂L/∂λ = 0 for that variable."""
    slope = saddle.gradient(multiplier)
    if holding(slope, *saddle.maximised):
        return saddle
    for variable in saddle.free:
        if sorted(variable.axes) != sorted(multiplier.axes) or not saddle.is_linear(variable):
            continue
        equality = saddle.gradient(variable)
        pivot = diagonal_coefficient(equality, multiplier)
        if holding(equality, *(saddle.conjugated - saddle.values.keys())):
            continue  # This equality gives a slope.
        if pivot is None or not _is_never_zero(pivot):
            continue
        for_variable, for_multiplier = solve_for(slope, variable), solve_for(equality, multiplier)
        if for_variable and for_multiplier:
            return saddle.substituted(for_variable).substituted(for_multiplier)
    return saddle


def _is_never_zero(pivot: Expr) -> bool:
    """Outside a subset that it leaves out. Parameters and data may be zero, so they do not do."""
    switches = (Kind.LABEL, Kind.CLASSES, Kind.MEMBER)
    return not pivot.parameters and all(s.kind in switches for s in pivot.symbols)


def _mirrored(
    first: Pairing, second: Pairing, pairings: tuple[Pairing, ...], saddle: Saddle
) -> tuple[sympy.Expr, sympy.Expr] | None:
    """(a, b), if the two are t ≥ a·u + … and t ≥ b·u + …, and nothing else bounds t."""
    one, other = first.constraint, second.constraint
    variables = set(variables_in(one.violation))
    alike = (
        first.signed and second.signed and (one.indices, one.where) == (other.indices, other.where)
    )
    if not alike or variables != set(variables_in(other.violation)):
        return None
    ceilings = [v for v in variables if holding(one.violation, v) == holding(other.violation, v)]
    bounded = {
        v for p in pairings if is_bound(p.constraint) for v in p.constraint.violation.symbols
    }
    if not ceilings or any(v in bounded or v not in saddle.free for v in ceilings):
        return None
    moving = [holding(c.violation, *(variables - set(ceilings))) for c in (one, other)]
    if not moving[0]:
        return None
    a = moving[0].terms[0].coefficient
    b = next((t.coefficient for t in moving[1].terms if t[1:] == moving[0].terms[0][1:]), 0)
    if moving[0] * b != moving[1] * a or not sympy.expand(a - b).is_number:
        return None
    return (a, b) if sympy.expand(a - b) > 0 else (-a, -b)


def _recentred(
    saddle: Saddle,
    first: Pairing,
    second: Pairing,
    slopes: tuple[sympy.Expr, sympy.Expr],
    unused: UnusedLetters,
) -> tuple[Saddle, Definition, Definition]:
    """Trade the multipliers p and q for z = ap + bq, which u meets, and m = p + q, which t does."""
    a, b = slopes
    axes = first.multiplier.axes
    letters = ("beta", "z") if is_margin(first.constraint) else ("z", "v")
    difference, whole = Symbol(unused.take(*letters), axes), Symbol(unused.take("sigma"), axes)
    z, m = entry(difference), entry(whole)
    saddle = saddle.substituted(
        Definition.of(first.multiplier, (z - m * b) / (a - b)),
        Definition.of(second.multiplier, (m * a - z) / (a - b)),
    )
    return (
        replace(saddle, maximised=(*saddle.maximised, difference, whole)),
        Definition.of(difference, first.atom * a + second.atom * b),
        Definition.of(whole, first.atom + second.atom),
    )
